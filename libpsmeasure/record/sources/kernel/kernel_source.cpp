#include "libpsmeasure/record/sources/kernel/kernel_source.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/pipeline/ledger.hpp"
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
        ledger_(scope_.split, sampled_.size(), parts_),
        is_privileged_(plan.program.gains_privileges) {}

  void use_regions(const RegionLookup& region_at) override { ledger_.use_regions(region_at); }

  void attach(const Target& target) override {
    if (target.is_running) {
      is_privileged_ = false;  // only an exec detaches the counters
      attach_to_running(target);
    } else {
      open({target.pid}, Start::kAtExec);
    }
    ledger_.expect_readings(first_threads_.front().counters.open_parts());
    for (FirstThread& first : first_threads_) {
      first.account = ledger_.add_first_thread(target.pid, first.tid);
      if (!thread_counters_) continue;
      thread_counters_->add_first_thread(
          target.pid, first.tid, target.is_running ? Start::kNow : Start::kAtExec, first.account);
    }
    if (!target.is_running) return;
    for (const FirstThread& first : first_threads_) {
      first.counters.enable_all();
      if (first.samplers) first.samplers->enable_all();
    }
    describe_running(target.pid);
  }

  std::vector<int> descriptors() const override { return stream_.descriptors(); }

  std::optional<std::chrono::microseconds> interval() const override {
    using namespace std::chrono_literals;
    if (scope_.split != Split::kNone) return 20ms;
    return mode_ == Mode::kProfile ? std::optional(250ms) : std::nullopt;
  }

  void service() override {
    stream_.drain([&](const Record& record) {
      const auto* last = std::get_if<FinalReading>(&record.what);
      if (last == nullptr) return follow(record);
      const size_t part = last->counter % parts_;
      first_threads_[last->counter / parts_].counters.set_aside(part, last->reading);
      ledger_.add({record.time, record.pid, record.tid, FinalReading{part, last->reading}});
    });
  }

  std::vector<Results> take_ended() override {
    std::vector<Results> ended;
    for (const Account& account : ledger_.take_closed()) {
      ended.push_back(results_of(account, false));
      if (thread_counters_) thread_counters_->forget(account.task.key);
    }
    return ended;
  }

  std::vector<Results> collect(const RunState& state) override {
    service();
    const auto& accounts = ledger_.open_accounts();
    const auto is_unread = [&](const auto& entry) {
      return !has_first_thread(entry.first) && entry.second.awaited_readings > 0;
    };
    const bool others_are_unread = std::ranges::any_of(accounts, is_unread);
    std::vector<Results> all;
    for (const auto& entry : accounts) {
      // The kernel gives a task's own counts only when it ends.
      if (mode_ == Mode::kCount && is_unread(entry)) continue;
      Results& results = all.emplace_back(results_of(entry.second, others_are_unread));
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
    uint64_t account = 0;
  };

  void follow(const Record& record) {
    ledger_.add(record);
    if (!thread_counters_) return;
    if (thread_counters_->is_new_thread(record)) {
      thread_counters_->add_thread(record, ledger_.key_of(record));
    } else {
      thread_counters_->on(record);
    }
  }

  void open(const std::vector<pid_t>& tids, Start start) {
    stream_ = {};
    if (std::ranges::count(sampled_, Callgraph::kDwarf, &PlannedEvent::callgraph) > 0)
      stream_.make_room_for_stacks();
    if (thread_counters_) stream_.wake_at_every_record();
    first_threads_.clear();
    for (const pid_t tid : tids) {
      const size_t first_index = first_threads_.size() * parts_;
      FirstThread& first = first_threads_.emplace_back(FirstThread{
          tid, Counters(inherited_, tid, start, scope_, stream_, first_index), std::nullopt});
      if (interval()) first.samplers.emplace(sampled_, pmus_, tid, start, scope_, stream_);
    }
    stream_.open();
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
    ledger_.add({0, pid, pid, ThreadName{name_of_task(pid, pid), false}});
    for (const FirstThread& first : first_threads_)
      ledger_.add({0, pid, first.tid, ThreadName{name_of_task(pid, first.tid), false}});
    for (Mapping& mapping : code_mappings_of(pid)) ledger_.add({0, pid, pid, std::move(mapping)});
  }

  bool has_first_thread(uint64_t account) const {
    return std::ranges::count(first_threads_, account, &FirstThread::account) > 0;
  }

  // A first thread sends no final reading. It gets what the others have not claimed.
  std::vector<Reading> readings_of(const Account& account) const {
    if (thread_counters_) return thread_counters_->read(account.task.key);
    std::vector<Reading> readings = account.readings;
    for (const FirstThread& first : first_threads_) {
      if (first.account != account.task.key) continue;
      const std::vector<Reading> rest = first.counters.read();
      for (size_t i = 0; i < readings.size(); ++i) readings[i] += rest[i];
    }
    return Counters::by_counter(readings, layout_.counters().size());
  }

  Results results_of(const Account& account, bool others_are_unread) {
    Results results = ledger_.results_of(account, sampled_);
    const bool is_first = has_first_thread(account.task.key);
    const bool is_exact = is_first ? !others_are_unread : account.awaited_readings <= 0;
    const std::vector<Reading> readings = readings_of(account);
    for (size_t i = 0; i < counted_.size(); ++i) {
      if (mode_ == Mode::kProfile && !is_exact) break;
      add_count(counted_[i].route.event, layout_.count(i, readings), i, results);
    }
    if (mode_ == Mode::kCount && !is_exact) {
      results.incomplete =
          "other threads or processes had not ended, and their counts so far are included here.";
    }
    if (thread_counters_) thread_counters_->add_caveats(account.task.key, results);
    if (scope_.split == Split::kNone) add_sampler_totals(results);
    return results;
  }

  void add_count(const Event& event, const CountOrReason& outcome, size_t index,
                 Results& results) const {
    const auto* count = std::get_if<Count>(&outcome);
    if (count == nullptr) {
      results.unavailable.push_back({event.name, std::get<std::string>(outcome)});
    } else if (mode_ == Mode::kProfile) {
      results.profiles[index].total = *count;
    } else {
      results.counts.push_back({event, *count, ""});
    }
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
      if (lost) results.profiles[event].lost = *lost;
      add_count(route.event, count_of(route.terms, by_term), event, results);
    }
    if (lost_tracking > 0) {
      results.notes.push_back(
          fmt::format("{} of processes and libraries did not fit the buffer, so some samples may "
                      "be in the wrong module.",
                      counted(lost_tracking, "record")));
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
  Ledger ledger_;
  RecordStream stream_;
  std::vector<FirstThread> first_threads_;
  bool is_privileged_;
};

}  // namespace

std::unique_ptr<Source> make_kernel_source(const Plan& plan,
                                           const std::vector<PlannedEvent>& events) {
  return std::make_unique<KernelSource>(plan, events);
}

}  // namespace pskit
