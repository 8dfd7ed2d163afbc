#include "libpsmeasure/record/sources/timer/absent_agents.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/timer/channel.h"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/proc_paths.hpp"
#include "libpsmeasure/system/scheduling.hpp"

namespace pskit {
namespace {

constexpr uint64_t kBetweenSearchesNs = 20000000;
// Among many threads, looking takes at most one part in this many of the time.
constexpr uint64_t kRestPerSearch = 100;
// Less than one part in this many of the run is no more than short threads leave unsampled.
constexpr uint64_t kNegligiblePart = 50;
// The loader has not used this much by the time that it has mapped the agent.
constexpr uint64_t kLoadingNs = 5000000;

}  // namespace

AbsentAgents::AbsentAgents(std::string agent, std::string address, uint64_t period_ns)
    : agent_(std::move(agent)), address_(std::move(address)), period_ns_(period_ns) {
  struct stat file {};
  ::stat(words(address_).front().c_str(), &file);
  channel_inode_ = fmt::format(" {} ", file.st_ino);
}

void AbsentAgents::follow(const Record& record) {
  if (record.pid == 0) return;
  Process& process = processes_[record.pid];
  process.was_heard = true;
  if (const auto* sample = std::get_if<SampleRecord>(&record.what)) {
    process.accounted_ns += sample->samples * period_ns_;
    sampled_ns_ += sample->samples * period_ns_;
  }
  // A program with many libraries takes a while to start its agent.
  const auto* renamed = std::get_if<ThreadName>(&record.what);
  const auto absence = absences_.find(record.pid);
  if (renamed != nullptr && renamed->by_exec && absence != absences_.end() &&
      absence->second.name == renamed->name) {
    absences_.erase(absence);
  }
}

void AbsentAgents::look(pid_t first, bool includes_children) {
  if (monotonic_time() < next_look_) return;
  const uint64_t start = own_thread_cpu_ns();
  std::vector<pid_t> known = {first};
  for (const auto& [pid, process] : processes_) known.push_back(pid);
  // Only a process that runs can start another.
  if (const uint64_t cpu_ns = cpu_ns_of(known); std::exchange(cpu_ns_, cpu_ns) != cpu_ns) {
    std::map<pid_t, Process> living;
    for (const pid_t pid : includes_children ? trees_of({first}) : std::vector{first})
      look_at(pid, living[pid] = processes_[pid]);
    processes_ = std::move(living);
  }
  const uint64_t cost = own_thread_cpu_ns() - start;
  next_look_ = monotonic_time() + std::max(kBetweenSearchesNs, cost * kRestPerSearch);
}

void AbsentAgents::look_at(pid_t pid, Process& process) {
  const uint64_t cpu_ns = cpu_ns_of({pid});
  const bool has_run = cpu_ns > std::exchange(process.cpu_ns, cpu_ns);
  if (std::exchange(process.was_heard, false) || !has_run) return;
  if (cpu_ns < process.accounted_ns + kLoadingNs) return;
  const std::string name = name_of_task(pid, pid);
  const auto cause = cause_in(pid);
  // What was read as it ended, or across an exec, is no evidence.
  if (!is_alive(pid) || name != name_of_task(pid, pid)) return;
  if (cause) {
    absences_[pid] = {name, *cause, cpu_ns - process.accounted_ns};
  } else {
    process.accounted_ns = cpu_ns;
  }
}

std::optional<std::string> AbsentAgents::cause_in(pid_t pid) const {
  const std::string directory = proc_directory(pid) + "/";
  if (!open_regular_file(directory + "maps")) {
    // One that has an agent can hide itself too, but it would have sent samples.
    if (period_ns_ == 0) return std::nullopt;
    return "is closed to psrun, as a setuid program is";
  }
  const std::string maps = read_system_file(directory + "maps");
  if (maps.empty() || contains(maps, channel_inode_)) return std::nullopt;

  ProgramFacts facts{.gains_privileges = gains_privileges(directory + "exe")};
  if (const auto file = ElfFile::open(directory + "exe")) {
    facts.is_static = !file->is_dynamic();
    facts.is_32_bit = !file->is_64_bit();
  }
  if (auto obstacle = facts.preload_obstacle()) return obstacle;

  const std::string environment = read_system_file(directory + "environ");
  const bool is_loaded = contains(maps, "/timer-agent.so");
  if (!is_loaded && !contains(environment, agent_)) return "was started without psrun's LD_PRELOAD";
  if (!contains(environment, address_)) return "was started without " PSKIT_CHANNEL_VARIABLE;
  if (!is_loaded) return "has a loader that could not load the agent";
  return "has an agent that has not reached psrun's memory through /proc";
}

std::optional<std::string> AbsentAgents::describe(std::optional<pid_t> only) const {
  uint64_t cpu_ns = 0;
  std::vector<std::string> causes;
  for (const auto& [pid, absence] : absences_) {
    if (only && pid != *only) continue;
    cpu_ns += absence.cpu_ns;
    add_once(causes, absence.name + " " + absence.cause);
  }
  if (causes.empty() || (!only && cpu_ns < sampled_ns_ / kNegligiblePart)) return std::nullopt;
  return fmt::format("at least {:.3f} s of CPU time ran without the timer engine's agent: {}.",
                     static_cast<double>(cpu_ns) / 1e9, abridged_list(causes));
}

}  // namespace pskit
