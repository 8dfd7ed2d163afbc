#include "libpsmeasure/record/sources/timer/watching_source.hpp"

#include <algorithm>

#include "libpsmeasure/record/pipeline/pipeline.hpp"

namespace pskit {
namespace {

constexpr uint64_t kBetweenListingsNs = 100000000;

class WatchingSource : public Source {
 public:
  explicit WatchingSource(const Plan& plan) : pipeline_(plan.scope.split, plan.events, 0) {
    pipeline_.processes().read_command_lines();
    pipeline_.look_up_unknown_callers();
    if (plan.records_data) pipeline_.find_data(plan);
    if (plan.scope.starts_late) pipeline_.delay();
  }

  void attach(const Target& target) override {
    pid_ = target.pid;
    pipeline_.add_first_thread(pid_, pid_);
    pipeline_.add({0, pid_, pid_, ThreadName{name_of_task(pid_, pid_)}});
    for (Mapping& mapping : code_mappings_of(pid_))
      pipeline_.add({0, pid_, pid_, std::move(mapping)});
    list_threads();
    pipeline_.wall_clock()->start_over(monotonic_time());
  }

  void begin_part(uint64_t time) override { pipeline_.begin_part(time); }

  std::optional<std::chrono::microseconds> interval() const override {
    return pipeline_.wall_clock()->interval();
  }

  void service() override {
    if (pipeline_.processes().has_gone(pid_))
      return pipeline_.add({monotonic_time(), pid_, pid_, ProcessEnd{}});
    if (monotonic_time() >= next_listing_) list_threads();
    pipeline_.wall_clock()->look(monotonic_time());
  }

  std::vector<Results> collect(const RunState& state) override {
    pipeline_.wall_clock()->settle(monotonic_time(), state.has_ended);
    std::vector<Results> all;
    for (auto& [key, gathered] : pipeline_.tasks().open())
      all.push_back(pipeline_.results_of(gathered, state.has_ended));
    return all;
  }

 private:
  void list_threads() {
    const uint64_t now = monotonic_time();
    next_listing_ = now + kBetweenListingsNs;
    const std::vector<pid_t> listed = threads_of(pid_);
    const std::vector<pid_t> known = pipeline_.processes().live_threads(pid_);
    for (const pid_t tid : listed) {
      if (!std::ranges::binary_search(known, tid))
        pipeline_.add({now, pid_, tid, ThreadName{name_of_task(pid_, tid)}});
    }
    for (const pid_t tid : known) {
      if (!std::ranges::binary_search(listed, tid)) pipeline_.add({now, pid_, tid, ThreadEnd{}});
    }
  }

  Pipeline pipeline_;
  pid_t pid_ = 0;
  uint64_t next_listing_ = 0;
};

}  // namespace

std::unique_ptr<Source> make_watching_source(const Plan& plan) {
  return std::make_unique<WatchingSource>(plan);
}

}  // namespace pskit
