// Where /proc keeps a process. Every id in pskit is one of its own PID namespace, but /proc may be
// an outer namespace's, as under `unshare -pf`. /proc/ID is then some other process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace pskit {

// Each gives a path that does not exist where there is no such task. `pid` may be a thread's id, if
// that is the caller's.
std::string proc_directory(pid_t pid);
std::string proc_directory(pid_t pid, pid_t tid);
// The id of the task that /proc lists under this number.
std::optional<pid_t> id_of_listed(pid_t number);
// What getpid() gives in that process.
std::optional<pid_t> innermost_pid_of(pid_t pid);

// Empty where it is no symbolic link.
std::string link_target(const std::string& path);
// A line of the directory's `status`, such as "VmPeak"; empty where there is none.
std::string status_field_in(const std::string& directory, std::string_view name);
// Up to `size` bytes of the memory of the directory's task.
std::string memory_in(const std::string& directory, uint64_t address, size_t size);

}  // namespace pskit
