#include "libpsmeasure/record/sources/kernel/kernel_source.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/kernel/counters.hpp"
#include "libpsmeasure/record/sources/kernel/samplers.hpp"
#include "libpsmeasure/record/sources/kernel/thread_counters.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {
namespace {

constexpr int kAttachAttempts = 20;

// Which events need counters of their own. A whole-run profile reads its totals from the samplers.
// A split one counts them apart, unless that would crowd the samplers off the hardware, or the
// kernel would never give them.
std::vector<PlannedEvent> counted_events(const std::vector<PlannedEvent>& events, Mode mode,
                                         Scope scope) {
  if (mode == Mode::kCount) return events;
  size_t hardware_terms = 0;
  for (const PlannedEvent& event : events) {
    for (const Term& term : event.route.terms)
      hardware_terms += term.encoding.is_software() ? 0U : 1U;
  }
  const bool counts_apart =
      scope.split != Split::kNone && hardware_terms <= 1 && kernel_sends_final_readings();
  return counts_apart ? events : std::vector<PlannedEvent>();
}

std::optional<ThreadCounters> thread_counters_if_needed(const CounterLayout& layout, Mode mode,
                                                        Scope scope) {
  if (mode != Mode::kCount || scope.split == Split::kNone || kernel_sends_final_readings())
    return std::nullopt;
  return ThreadCounters(layout);
}

class KernelSource : public Source {
 public:
  KernelSource(const Plan& plan, const std::vector<PlannedEvent>& events)
      : mode_(plan.mode),
        scope_(plan.scope),
        pmus_(find_core_pmus()),
        sampled_(mode_ == Mode::kProfile ? events : std::vector<PlannedEvent>()),
        counted_(counted_events(events, mode_, scope_)),
        layout_(counted_, pmus_),
        thread_counters_(thread_counters_if_needed(layout_, mode_, scope_)),
        inherited_(thread_counters_ ? CounterLayout({}, pmus_) : layout_),
        parts_(Counters::parts_of(inherited_, scope_)),
        pipeline_(scope_.split, sampled_, parts_),
        is_privileged_(plan.program.gains_privileges) {
    if (mode_ == Mode::kProfile) pipeline_.processes().read_command_lines();
  }

  void use_regions(RegionLog& regions) override { pipeline_.use_regions(&regions); }

  void attach(const Target& target) override {
    if (target.is_running) {
      is_privileged_ = false;  // only an exec detaches the counters
      attach_to_running(target);
    } else {
      open({target.pid}, Start::kAtExec);
    }
    pipeline_.expect_readings(first_threads_.front().counters.open_parts());
    for (FirstThread& first : first_threads_) {
      first.task_key = pipeline_.add_first_thread(target.pid, first.tid);
      if (!thread_counters_) continue;
      thread_counters_->add_first_thread(
          target.pid, first.tid, target.is_running ? Start::kNow : Start::kAtExec, first.task_key);
    }
    if (!target.is_running) return;
    for (const FirstThread& first : first_threads_) {
      first.counters.enable_all();
      if (first.samplers) first.samplers->set_enabled(true);
    }
    describe_running(target.pid);
  }

  std::vector<int> descriptors() const override { return rings_.descriptors(); }

  std::optional<std::chrono::microseconds> interval() const override {
    using namespace std::chrono_literals;
    if (scope_.split != Split::kNone) return 20ms;
    // Often enough to read the command line of a process that runs for a tenth of a second.
    return mode_ == Mode::kProfile ? std::optional(50ms) : std::nullopt;
  }

  void service() override {
    rings_.drain([&](const Record& record) {
      const auto* last = std::get_if<FinalReading>(&record.what);
      if (last == nullptr) return follow(record);
      const size_t part = last->counter % parts_;
      first_threads_[last->counter / parts_].counters.set_aside(part, last->reading);
      pipeline_.add({record.time, record.pid, record.tid, FinalReading{part, last->reading}});
    });
  }

  std::vector<Results> take_ended() override {
    std::vector<Results> ended;
    for (TaskState& gathered : pipeline_.tasks().take_ended()) {
      ended.push_back(results_of(gathered, true, false));
      if (thread_counters_) thread_counters_->forget(gathered.task.key);
    }
    return ended;
  }

  std::vector<Results> collect(const RunState& state) override {
    service();
    auto& tasks = pipeline_.tasks().open();
    const auto is_unread = [&](const auto& entry) {
      return !has_first_thread(entry.first) && entry.second.awaited_readings > 0;
    };
    const bool others_are_unread = std::ranges::any_of(tasks, is_unread);
    std::vector<Results> all;
    for (auto& entry : tasks) {
      // The kernel gives a task's own counts only when it ends.
      if (mode_ == Mode::kCount && is_unread(entry)) continue;
      Results& results =
          all.emplace_back(results_of(entry.second, state.has_ended, others_are_unread));
      if (is_privileged_ && state.has_ended) {
        results.incomplete =
            "the program is setuid, setgid or has capabilities, so the kernel detached the "
            "counters from it.";
      }
    }
    return all;
  }

 private:
  // The events opened on one of the threads that were there at the start.
  struct FirstThread {
    pid_t tid;
    Counters counters;
    std::optional<Samplers> samplers;
    uint64_t task_key = 0;
  };

  void follow(const Record& record) {
    pipeline_.add(record);
    if (!thread_counters_) return;
    if (thread_counters_->is_new_thread(record)) {
      thread_counters_->add_thread(record, pipeline_.task_of(record).task.key);
    } else {
      thread_counters_->on(record);
    }
  }

  void open(const std::vector<pid_t>& tids, Start start) {
    const bool copies_stacks =
        std::ranges::count(sampled_, Callgraph::kDwarf, &PlannedEvent::callgraph) > 0;
    rings_ = RingBuffers(thread_counters_ ? RingBuffers::Use::kThreadStarts
                         : copies_stacks  ? RingBuffers::Use::kStacks
                                          : RingBuffers::Use::kSamples);
    first_threads_.clear();
    for (const pid_t tid : tids) {
      const size_t first_index = first_threads_.size() * parts_;
      FirstThread& first = first_threads_.emplace_back(FirstThread{
          tid, Counters(inherited_, tid, start, scope_, &rings_, first_index), std::nullopt});
      if (interval()) first.samplers.emplace(sampled_, pmus_, tid, start, scope_, rings_);
    }
    rings_.open();
  }

  // A thread started meanwhile would be missed, or measured twice, so then it starts again.
  void attach_to_running(const Target& target) {
    for (int attempt = 0; attempt < kAttachAttempts; ++attempt) {
      const std::vector<pid_t> tids = threads_of(target.pid);
      if (tids.empty()) fail("cannot measure process {}: it has ended", target.pid);
      try {
        open(tids, Start::kWhenEnabled);
      } catch (const Error&) {
        if (threads_of(target.pid) == tids) throw;
      }
      if (threads_of(target.pid) == tids) return;
    }
    fail("process {} starts threads faster than they can be attached to; start it under psrun",
         target.pid);
  }

  void describe_running(pid_t pid) {
    if (!interval()) return;
    pipeline_.add({0, pid, pid, ThreadName{name_of_task(pid, pid), false}});
    for (const FirstThread& first : first_threads_)
      pipeline_.add({0, pid, first.tid, ThreadName{name_of_task(pid, first.tid), false}});
    for (Mapping& mapping : code_mappings_of(pid)) pipeline_.add({0, pid, pid, std::move(mapping)});
  }

  bool has_first_thread(uint64_t task_key) const {
    return std::ranges::count(first_threads_, task_key, &FirstThread::task_key) > 0;
  }

  // A first thread sends no final reading. It gets what the others have not claimed.
  std::vector<Reading> readings_of(const TaskState& gathered) const {
    if (thread_counters_) return thread_counters_->read(gathered.task.key);
    std::vector<Reading> readings = gathered.readings;
    for (const FirstThread& first : first_threads_) {
      if (first.task_key != gathered.task.key) continue;
      const std::vector<Reading> rest = first.counters.read();
      for (size_t i = 0; i < readings.size(); ++i) readings[i] += rest[i];
    }
    return Counters::by_counter(readings, layout_.counters().size());
  }

  Results results_of(TaskState& gathered, bool is_last, bool others_are_unread) {
    Results results = pipeline_.results_of(gathered, is_last);
    const bool is_first = has_first_thread(gathered.task.key);
    const bool is_exact = is_first ? !others_are_unread : gathered.awaited_readings <= 0;
    const std::vector<Reading> readings = readings_of(gathered);
    for (size_t i = 0; i < counted_.size(); ++i) {
      if (mode_ == Mode::kProfile && !is_exact) break;
      results.add_count(i, counted_[i].route.event, layout_.count(i, readings));
    }
    if (mode_ == Mode::kCount && !is_exact) {
      results.incomplete =
          "other threads or processes had not ended, and their counts so far are included here.";
    }
    if (thread_counters_) thread_counters_->add_caveats(gathered.task.key, results);
    if (scope_.split == Split::kNone) add_sampler_totals(results);
    return results;
  }

  void add_sampler_totals(Results& results) const {
    uint64_t lost_tracking = 0;
    for (size_t event = 0; event < sampled_.size(); ++event) {
      const Route& route = sampled_[event].route;
      std::vector<Reading> by_term(route.terms.size());
      std::optional<uint64_t> lost;
      for (const FirstThread& first : first_threads_) {
        const std::vector<Reading> own = first.samplers->read(event);
        for (size_t term = 0; term < own.size(); ++term) by_term[term] += own[term];
        if (const auto own_lost = first.samplers->lost_samples(event))
          lost = lost.value_or(0) + *own_lost;
        if (event == 0) lost_tracking += first.samplers->lost_tracking_records().value_or(0);
      }
      if (lost) results.sampled[event].lost = *lost;
      results.add_count(event, route.event, count_of(route.terms, by_term));
    }
    if (lost_tracking > 0) {
      results.caveats.add(note(
          fmt::format("{} of processes and libraries did not fit the buffer, so some samples may "
                      "be in the wrong module.",
                      counted(lost_tracking, "record"))));
    }
  }

  Mode mode_;
  Scope scope_;
  std::vector<CorePmu> pmus_;
  std::vector<PlannedEvent> sampled_;
  std::vector<PlannedEvent> counted_;
  CounterLayout layout_;
  std::optional<ThreadCounters> thread_counters_;
  CounterLayout inherited_;  // the layout, unless each thread has counters of its own
  size_t parts_;             // of the counters on each first thread
  Pipeline pipeline_;
  RingBuffers rings_;
  std::vector<FirstThread> first_threads_;
  bool is_privileged_;
};

}  // namespace

std::unique_ptr<Source> make_kernel_source(const Plan& plan,
                                           const std::vector<PlannedEvent>& events) {
  return std::make_unique<KernelSource>(plan, events);
}

}  // namespace pskit
