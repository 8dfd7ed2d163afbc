#include "libpsmeasure/system/proc_paths.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>

#include <filesystem>

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/system/newer_linux.hpp"
#include "libpsmeasure/system/thread_id.h"

namespace pskit {
namespace {

constexpr const char* kNoTask = "/proc/none";

bool has_own_proc() { return link_target("/proc/self") == std::to_string(::getpid()); }

std::string field_in_file(const std::string& path, std::string_view name) {
  for (const std::string& line : split(read_system_file(path), '\n')) {
    if (line.starts_with(fmt::format("{}:", name)))
      return std::string(trim(line.substr(name.size() + 1)));
  }
  return "";
}

// In each namespace, from that of /proc inwards.
std::vector<std::string> nested_ids_in(const std::string& directory) {
  return words(status_field_in(directory, "NSpid"));
}

std::optional<pid_t> own_id_in(const std::string& directory) {
  const size_t place = nested_ids_in("/proc/self").size() - 1;
  const std::vector<std::string> ids = nested_ids_in(directory);
  return place < ids.size() ? parse_integer<pid_t>(ids[place]) : std::nullopt;
}

}  // namespace

std::string link_target(const std::string& path) {
  std::error_code error;
  return std::filesystem::read_symlink(path, error);
}

std::string proc_directory(pid_t pid) {
  if (has_own_proc()) return fmt::format("/proc/{}", pid);
  if (pid == current_tid()) return "/proc/" + base_name(link_target("/proc/thread-self"));
  if (pid == ::getpid()) return "/proc/" + link_target("/proc/self");
  const UniqueFd process(static_cast<int>(::syscall(kPidfdOpenCall, pid, 0)));
  const std::string number =
      field_in_file(fmt::format("/proc/thread-self/fdinfo/{}", process.get()), "Pid");
  return number.empty() ? kNoTask : "/proc/" + number;
}

std::string proc_directory(pid_t pid, pid_t tid) {
  if (has_own_proc()) return fmt::format("/proc/{}/task/{}", pid, tid);
  const std::string tasks = proc_directory(pid) + "/task/";
  for (const std::string& number : list_directory(tasks)) {
    if (own_id_in(tasks + number) == tid) return tasks + number;
  }
  return kNoTask;
}

std::optional<pid_t> id_of_listed(pid_t number) {
  return has_own_proc() ? number : own_id_in(fmt::format("/proc/{}", number));
}

std::optional<pid_t> innermost_pid_of(pid_t pid) {
  const std::vector<std::string> ids = nested_ids_in(proc_directory(pid));
  return ids.empty() ? std::nullopt : parse_integer<pid_t>(ids.back());
}

std::string memory_in(const std::string& directory, uint64_t address, size_t size) {
  const UniqueFd fd(::open((directory + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(size, '\0');
  bytes.resize(static_cast<size_t>(
      std::max<ssize_t>(::pread(fd.get(), bytes.data(), size, static_cast<off_t>(address)), 0)));
  return bytes;
}

std::string status_field_in(const std::string& directory, std::string_view name) {
  return field_in_file(directory + "/status", name);
}

}  // namespace pskit
