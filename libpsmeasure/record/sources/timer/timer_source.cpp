#include "libpsmeasure/record/sources/timer/timer_source.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/timer/absent_agents.hpp"
#include "libpsmeasure/record/sources/timer/channel_reader.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

using namespace std::chrono_literals;

constexpr auto kDrainInterval = 20ms;
// There are far fewer copies of stacks than slots.
constexpr auto kStackDrainInterval = 5ms;

std::optional<uint64_t> count_in(const ResourceUsage& usage, const Route& route) {
  const auto in_units = [&](double seconds) {
    return static_cast<uint64_t>(std::llround(seconds * 1e9)) / nanoseconds_in_unit(route.event);
  };
  switch (route.usage.value()) {
    case Usage::kCpuTime:
      return in_units(usage.cpu.total());
    case Usage::kUserTime:
      return in_units(usage.cpu.user);
    case Usage::kFaults:
      return usage.minor_faults + usage.major_faults;
    case Usage::kMinorFaults:
      return usage.minor_faults;
    case Usage::kMajorFaults:
      return usage.major_faults;
    case Usage::kContextSwitches:
      return usage.context_switches;
    case Usage::kWallTime:
      break;
  }
  return std::nullopt;
}

void append_to_variable(Launch& launch, const std::string& name, const std::string& value) {
  const auto others = launch.variable(name);
  launch.set_variable(name, others && !others->empty() ? *others + ":" + value : value);
}

bool loads_address_sanitizer(const std::string& executable) {
  const auto file = ElfFile::open(executable);
  return file && std::ranges::any_of(file->needed_libraries(), [](const std::string& name) {
           return name.starts_with("libasan.") || name.starts_with("libclang_rt.asan");
         });
}

class TimerSource : public Source {
 public:
  TimerSource(const Plan& plan, std::vector<PlannedEvent> events)
      : events_(std::move(events)),
        is_profile_(plan.mode == Mode::kProfile),
        scope_(plan.scope),
        pipeline_(scope_.split, is_profile_ ? events_ : std::vector<PlannedEvent>(), 0),
        load_obstacle_(plan.program.preload_obstacle()) {
    if (plan.records_data) pipeline_.find_data(plan);
    if (scope_.starts_late) pipeline_.delay();
  }

  void use_regions(RegionLog& regions) override { pipeline_.use_regions(&regions); }
  DataFinder* data_finder() override { return pipeline_.data(); }

  void prepare(Launch& launch) override {
    if (!is_profile_ && scope_.split == Split::kNone) return;
    channel_.emplace(is_profile_ ? &events_.front() : nullptr, Sharing::kShared);
    if (is_profile_) pipeline_.processes().read_command_lines();
    pipeline_.look_up_unknown_callers();
    const std::string agent = Launch::preloadable(installed_agent(), agent_file_);
    append_to_variable(launch, "LD_PRELOAD", agent);
    // The agent has this as a default, but a program's own defaults would replace that.
    if (loads_address_sanitizer(launch.path))
      append_to_variable(launch, "ASAN_OPTIONS", PSKIT_ASAN_OPTION);
    launch.set_variable(PSKIT_CHANNEL_VARIABLE, channel_->address());
    absent_agents_.emplace(agent, channel_->address(), period_ns());
    pipeline_.large_frames().on_missing_pages(
        std::bind_front(&ChannelReader::want_pages, &*channel_));
    channel_->on_unknown_code(std::bind_front(&TimerSource::look_up_code, this));
  }

  void attach(const Target& target) override {
    if (channel_ && !scope_.includes_children) channel_->restrict_to(target.pid);
    pipeline_.add_first_thread(target.pid, target.pid);
    first_pid_ = target.pid;
  }

  void begin_part(uint64_t time) override {
    service();
    pipeline_.begin_part(time);
  }

  void end_part(uint64_t time) override {
    service();
    pipeline_.end_part(time);
  }

  std::optional<std::chrono::microseconds> interval() const override {
    if (!channel_) return std::nullopt;
    const std::chrono::microseconds drain = uses_copies() ? kStackDrainInterval : kDrainInterval;
    const WallClock* clock = pipeline_.wall_clock();
    return clock != nullptr ? std::min(clock->interval(), drain) : drain;
  }

  void service() override {
    if (!channel_) return;
    drain(false);
    absent_agents_->look(first_pid_, scope_.includes_children);
    if (WallClock* clock = pipeline_.wall_clock()) clock->look(monotonic_time());
  }

  std::vector<Results> take_ended() override {
    std::vector<Results> ended;
    for (TaskState& gathered : pipeline_.tasks().take_ended())
      ended.push_back(results_of(gathered, true, gathered.usage));
    return ended;
  }

  std::vector<Results> collect(const RunState& state) override {
    if (channel_) drain(state.has_ended);
    if (WallClock* clock = pipeline_.wall_clock()) clock->settle(monotonic_time(), state.has_ended);
    std::vector<Results> all;
    for (auto& [key, gathered] : pipeline_.tasks().open()) {
      all.push_back(results_of(gathered, state.has_ended,
                               scope_.split == Split::kNone ? state.usage : gathered.usage));
    }
    return all;
  }

 private:
  bool samples(Usage clock) const { return is_profile_ && events_.front().route.usage == clock; }

  bool has_stacks() const { return is_profile_ && events_.front().callgraph != Callgraph::kNone; }

  bool uses_copies() const { return is_profile_ && needs_snapshot(events_.front()); }
  uint64_t period_ns() const { return is_profile_ ? period_ns_of(events_.front()) : 0; }

  // Stacks are drained more often than it pays to ask.
  std::vector<pid_t> processes_gone(bool is_last) {
    const auto now = std::chrono::steady_clock::now();
    if (!is_last && now < asked_at_ + kDrainInterval * 3 / 4) return {};
    asked_at_ = now;
    std::vector<pid_t> gone = pipeline_.processes().live_processes();
    std::erase_if(gone, [&](pid_t pid) { return !pipeline_.processes().has_gone(pid); });
    return gone;
  }

  void drain(bool is_last) {
    // Looked at first: whatever a dead process wrote is then already in the queue.
    const std::vector<pid_t> gone = processes_gone(is_last);
    code_seen_from_outside_.clear();
    channel_->drain(is_last, [&](const Record& record) {
      has_heard_from_program_ = has_heard_from_program_ || record.pid == first_pid_;
      absent_agents_->follow(record);
      if (const auto* loss = std::get_if<Loss>(&record.what)) return book(record, *loss);
      pipeline_.add(record);
    });
    for (const pid_t pid : gone) pipeline_.add({monotonic_time(), pid, pid, ProcessEnd{}});
  }

  // What no thread has owned up to goes to the program's first task.
  void book(const Record& record, const Loss& loss) {
    if (record.pid != 0 && !pipeline_.tasks().is_measured(record.time)) return;
    TaskState& task = record.pid != 0 ? pipeline_.task_of(record) : pipeline_.tasks().open().at(0);
    for (SampledEvent& event : task.sampled) event.lost += loss.samples;
  }

  // All of its code, since the process may be gone by the time that more is needed.
  void look_up_code(pid_t pid, pid_t tid, uint64_t address, int error) {
    if (code_seen_from_outside_.insert(pid).second && !pipeline_.processes().has_gone(pid)) {
      for (Mapping& mapping : code_mappings_of(pid))
        pipeline_.add({monotonic_time(), pid, tid, std::move(mapping)});
    }
    if (!pipeline_.processes().address_space(pid).locate(address)) mapping_errors_[pid] = error;
  }

  Results results_of(TaskState& gathered, bool is_last, const std::optional<ResourceUsage>& usage) {
    Results results = pipeline_.results_of(gathered, is_last);
    for (const PlannedEvent& event : events_) {
      const auto count = usage ? count_in(*usage, event.route) : std::nullopt;
      if (count) {
        results.add_count(0, event.route.event, Count{*count});
      } else if (!is_profile_) {
        results.caveats.add(unavailable(event.route.event.name,
                                        "getrusage gives it only when a task exits by itself"));
      }
    }
    if (channel_) results.incomplete = why_incomplete(results.task);
    if (is_profile_) describe_sampling(results);
    if (is_profile_) explain_gaps(results);
    return results;
  }

  std::optional<std::string> absences_in(const std::optional<Task>& task) const {
    const bool is_first = !task || task->key == 0;
    return absent_agents_->describe(is_first ? std::nullopt : std::optional(task->pid));
  }

  std::optional<std::string> why_incomplete(const std::optional<Task>& task) const {
    if (load_obstacle_)
      return fmt::format("the program {}, so the timer engine's agent could not be loaded into it.",
                         *load_obstacle_);
    // Beside a whole run's profile, what they used is a gap of known size. The totals of -f and -p
    // leave it out.
    if (!is_profile_ || task || !has_heard_from_program_) {
      if (auto absent = absences_in(task)) return absent;
    }
    if (!has_heard_from_program_)
      return "the timer engine's agent has not started in the program; it needs /proc, and the "
             "program's own libc to be glibc. If the loader refused it, its error is above.";
    if (channel_->signal_was_taken())
      return "a process installed its own handler for SIGURG, the timer engine's signal, and was "
             "not sampled from then on.";
    if (const int error = channel_->timer_error()) {
      return fmt::format("some threads got no timer, and were not sampled: {}{}.",
                         errno_text(error), error == EAGAIN ? "; raise `ulimit -i`" : "");
    }
    if (const uint64_t lost = channel_->lost_records()) {
      return fmt::format(
          "{} of threads and processes did not fit the timer engine's queue while psrun was kept "
          "waiting, so some are missing, or have the wrong names.",
          counted(lost, "record"));
    }
    return std::nullopt;
  }

  // The amounts are in the report already, as unsampled, unnamed and truncated. These are the
  // causes.
  void explain_gaps(Results& results) const {
    if (const auto absent = absences_in(results.task); absent && !results.incomplete) {
      results.caveats.add({.kind = CaveatKind::kNoAgent, .reason = *absent});
    }
    for (const auto& [pid, error] : mapping_errors_) {
      if (results.task && results.task->pid != pid) continue;
      results.caveats.add(note(fmt::format(
          "Some code is [unknown]: a process could not read its own mappings ({}), and psrun did "
          "not find that code from outside in time{}.",
          errno_text(error), error == EMFILE ? "; raise `ulimit -n`" : "")));
    }
    if (channel_->samples_without_copy() > 0) {
      results.caveats.add(note(
          "Some stacks are truncated, or some data is [unknown], because psrun was kept waiting, "
          "and the room for copies of stacks and registers ran out."));
    }
  }

  void describe_sampling(Results& results) const {
    if (samples(Usage::kWallTime)) return;
    if (!samples(Usage::kUserTime)) {
      results.caveats.add(
          remark("System time is included, and is credited to the code that entered the kernel."));
    }
    const uint64_t total = results.samples.profile.total_samples(0);
    const uint64_t interrupts = results.samples.interrupts;
    if (total > interrupts + interrupts / 2) {
      results.caveats.add(remark(
          "CPU timers fire only at the kernel's tick, so the samples rest on fewer interrupts, "
          "each weighted by the periods that it covers."));
    }
  }

  std::vector<PlannedEvent> events_;
  bool is_profile_;
  Scope scope_;
  Pipeline pipeline_;
  std::optional<ChannelReader> channel_;
  std::optional<AbsentAgents> absent_agents_;
  std::set<pid_t> code_seen_from_outside_;  // in this drain
  std::map<pid_t, int> mapping_errors_;     // of processes that have samples in no known code
  UniqueFd agent_file_;
  std::optional<std::string> load_obstacle_;
  pid_t first_pid_ = 0;
  std::chrono::steady_clock::time_point asked_at_;
  bool has_heard_from_program_ = false;
};

}  // namespace

std::unique_ptr<Source> make_timer_source(const Plan& plan,
                                          const std::vector<PlannedEvent>& events) {
  return std::make_unique<TimerSource>(plan, events);
}

}  // namespace pskit
