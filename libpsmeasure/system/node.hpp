#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/error.hpp"

namespace pskit {

// All that decides how many sample buffers one process can have, and how large.
struct Node {
  size_t online_cpus = 1;
  std::vector<int> cpuset;    // where the program can ever run
  std::vector<int> affinity;  // where it starts; it may widen that to the cpuset
  size_t local_ranks = 1;     // that each want as much
  uint64_t page_bytes = 4096;
  uint64_t shared_bytes_per_cpu = 0;  // kernel.perf_event_mlock_kb, for all of a user's processes
  std::optional<uint64_t> locked_bytes;  // `ulimit -l`; empty where nothing limits it
  uint64_t descriptors = 0;              // `ulimit -n`

  // What the kernel has just refused, as when other profilers hold the shared memory.
  std::optional<uint64_t> refused_bytes;
  std::optional<uint64_t> refused_descriptors;
};

// For a program that this process starts.
Node this_node();
// For one that runs already, and may be in any cpuset.
Node whole_node();

// The kernel refused what the limits seemed to allow.
class OutOfRoom : public Error {
 public:
  enum class Of { kLockedMemory, kDescriptors };
  OutOfRoom(Of resource, const std::string& message) : Error(message), resource_(resource) {}
  Of resource() const { return resource_; }

 private:
  Of resource_;
};

}  // namespace pskit
