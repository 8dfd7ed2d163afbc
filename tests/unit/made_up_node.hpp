#pragma once

#include <cstdint>
#include <numeric>

#include "libpsmeasure/system/node.hpp"

namespace pskit {

// With the kernel's defaults, for a rank that is bound to two CPUs. SIZE_MAX is no limit.
inline Node made_up_node(size_t cpus, size_t ranks, size_t locked_kb) {
  Node node;
  node.online_cpus = cpus;
  node.cpuset.resize(cpus);
  std::iota(node.cpuset.begin(), node.cpuset.end(), 0);
  node.affinity = {0, 1};
  node.local_ranks = ranks;
  node.shared_bytes_per_cpu = uint64_t{516} * 1024;
  if (locked_kb != SIZE_MAX) node.locked_bytes = locked_kb * 1024;
  node.descriptors = 1024;
  return node;
}

}  // namespace pskit
