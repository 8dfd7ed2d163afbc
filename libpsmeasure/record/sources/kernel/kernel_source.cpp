#include "libpsmeasure/record/sources/kernel/kernel_source.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/kernel/counters.hpp"
#include "libpsmeasure/record/sources/kernel/loss_counter.hpp"
#include "libpsmeasure/record/sources/kernel/samplers.hpp"
#include "libpsmeasure/record/sources/kernel/thread_counters.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {
namespace {

constexpr int kAttachAttempts = 20;

// Whether each thread's counts come through the rings as it ends.
bool gets_final_readings(const Plan& plan) {
  return plan.buffers.counters > 0 && kernel_sends_final_readings(plan.buffers.cpus.at(0));
}

// /proc still lists a thread that is ending, and a first one that has ended, but the kernel opens
// no event on them.
std::vector<pid_t> without_ended(std::vector<pid_t> tids) {
  std::erase_if(tids, [](pid_t tid) {
    perf_event_attr attr = counting_attr(kNoEvent, Start::kWhenEnabled);
    return !open_perf_event(attr, tid, -1) && errno == ESRCH;
  });
  return tids;
}

class KernelSource : public Source {
 public:
  KernelSource(const Plan& plan, const std::vector<PlannedEvent>& events)
      : mode_(plan.mode),
        scope_(plan.scope),
        pmus_(find_core_pmus()),
        sampled_(mode_ == Mode::kProfile ? events : std::vector<PlannedEvent>()),
        has_final_readings_(gets_final_readings(plan)),
        // A profile of the whole run reads its totals from the samplers.
        counted_(mode_ == Mode::kCount || has_final_readings_ ? events
                                                              : std::vector<PlannedEvent>()),
        layout_(counted_, pmus_),
        thread_counters_(
            mode_ == Mode::kCount && scope_.split != Split::kNone && !has_final_readings_
                ? std::optional<ThreadCounters>(std::in_place, layout_, !scope_.starts_late)
                : std::nullopt),
        inherited_(thread_counters_ ? CounterLayout({}, pmus_) : layout_),
        buffers_(plan.buffers),
        parts_(inherited_.counters().size() * (has_final_readings_ ? buffers_.cpus.size() : 1)),
        pipeline_(scope_.split, sampled_, parts_),
        losses_(sampled_),
        is_privileged_(plan.program.gains_privileges) {
    if (mode_ == Mode::kProfile) pipeline_.processes().read_command_lines();
    if (plan.records_data) pipeline_.find_data(plan);
    if (scope_.starts_late) pipeline_.delay();
  }

  void use_regions(RegionLog& regions) override { pipeline_.use_regions(&regions); }
  DataFinder* data_finder() override { return pipeline_.data(); }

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
    if (target.is_running) {
      for (const FirstThread& first : first_threads_) {
        if (first.samplers) first.samplers->enable_trackers();
      }
      if (!scope_.starts_late) set_enabled(true);
      if (WallClock* clock = pipeline_.wall_clock()) clock->start_over(monotonic_time());
      describe_running(target.pid);
    }
  }

  void begin_part(uint64_t time) override {
    service();
    pipeline_.begin_part(time);
    set_enabled(true);
  }

  void end_part(uint64_t time) override {
    set_enabled(false);
    service();
    pipeline_.end_part(time);
  }

  std::vector<int> descriptors() const override { return rings_.descriptors(); }

  std::optional<std::chrono::microseconds> interval() const override {
    using namespace std::chrono_literals;
    if (const WallClock* clock = pipeline_.wall_clock()) return clock->interval();
    // The later a sample is read, the likelier that its block has been freed.
    if (records_data()) return 10ms;
    if (scope_.split != Split::kNone) return 20ms;
    // Often enough to read the command line of a process that runs for a tenth of a second.
    return mode_ == Mode::kProfile ? std::optional(50ms) : std::nullopt;
  }

  void service() override {
    const uint64_t now = monotonic_time();
    rings_.drain([&](const Record& record) {
      const auto* last = std::get_if<FinalReading>(&record.what);
      if (last == nullptr) return follow(record);
      const size_t part = last->counter % parts_;
      first_threads_[last->counter / parts_].counters.set_aside(part, last->reading);
      pipeline_.add({record.time, record.pid, record.tid, FinalReading{part, last->reading}});
      add_last_periods(part, last->reading, pipeline_.task_of(record).sampled);
    });
    if (losses_.has_heard_of_loss()) count_losses();
    if (WallClock* clock = pipeline_.wall_clock()) clock->look(now);
  }

  std::vector<Results> take_ended() override {
    std::vector<Results> ended;
    for (TaskState& gathered : pipeline_.tasks().take_ended()) {
      ended.push_back(results_of(gathered, true, false));
      if (thread_counters_) thread_counters_->forget(gathered.task.key);
    }
    if (!ended.empty()) count_losses();
    pipeline_.lost_samples().give_to_ended(ended);
    return ended;
  }

  std::vector<Results> collect(const RunState& state) override {
    service();
    count_losses();
    if (WallClock* clock = pipeline_.wall_clock()) clock->settle(monotonic_time(), state.has_ended);
    auto& tasks = pipeline_.tasks().open();
    const bool others_are_unread =
        std::ranges::any_of(tasks, [&](const auto& entry) { return is_unread(entry.second); });
    std::vector<Results> all;
    for (auto& entry : tasks) {
      // The kernel gives a task's own counts only when it ends.
      if (mode_ == Mode::kCount && is_unread(entry.second)) continue;
      Results& results =
          all.emplace_back(results_of(entry.second, state.has_ended, others_are_unread));
      if (is_privileged_ && state.has_ended) {
        results.incomplete =
            "the program is setuid, setgid or has capabilities, so the kernel detached the "
            "counters from it.";
      }
    }
    pipeline_.lost_samples().give_to_open(all);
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

  void set_enabled(bool is_enabled) {
    for (const FirstThread& first : first_threads_) {
      first.counters.set_enabled(is_enabled);
      if (first.samplers) first.samplers->set_enabled(is_enabled);
    }
    if (thread_counters_) thread_counters_->set_enabled(is_enabled);
  }

  bool records_data() const {
    return !sampled_.empty() && sampled_.front().data != DataSource::kNotAsked;
  }

  void follow(const Record& record) {
    losses_.follow(record);
    pipeline_.add(record);
    if (!thread_counters_) return;
    if (thread_counters_->is_new_thread(record)) {
      thread_counters_->add_thread(record, pipeline_.task_of(record).task.key);
    } else {
      thread_counters_->on(record);
    }
  }

  void open(const std::vector<pid_t>& tids, Start start) {
    rings_ = RingBuffers(buffers_, thread_counters_ ? RingBuffers::Wake::kAtEachRecord
                                                    : RingBuffers::Wake::kWhenFilling);
    if (records_data()) rings_.expect_data_addresses();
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
      const std::vector<pid_t> living = without_ended(tids);
      if (tids.empty() || !is_alive(target.pid))
        fail("cannot measure process {}: it has ended", target.pid);
      if (living.empty()) continue;
      try {
        open(living, Start::kWhenEnabled);
      } catch (const Error&) {
        if (without_ended(living) == living) throw;
        continue;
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
    // Once the first thread has ended, /proc shows its process with no mappings.
    for (Mapping& mapping : code_mappings_of(first_threads_.front().tid))
      pipeline_.add({0, pid, pid, std::move(mapping)});
  }

  bool has_first_thread(uint64_t task_key) const {
    return std::ranges::count(first_threads_, task_key, &FirstThread::task_key) > 0;
  }

  // The kernel gives a task's own counts only when it ends, and a full ring can lose them.
  bool is_unread(const TaskState& gathered) const {
    return !has_first_thread(gathered.task.key) && gathered.awaited_readings > 0;
  }

  // By part. A first thread sends no final reading: it gets what the others have not claimed.
  std::vector<std::vector<Reading>> first_threads_readings(uint64_t task_key) const {
    std::vector<std::vector<Reading>> by_thread;
    for (const FirstThread& first : first_threads_) {
      if (first.task_key == task_key) by_thread.push_back(first.counters.read());
    }
    return by_thread;
  }

  std::vector<Reading> readings_of(const TaskState& gathered) {
    if (thread_counters_) return thread_counters_->read(gathered.task.key);
    std::vector<Reading> readings = gathered.readings;
    for (const auto& rest : first_threads_readings(gathered.task.key)) add_to(readings, rest);
    if (gathered.task.key == 0) {
      // These get no report, and what has come of their counts must not vanish.
      for (const auto& [key, other] : pipeline_.tasks().open()) {
        if (is_unread(other)) add_to(readings, other.readings);
      }
    }
    return Counters::by_counter(readings, layout_.counters().size());
  }

  Results results_of(TaskState& gathered, bool is_last, bool others_are_unread) {
    Results results = pipeline_.results_of(gathered, is_last);
    const uint64_t key = gathered.task.key;
    const bool is_exact = has_first_thread(key) ? !others_are_unread : !is_unread(gathered);
    const std::vector<Reading> readings = readings_of(gathered);
    for (size_t i = 0; i < counted_.size(); ++i) {
      if (mode_ == Mode::kProfile && !is_exact) break;
      results.add_count(i, counted_[i].route.event, layout_.count(i, readings));
    }
    const uint64_t lost_records = key == 0 ? lost_records_other_than_samples() : 0;
    results.caveats.add_amount(CaveatKind::kLostRecords, "", lost_records);
    if (mode_ == Mode::kCount && !is_exact) {
      results.incomplete = fmt::format(
          "other threads or processes had not ended{}, and their counts so far are included here.",
          lost_records > 0 ? ", or their records were lost" : "");
    }
    if (thread_counters_) thread_counters_->add_caveats(key, results);
    if (mode_ == Mode::kCount || pipeline_.wall_clock() != nullptr) return results;
    if (scope_.split == Split::kNone) add_sampler_totals(results);
    if (counted_.empty()) return results;
    for (const std::vector<Reading>& rest : first_threads_readings(key)) {
      for (size_t part = 0; part < parts_; ++part)
        add_last_periods(part, rest[part], results.sampled);
    }
    return results;
  }

  // `reading` is one thread's. Without such readings, a task has only the pipeline's bound.
  void add_last_periods(size_t part, const Reading& reading,
                        std::vector<SampledEvent>& sampled) const {
    for (size_t event = 0; event < sampled.size(); ++event) {
      LastPeriods& last = sampled[event].last_periods;
      if (!last.is_exact) last = {0, true};
      last.amount += layout_.last_period(event, sampled_[event].threshold,
                                         part % layout_.counters().size(), reading.value);
    }
  }

  void add_sampler_totals(Results& results) const {
    for (size_t event = 0; event < sampled_.size(); ++event) {
      const Route& route = sampled_[event].route;
      std::vector<Reading> by_term(route.terms.size());
      size_t cpus = 1;
      for (const Samplers* own : samplers()) {
        add_to(by_term, own->read(event));
        cpus = std::max(cpus, own->cpus_used(event));
      }
      results.add_count(event, route.event, count_of(route.terms, by_term));
      // A thread has a period of its own on each CPU.
      uint64_t& at_most = results.sampled[event].last_periods.amount;
      at_most = std::min(at_most, UINT64_MAX / cpus) * cpus;
    }
  }

  std::vector<const Samplers*> samplers() const {
    std::vector<const Samplers*> all;
    for (const FirstThread& first : first_threads_) {
      if (first.samplers) all.push_back(&*first.samplers);
    }
    return all;
  }

  void count_losses() {
    losses_.count(samplers(), [&](const Record& loss) { pipeline_.add(loss); });
  }

  uint64_t lost_records_other_than_samples() const {
    uint64_t sum = 0;
    for (const FirstThread& first : first_threads_) {
      if (!first.samplers) continue;
      const auto tracking = first.samplers->lost_tracking_records();
      if (!tracking) return losses_.other_records();
      sum += *tracking + first.counters.lost_final_readings().value_or(0);
    }
    return sum;
  }

  Mode mode_;
  Scope scope_;
  std::vector<CorePmu> pmus_;
  std::vector<PlannedEvent> sampled_;
  bool has_final_readings_;
  std::vector<PlannedEvent> counted_;
  CounterLayout layout_;
  std::optional<ThreadCounters> thread_counters_;
  CounterLayout inherited_;  // the layout, unless each thread has counters of its own
  BufferSizes buffers_;
  size_t parts_;  // of the counters on each first thread
  Pipeline pipeline_;
  LossCounter losses_;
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
