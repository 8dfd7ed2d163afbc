// How large the kernel engine's ring buffers are. It is arithmetic alone, so all the ranks of a
// node come to the same answer, and none takes another's share.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "libpsmeasure/system/node.hpp"
#include "libpsmeasure/system/refusals.hpp"

namespace pskit {

// What a run opens on each CPU. The kernel maps no ring for an inherited event unless it is bound
// to one.
struct BufferDemand {
  size_t sampled_terms = 0;  // they share one ring, with the event that tracks threads and mappings
  bool copies_stacks = false;
  size_t counters = 0;  // each has a ring of its own, for the final readings of threads
  // Rings that lose nothing in an ordinary run; else any that work at all.
  bool must_be_ample = true;
  bool may_pass_node_limit = false;
};

// A node's ranks lock less than this in all, however high the limits are.
inline constexpr uint64_t kMostBytesOfNode = uint64_t{1000} * 1000 * 1000;
// A smaller ring holds too few samples with stacks.
inline constexpr uint64_t kLeastStackRingBytes = uint64_t{128} * 1024;

struct BufferSizes {
  std::vector<int> cpus{};        // all that get events
  std::vector<int> bound_cpus{};  // those of the program's affinity, in order
  uint64_t bound_bytes = 0;       // of the ring on each of those
  uint64_t other_bytes = 0;       // on the rest, which only a program that widens its affinity uses
  size_t counters = 0;            // on each CPU
  uint64_t reading_bytes = 0;     // of each counter's ring
  uint64_t page_bytes = 0;
  uint64_t descriptors = 0;

  uint64_t ring_bytes(int cpu) const;
  // The most stack that a sample on this CPU may copy. `period_ns` is 0 where it is no clock's.
  uint64_t stack_bytes(int cpu, uint64_t period_ns) const;
  uint64_t locked_bytes() const;
};

// The largest rings that fit this rank's share of the node, or why none do.
std::variant<BufferSizes, Obstacle> size_buffers(const Node& node, const BufferDemand& demand);

}  // namespace pskit
