#include "libpsmeasure/record/sources/simulated/dump_directory.hpp"

#include <sys/inotify.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"

namespace pskit {
namespace {

// Files are named "log.PID.N", "out.PID.N" for a process's last dump, and "out.PID.N.PART".
// Where threads are kept apart, a dump's name ends in "-THREAD".
bool is_early_dump(const std::string& name) {
  return name.starts_with("out.") && std::ranges::count(name, '.') == 3;
}

// Shorter numbers first, so that the parts of a process are in order.
bool is_older(const std::string& a, const std::string& b) {
  return std::tuple(!is_early_dump(a), a.size(), a) < std::tuple(!is_early_dump(b), b.size(), b);
}

// The region that a dump's counts are of. `open` is the one that its thread was last seen to enter.
layout::Offset follow_region(const std::string& trigger, layout::Offset& open) {
  const std::vector<std::string> label = words(trigger);  // "Client Request: WORD FROM TO"
  if (label.size() == 5 && label[2] == layout::kDumpLabel) {
    open = parse_integer<layout::Offset>(label[4]).value_or(0);
    return parse_integer<layout::Offset>(label[3]).value_or(0);
  }
  return contains(trigger, "exec") ? std::exchange(open, 0) : open;
}

}  // namespace

DumpDirectory::DumpDirectory(std::vector<std::vector<Term>> events, bool by_process, bool by_region)
    : events_(std::move(events)),
      by_process_(by_process),
      by_region_(by_region),
      path_(temporary_directory() + "/pskit-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) {
    fail("cannot make a directory in {}: {}; set TMPDIR to a writable place", temporary_directory(),
         errno_text());
  }
  watch_.reset(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (!watch_ || ::inotify_add_watch(watch_.get(), path_.c_str(), IN_CLOSE_WRITE) < 0) {
    const std::string reason = errno_text();
    ::rmdir(path_.c_str());
    fail("cannot watch Valgrind's output: {}; raise `ulimit -n` or fs.inotify.max_user_instances",
         reason);
  }
}

DumpDirectory::~DumpDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> DumpDirectory::valgrind_options() const {
  const std::string directory = join(split(path_, '%'), "%%");
  std::vector<std::string> options = {"--log-file=" + directory + "/log.%p.%n",
                                      "--callgrind-out-file=" + directory + "/out.%p.%n",
                                      "--dump-instr=yes",
                                      "--dump-line=no",
                                      "--compress-pos=no",
                                      "--compress-strings=no"};
  for (const char* function : {"fork", "vfork", "posix_spawn", "posix_spawn@*", "posix_spawnp",
                               "posix_spawnp@*", "execve", "execveat", "fexecve"}) {
    options.push_back(fmt::format("--dump-before={}", function));
  }
  if (by_region_) options.emplace_back("--separate-threads=yes");
  return options;
}

void DumpDirectory::read_closed_dumps() {
  std::array<char, 8192> buffer{};
  for (ssize_t size = 0; (size = ::read(watch_.get(), buffer.data(), buffer.size())) > 0;) {
    for (size_t at = 0; at < static_cast<size_t>(size);) {
      inotify_event event{};
      std::memcpy(&event, buffer.data() + at, sizeof event);
      const std::string name = event.len > 0 ? buffer.data() + at + sizeof event : "";
      at += sizeof event + event.len;
      if (is_early_dump(name)) read_file_named(name);
    }
  }
}

void DumpDirectory::read_the_rest() {
  read_closed_dumps();
  std::vector<std::string> names = list_directory(path_);
  std::ranges::sort(names, is_older);
  for (const std::string& name : names) read_file_named(name);
}

DumpDirectory::Process& DumpDirectory::process(pid_t pid) {
  return processes_.try_emplace(pid, Process{CallgrindTotals(events_)}).first->second;
}

void DumpDirectory::read_file_named(const std::string& name) {
  const std::vector<std::string> parts = split(name, '.');
  const auto pid = parts.size() >= 3 ? parse_integer<pid_t>(parts[1]) : std::nullopt;
  if (!pid) return;
  const std::string file = path_ + "/" + name;
  Process& owner = process(*pid);
  if (parts[0] == "log") {
    const std::string log = read_system_file(file);
    if (auto failure = explain_valgrind_log(log)) owner.failure = std::move(failure);
    append(owner.changes, changes_in_valgrind_log(log));
    return;
  }
  std::ifstream stream(file);
  if (!stream) ++overwritten_;
  ::unlink(file.c_str());
  Process& holder = by_process_ ? owner : process(0);
  CallgrindTotals counts(events_);
  const CallgrindTotals::Dump dump = counts.add(stream);
  holder.totals.add(counts);
  if (const size_t dash = name.rfind('-'); dash != std::string::npos) {
    const layout::Offset node = follow_region(dump.trigger, owner.open_regions[name.substr(dash)]);
    if (node != 0) holder.by_region.try_emplace(node, events_).first->second.add(counts);
    saw_second_thread_ = saw_second_thread_ || owner.open_regions.size() > 1;
    saw_fork_or_exec_ = saw_fork_or_exec_ || dump.trigger.starts_with("--dump-before");
  }
  holder.has_dump = holder.has_dump || dump.is_whole;
  saw_fork_ = saw_fork_ || contains(dump.trigger, "fork") || contains(dump.trigger, "spawn");
  if (dump.is_whole && !owner.has_ended) owner.command = dump.command;
  if (dump.is_whole && !is_early_dump(name)) owner.has_ended = true;
}

}  // namespace pskit
