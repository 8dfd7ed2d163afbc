#include "libpsmeasure/system/process_info.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include <algorithm>
#include <ctime>

#include "common/clock.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

std::vector<pid_t> numbered_entries(const std::string& directory) {
  std::vector<pid_t> numbers;
  for (const std::string& name : list_directory(directory)) {
    const auto number = parse_integer<pid_t>(name);
    if (const auto id = number ? id_of_listed(*number) : std::nullopt) numbers.push_back(*id);
  }
  std::ranges::sort(numbers);
  return numbers;
}

// Numbered as proc(5) numbers them.
class StatFields {
 public:
  explicit StatFields(const std::string& directory) {
    const std::string text = read_system_file(directory + "/stat");
    if (const size_t name_end = text.rfind(')'); name_end != std::string::npos) {
      fields_ = words(text.substr(name_end + 1));
    }
  }
  explicit StatFields(pid_t pid) : StatFields(proc_directory(pid)) {}

  char state() const { return fields_.empty() ? 'X' : fields_[0][0]; }
  // The first thread shows as a zombie while the others run on.
  bool is_alive() const { return state() != 'X' && (state() != 'Z' || number(20) > 1); }
  uint64_t number(size_t field) const {
    return field - 3 < fields_.size() ? parse_integer<uint64_t>(fields_[field - 3]).value_or(0) : 0;
  }

 private:
  std::vector<std::string> fields_;
};

// "55d0c0a00000-55d0c0a21000 r-xp 00002000 fe:01 1234    /usr/bin/a name"
std::optional<Mapping> parse_mapping(const std::string& line, bool only_code) {
  const std::vector<std::string> fields = words(line);
  if (fields.size() < 5 || (only_code && !contains(fields[1], "x"))) return std::nullopt;
  const std::vector<std::string> range = split(fields[0], '-');
  const auto start = parse_integer<uint64_t>(range.front(), 16);
  const auto end = parse_integer<uint64_t>(range.back(), 16);
  const auto offset = parse_integer<uint64_t>(fields[2], 16);
  if (!start || !end || !offset) return std::nullopt;
  const size_t path = line.find_first_of("/[");
  const std::vector<std::string> device = split(fields[3], ':');
  return Mapping{*start,
                 *end - *start,
                 *offset,
                 path == std::string::npos ? "" : line.substr(path),
                 "",
                 file_id(parse_integer<uint64_t>(device.front(), 16).value_or(0),
                         parse_integer<uint64_t>(device.back(), 16).value_or(0),
                         parse_integer<uint64_t>(fields[4]).value_or(0))};
}

std::vector<Mapping> listed_mappings(pid_t pid, bool only_code) {
  std::vector<Mapping> mappings;
  for (const std::string& line : split(read_system_file(proc_directory(pid) + "/maps"), '\n')) {
    if (auto mapping = parse_mapping(line, only_code)) mappings.push_back(std::move(*mapping));
  }
  return mappings;
}

// "se.exec_start   :   4435742.162449", in milliseconds of its CPU's clock for tasks.
std::optional<uint64_t> scheduler_time_in(const std::string& directory) {
  for (const std::string& line : split(read_system_file(directory + "/sched"), '\n')) {
    if (!line.starts_with("se.exec_start")) continue;
    std::string nanoseconds = words(line).back();
    std::erase(nanoseconds, '.');
    return parse_integer<uint64_t>(nanoseconds);
  }
  return std::nullopt;
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

ResourceUsage& ResourceUsage::operator+=(const ResourceUsage& other) {
  cpu.user += other.cpu.user;
  cpu.system += other.cpu.system;
  minor_faults += other.minor_faults;
  major_faults += other.major_faults;
  context_switches = context_switches && other.context_switches
                         ? std::optional(*context_switches + *other.context_switches)
                         : std::nullopt;
  return *this;
}

ResourceUsage ResourceUsage::since(const ResourceUsage& earlier) const {
  const auto growth = [](auto now, auto then) { return now - std::min(now, then); };
  ResourceUsage more{{growth(cpu.user, earlier.cpu.user), growth(cpu.system, earlier.cpu.system)},
                     growth(minor_faults, earlier.minor_faults),
                     growth(major_faults, earlier.major_faults)};
  if (context_switches && earlier.context_switches)
    more.context_switches = growth(*context_switches, *earlier.context_switches);
  return more;
}

std::optional<FileId> file_id(uint64_t major, uint64_t minor, uint64_t inode) {
  if (inode == 0) return std::nullopt;
  return FileId{makedev(static_cast<unsigned>(major), static_cast<unsigned>(minor)), inode};
}

std::optional<pid_t> Sighting::readable_task() const {
  if (!has_lived_since(pid, time)) return std::nullopt;
  // Once the first thread has ended, /proc shows its process with no memory.
  if (StatFields(pid).state() != 'Z') return pid;
  return tid != pid && exists(proc_directory(pid, tid)) ? std::optional(tid) : std::nullopt;
}

std::vector<pid_t> threads_of(pid_t pid) { return numbered_entries(proc_directory(pid) + "/task"); }

std::vector<pid_t> children_of(pid_t pid) {
  std::vector<pid_t> children;
  if (!exists("/proc/thread-self/children")) {  // an option of the kernel's build
    children = numbered_entries("/proc");
    std::erase_if(children, [&](pid_t other) {
      return id_of_listed(static_cast<pid_t>(StatFields(other).number(4))) != pid;
    });
    return children;
  }
  const std::string tasks = proc_directory(pid) + "/task/";
  for (const std::string& task : list_directory(tasks)) {
    for (const std::string& child : words(read_system_file(tasks + task + "/children"))) {
      if (const auto id = id_of_listed(parse_integer<pid_t>(child).value_or(0)))
        children.push_back(*id);
    }
  }
  return children;
}

std::vector<pid_t> trees_of(std::vector<pid_t> roots) {
  for (size_t i = 0; i < roots.size(); ++i) {
    for (const pid_t child : children_of(roots[i])) roots.push_back(child);
  }
  return roots;
}

bool is_alive(pid_t pid) { return StatFields(pid).is_alive(); }

// The scheduler's clocks differ from CPU to CPU, so the present is read on the same one.
std::optional<uint64_t> time_of_last_run(pid_t pid) {
  const auto then = scheduler_time_in(proc_directory(pid));
  cpu_set_t allowed;
  cpu_set_t only{};
  CPU_SET(StatFields(pid).number(39), &only);
  if (!then || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
      ::sched_setaffinity(0, sizeof only, &only) != 0) {
    return std::nullopt;
  }
  ::sched_yield();  // it brings the thread's own time up to date
  const auto now = scheduler_time_in("/proc/thread-self");
  // Read second: if this thread loses its CPU in between, the answer is late, and never too early.
  const uint64_t time = monotonic_time();
  ::sched_setaffinity(0, sizeof allowed, &allowed);
  if (!now || *now < *then || *now - *then > time) return std::nullopt;
  return time - (*now - *then);
}

std::optional<int64_t> start_time_of(pid_t pid) {
  const StatFields stat(pid);
  timespec since_boot{};
  if (stat.state() == 'X' || ::clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0) return std::nullopt;
  return std::time(nullptr) - since_boot.tv_sec - 1 +
         static_cast<int64_t>(stat.number(22)) / ::sysconf(_SC_CLK_TCK);
}

bool has_lived_since(pid_t pid, uint64_t time) {
  // For the process's own file, the kernel would add up all its threads.
  const StatFields stat(proc_directory(pid, pid));
  const uint64_t elapsed = std::max(monotonic_time(), time) - time;
  timespec now{};
  if (!stat.is_alive() || ::clock_gettime(CLOCK_BOOTTIME, &now) != 0) return false;
  const auto tick = static_cast<uint64_t>(1000000000 / ::sysconf(_SC_CLK_TCK));
  const auto since_boot = static_cast<uint64_t>(now.tv_sec * 1000000000 + now.tv_nsec);
  return since_boot - stat.number(22) * tick >= elapsed;
}

std::string name_of_task(pid_t pid, pid_t tid) {
  return read_system_file(proc_directory(pid, tid) + "/comm");
}

std::string executable_of(pid_t pid) {
  const std::string link = proc_directory(pid) + "/exe";
  const std::string path = real_path(link);
  // In another mount namespace, that path is another file's.
  return path != link && is_same_file(path, link) ? path : "";
}

std::vector<std::string> arguments_of(pid_t pid) {
  std::vector<std::string> arguments =
      split(read_system_file(proc_directory(pid) + "/cmdline"), '\0');
  if (!arguments.empty() && arguments.back().empty()) arguments.pop_back();
  return arguments;
}

std::vector<Mapping> mappings_of(pid_t pid) { return listed_mappings(pid, false); }

std::vector<Mapping> code_mappings_of(pid_t pid) { return listed_mappings(pid, true); }

std::string status_field(pid_t pid, std::string_view name) {
  return status_field_in(proc_directory(pid), name);
}

std::optional<ResourceUsage> usage_of(pid_t pid, bool with_children) {
  const StatFields stat(pid);
  if (stat.state() == 'X') return std::nullopt;
  const auto sum = [&](size_t own, size_t children) {
    return stat.number(own) + (with_children ? stat.number(children) : 0);
  };
  const auto ticks_per_second = static_cast<double>(::sysconf(_SC_CLK_TCK));
  return ResourceUsage{{static_cast<double>(sum(14, 16)) / ticks_per_second,
                        static_cast<double>(sum(15, 17)) / ticks_per_second},
                       sum(10, 11),
                       sum(12, 13),
                       std::nullopt};
}

ResourceUsage usage_of_trees(const std::vector<pid_t>& roots) {
  ResourceUsage sum;
  for (const pid_t pid : trees_of(roots)) sum += usage_of(pid, true).value_or(ResourceUsage{});
  return sum;
}

ResourceUsage usage_from(const rusage& usage) {
  return {{seconds(usage.ru_utime), seconds(usage.ru_stime)},
          static_cast<uint64_t>(usage.ru_minflt),
          static_cast<uint64_t>(usage.ru_majflt),
          static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw)};
}

std::string memory_of(pid_t pid, uint64_t address, size_t size) {
  return memory_in(proc_directory(pid), address, size);
}

bool gains_privileges(const std::string& path) {
  struct stat file {};
  struct statvfs mount {};
  if (::stat(path.c_str(), &file) != 0) return false;
  const bool changes_user = (file.st_mode & S_ISUID) != 0 && file.st_uid != ::geteuid();
  const bool changes_group = (file.st_mode & S_ISGID) != 0 && file.st_gid != ::getegid();
  const bool adds_capabilities =
      ::geteuid() != 0 && ::getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
  return (changes_user || changes_group || adds_capabilities) &&
         !(::statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0);
}

}  // namespace pskit
