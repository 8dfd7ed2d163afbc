#include "libpsmeasure/system/node.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/system/launcher.hpp"
#include "libpsmeasure/system/machine_info.hpp"

namespace pskit {
namespace {

// Room for the 8,192 CPUs that Linux supports.
using CpuMask = std::array<cpu_set_t, 8>;

// Those of `cpus` on which the calling thread may run.
std::vector<int> within_affinity(std::vector<int> cpus) {
  CpuMask mask{};
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) return cpus;
  std::erase_if(cpus, [&](int cpu) {
    return !CPU_ISSET_S(static_cast<size_t>(cpu), sizeof mask, mask.data());
  });
  return cpus;
}

// A thread that asks for all CPUs gets its cpuset, under any version and layout of cgroups. It is a
// thread of its own, since the program would inherit the request.
std::vector<int> within_cpuset(const std::vector<int>& cpus) {
  const auto widen = [&] {
    CpuMask mask{};
    for (const int cpu : cpus) CPU_SET_S(static_cast<size_t>(cpu), sizeof mask, mask.data());
    return ::sched_setaffinity(0, sizeof mask, mask.data()) == 0 ? within_affinity(cpus) : cpus;
  };
  try {
    return std::async(std::launch::async, widen).get();
  } catch (const std::system_error&) {
    return cpus;  // `ulimit -u` allows no thread
  }
}

rlim_t limit_on(int resource) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

Node whole_node() {
  Node node;
  node.cpuset = online_cpus();
  node.affinity = node.cpuset;
  node.online_cpus = node.cpuset.size();
  node.page_bytes = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE));
  const std::string shared_kb = read_system_file("/proc/sys/kernel/perf_event_mlock_kb");
  node.shared_bytes_per_cpu = parse_integer<uint64_t>(shared_kb).value_or(0) * 1024;
  const rlim_t locked = limit_on(RLIMIT_MEMLOCK);
  if (locked != RLIM_INFINITY && ::geteuid() != 0) node.locked_bytes = locked;
  node.descriptors = limit_on(RLIMIT_NOFILE);
  return node;
}

Node this_node() {
  Node node = whole_node();
  node.affinity = within_affinity(node.cpuset);
  if (node.affinity != node.cpuset) node.cpuset = within_cpuset(node.cpuset);
  if (const auto rank = mpi_rank()) {
    // With no word from the launcher, there may be a rank on each CPU.
    const size_t most = std::min<size_t>(rank->ranks.value_or(UINT32_MAX), node.online_cpus);
    node.local_ranks = std::max<size_t>(rank->local_ranks.value_or(most), 1);
  }
  return node;
}

}  // namespace pskit
