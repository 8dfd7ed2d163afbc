// What /proc says about another process. Each function copes with its having ended.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// The kernel's accounting of a thread, a process or a process tree.
struct ResourceUsage {
  CpuTime cpu{};
  uint64_t minor_faults = 0;
  uint64_t major_faults = 0;
  std::optional<uint64_t> context_switches{};

  ResourceUsage& operator+=(const ResourceUsage& other);
  ResourceUsage since(const ResourceUsage& earlier) const;
};

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;
  bool operator==(const FileId&) const = default;
};
// Empty for memory that has no file, whose inode is 0.
std::optional<FileId> file_id(uint64_t major, uint64_t minor, uint64_t inode);

// Code in the memory of a process.
struct Mapping {
  uint64_t start = 0;
  uint64_t length = 0;
  uint64_t file_offset = 0;
  std::string path;  // as the process, or else the reader of /proc, would spell it
  std::string build_id;
  std::optional<FileId> file{};
};

// A thread of the run, at a time of monotonic_time() when it was there. By now, its ids may have
// passed to a process that is none of this run's, and that one must never be read.
struct Sighting {
  pid_t pid = 0;
  pid_t tid = 0;
  uint64_t time = 0;

  // An id under which /proc shows that same process's memory; empty once it has ended.
  std::optional<pid_t> readable_task() const;
};

std::vector<pid_t> threads_of(pid_t pid);
std::vector<pid_t> children_of(pid_t pid);
// The processes, and all their descendants.
std::vector<pid_t> trees_of(std::vector<pid_t> roots);
// A zombie is not alive.
bool is_alive(pid_t pid);
// When its first thread last had a CPU, by monotonic_time(); a zombie still tells. It moves the
// calling thread to that CPU for a moment.
std::optional<uint64_t> time_of_last_run(pid_t pid);
// In seconds since 1970, rounded down.
std::optional<int64_t> start_time_of(pid_t pid);
// Whether a process that had this id at that time of monotonic_time() is still alive.
bool has_lived_since(pid_t pid, uint64_t time);
std::string name_of_task(pid_t pid, pid_t tid);
std::string executable_of(pid_t pid);
std::vector<std::string> arguments_of(pid_t pid);
std::vector<Mapping> mappings_of(pid_t pid);
std::vector<Mapping> code_mappings_of(pid_t pid);
// A line of /proc/PID/status, such as "VmPeak"; empty where there is none.
std::string status_field(pid_t pid, std::string_view name);

// Times are in steps of 10 ms. The children are those that the process has waited for.
std::optional<ResourceUsage> usage_of(pid_t pid, bool with_children);
// Of these processes and all their descendants, living or waited for.
ResourceUsage usage_of_trees(const std::vector<pid_t>& roots);
ResourceUsage usage_from(const rusage& usage);

// Up to `size` bytes of another process's memory.
std::string memory_of(pid_t pid, uint64_t address, size_t size);

// Whether executing the file would change user, group or capabilities. The kernel then detaches
// counters, and the loader ignores LD_PRELOAD.
bool gains_privileges(const std::string& path);

}  // namespace pskit
