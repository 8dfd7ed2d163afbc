#include "libpsmeasure/plan/buffer_sizes.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "common/text.hpp"

namespace pskit {
namespace {

constexpr uint64_t kKilobyte = 1024;
constexpr uint64_t kMegabyte = 1024 * kKilobyte;
// What the kernel grants every user for each CPU. At 1 kHz it holds 13 seconds.
constexpr uint64_t kRingBytes = 512 * kKilobyte;
// 400 samples, or the mappings of 100 libraries.
constexpr uint64_t kLeastAmpleRingBytes = 16 * kKilobyte;
constexpr uint64_t kAllStackRingsBytes = 64 * kMegabyte;
constexpr uint64_t kLargestRingBytes = 8 * kMegabyte;
// Final readings come once for each thread, but thousands of threads may end before psrun gets a
// CPU. So their rings are large where memory can be locked, and are the first to shrink.
constexpr uint64_t kAllReadingRingsBytes = 8 * kMegabyte;
constexpr uint64_t kReadingRingDivisor = 8;
// For reports, binaries and /proc.
constexpr uint64_t kSpareDescriptors = 64;

// Other runs that no launcher announces share the allowance too, so rings shrink with their number.
uint64_t wanted_ring_bytes(size_t rings, bool copies_stacks) {
  if (!copies_stacks) return rings > 32 ? kRingBytes / 16 : rings > 8 ? kRingBytes / 4 : kRingBytes;
  return std::bit_floor(std::clamp<uint64_t>(kAllStackRingsBytes / std::max<size_t>(rings, 1),
                                             kLeastStackRingBytes, kLargestRingBytes));
}

// The kernel charges the user's shared allowance first, and only the excess to a process's own
// limit. Early ranks can leave the last one none of the allowance, so a rank takes either its part
// of that, or no more than its own limit.
uint64_t share_by_limits(const Node& node) {
  if (!node.locked_bytes) return UINT64_MAX;
  const auto in_whole_pages = [&](uint64_t bytes) { return bytes - bytes % node.page_bytes; };
  const uint64_t own = in_whole_pages(*node.locked_bytes);
  const uint64_t shared = in_whole_pages(node.shared_bytes_per_cpu) * node.online_cpus;
  return std::max(own, (shared + own) / node.local_ranks);
}

Obstacle lack_of_memory(const Node& node, const BufferDemand& demand, const BufferSizes& least) {
  const uint64_t kilobytes = least.locked_bytes() / kKilobyte;
  const std::string need = fmt::format(
      "sample buffers on {} need {} KB of locked memory{}", counted(least.cpus.size(), "CPU"),
      with_commas(kilobytes),
      node.local_ranks > 1 ? fmt::format(" in each of {} ranks", node.local_ranks) : "");
  if (!demand.may_pass_node_limit && least.locked_bytes() > kMostBytesOfNode / node.local_ranks) {
    return {need + ", which is over 1 GB in all",
            fmt::format("give each rank a cpuset of its own{}",
                        demand.copies_stacks ? ", or leave out -g" : "")};
  }
  const std::string fix = fmt::format("raise `ulimit -l` to {}", kilobytes);
  if (least.locked_bytes() > share_by_limits(node))
    return {need + ", which is more than the limits allow", fix};
  return {need + ", and the kernel refuses that", "end your other profilers, or " + fix};
}

// Rings that are all of one size.
struct RingClass {
  uint64_t* bytes;
  uint64_t least;
  size_t count;
};

// Halves the class that takes the most. False where all are at their least.
bool shrink_one(const std::array<RingClass, 3>& classes) {
  const auto excess = [](const RingClass& rings) {
    return *rings.bytes > rings.least ? *rings.bytes * rings.count : 0;
  };
  const RingClass& largest = *std::ranges::max_element(classes, {}, excess);
  if (excess(largest) == 0) return false;
  *largest.bytes /= 2;
  return true;
}

}  // namespace

uint64_t BufferSizes::ring_bytes(int cpu) const {
  return std::ranges::binary_search(bound_cpus, cpu) ? bound_bytes : other_bytes;
}

// A sample takes this much of the ring even where the stack is smaller. psrun may be kept waiting
// for a CPU, or be coarsening, so if it can, a ring holds 64 samples, and those of 40 ms.
uint64_t BufferSizes::stack_bytes(int cpu, uint64_t period_ns) const {
  constexpr uint64_t kPauseNs = 40000000;
  constexpr uint64_t kFewestSamples = 16;
  const uint64_t samples = std::max<uint64_t>(64, period_ns > 0 ? kPauseNs / period_ns : 0);
  const uint64_t ring = ring_bytes(cpu);
  return std::max(ring / samples / 8 * 8, std::min(ring, kLeastStackRingBytes) / kFewestSamples);
}

// Each ring has a page of its own in front.
uint64_t BufferSizes::locked_bytes() const {
  return bound_cpus.size() * (bound_bytes + page_bytes) +
         (cpus.size() - bound_cpus.size()) * (other_bytes + page_bytes) +
         cpus.size() * counters * (reading_bytes + page_bytes);
}

std::variant<BufferSizes, Obstacle> size_buffers(const Node& node, const BufferDemand& demand) {
  const size_t cpus = node.cpuset.size();
  BufferSizes sizes{.cpus = node.cpuset,
                    .bound_cpus = node.affinity,
                    .counters = demand.counters,
                    .page_bytes = node.page_bytes,
                    .descriptors = cpus * (1 + demand.sampled_terms + demand.counters)};
  if (sizes.descriptors + std::min(kSpareDescriptors, node.descriptors / 8) > node.descriptors ||
      sizes.descriptors >= node.refused_descriptors.value_or(UINT64_MAX)) {
    return Obstacle{fmt::format("events on {} need more open files than the limit of {}",
                                counted(cpus, "CPU"), node.descriptors),
                    "raise `ulimit -n`, or ask for fewer events"};
  }

  // Halved rings keep their front pages, so they take a little more than half of what was refused.
  uint64_t share = std::min(share_by_limits(node), node.refused_bytes.value_or(UINT64_MAX) / 4 * 3);
  const uint64_t within_node_limit = std::min(share, kMostBytesOfNode / node.local_ranks);
  const auto in_pages = [&](uint64_t bytes) { return std::max(bytes, node.page_bytes); };
  sizes.bound_bytes = in_pages(wanted_ring_bytes(node.affinity.size(), demand.copies_stacks));
  sizes.other_bytes = in_pages(wanted_ring_bytes(cpus, demand.copies_stacks));

  const uint64_t small_reading = in_pages(wanted_ring_bytes(cpus, false) / kReadingRingDivisor);
  const size_t reading_rings = cpus * demand.counters;
  const uint64_t for_readings =
      std::min(node.locked_bytes.value_or(UINT64_MAX), kAllReadingRingsBytes);
  sizes.reading_bytes = std::max(
      small_reading,
      std::bit_floor(std::min(for_readings / std::max<size_t>(reading_rings, 1), kRingBytes)));
  while (sizes.locked_bytes() > within_node_limit && sizes.reading_bytes > small_reading)
    sizes.reading_bytes /= 2;

  const uint64_t ample = demand.copies_stacks ? kLeastStackRingBytes : kLeastAmpleRingBytes;
  const uint64_t least = in_pages(demand.must_be_ample ? ample : 0);
  const std::array classes = {
      RingClass{&sizes.bound_bytes, demand.copies_stacks ? ample : least, node.affinity.size()},
      RingClass{&sizes.other_bytes, least, cpus - node.affinity.size()},
      RingClass{&sizes.reading_bytes, node.page_bytes, reading_rings}};
  while (sizes.locked_bytes() > within_node_limit && shrink_one(classes)) continue;
  if (!demand.may_pass_node_limit) share = within_node_limit;
  if (sizes.locked_bytes() > share) return lack_of_memory(node, demand, sizes);
  return sizes;
}

}  // namespace pskit
