#include <gtest/gtest.h>

#include "libpsmeasure/record/waits/thread_ledger.hpp"
#include "libpsreport/model/coarsening.hpp"
#include "libpsreport/model/slicing.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/time_axis.hpp"
#include "psprocess/analysis/timed_sum.hpp"
#include "tests/unit/random_reports.hpp"
#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

constexpr uint64_t kMs = 1000000;

// A named profile of 200 slices of 10 ms, sampled every millisecond.
class MadeUpRun {
 public:
  MadeUpRun() {
    const Event clock{.name = "task-clock", .type = "native", .unit = Unit::kNanoseconds};
    report.data.emplace<Profile>(std::vector{Column{clock, kMs}}).timeline = {{0, 2000 * kMs},
                                                                              10 * kMs};
  }

  void add(const std::string& function, SliceNumber slice, uint64_t samples = 1) {
    Profile& profile = *report.profile();
    const LineId line = profile.lines.intern({profile.texts.intern(function)});
    const LocationId location = profile.locations.intern({profile.add_module({"app"}), line});
    profile.add({profile.push(0, location), profile.labels.intern({.slice = slice})}, 0, samples);
  }

  // Each sample falls in any of the functions.
  void work(const Strings& functions, SliceRange slices, uint64_t samples_per_slice = 10) {
    for (SliceNumber slice = slices.first; slice <= slices.last; ++slice) {
      for (uint64_t i = 0; i < samples_per_slice; ++i)
        add(functions[random_() % functions.size()], slice);
    }
  }

  // The end of each, in milliseconds, and its CPUs.
  std::vector<std::pair<uint64_t, double>> phases() const {
    TimedSumBuilder builder;
    builder.add(report);
    const TimedSum sum = std::move(builder).finish(1);
    std::vector<std::pair<uint64_t, double>> phases;
    phases.reserve(sum.phases.size());
    for (const Phase& phase : sum.phases)
      phases.emplace_back(phase.span.to / kMs, phase.cpus_busy.value());
    return phases;
  }

  Report report;

 private:
  std::minstd_rand random_;
};

using PhaseEnds = std::vector<std::pair<uint64_t, double>>;

TEST(Phases, NoiseIsOnePhase) {
  MadeUpRun run;
  run.work(words("a b c d e f g h i j k l m n o p"), {1, 200});
  EXPECT_EQ(run.phases(), (PhaseEnds{{2000, 1}}));
}

TEST(Phases, TheyEndWhereTheFunctionsOrTheCpusChange) {
  MadeUpRun run;
  run.work({"read", "copy"}, {1, 20});
  run.work({"solve", "solve", "copy"}, {21, 80});
  run.work({"solve", "solve", "copy"}, {81, 140}, 40);
  run.work({"write"}, {171, 200});
  EXPECT_EQ(run.phases(), (PhaseEnds{{200, 1}, {800, 1}, {1400, 4}, {1700, 0}, {2000, 1}}));
}

TEST(Phases, LosingHalfACpuToAnotherProgramIsNoPhase) {
  MadeUpRun run;
  run.work({"solve"}, {1, 100});
  run.work({"solve"}, {101, 200}, 4);
  EXPECT_EQ(run.phases(), (PhaseEnds{{2000, 0.7}}));
}

TEST(Window, ItTakesTheNearestBoundsAndAtLeastOneSlice) {
  const Timeline grid{{0, 995 * kMs}, 10 * kMs};
  const auto slices = [&](Window window) { return window.slices_of(grid, grid.span); };
  EXPECT_EQ(slices({104 * kMs, 306 * kMs}), (SliceRange{11, 31}));
  EXPECT_EQ(slices({106 * kMs, 304 * kMs}), (SliceRange{12, 30}));
  EXPECT_EQ(slices({101 * kMs, 102 * kMs}), (SliceRange{11, 11}));
  EXPECT_EQ(slices({994 * kMs, 5000 * kMs}), (SliceRange{100, 100}));
  EXPECT_EQ(slices({.to = 1}), (SliceRange{1, 1}));
  EXPECT_TRUE(holds(error_of([&] { slices({.from = 995 * kMs}); }), "outside the run"));
}

TEST(Times, TheySurviveXmlAndTwoPartsAddUpToTheWhole) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    RandomReports random(seed, true);
    const Callgraph callgraph = seed % 2 == 0 ? Callgraph::kDwarf : Callgraph::kNone;
    const Report whole =
        seed % 4 < 2 ? random.raw_profile(callgraph) : random.processed_profile(callgraph);
    const std::string xml = canonical({whole});
    ASSERT_EQ(canonical(reports_in(xml, "test")), xml);

    const Timeline grid = whole.profile()->timeline.value();
    const SliceNumber last = grid.all_slices().last;
    if (last < 2) continue;
    const auto middle = static_cast<SliceNumber>(1 + random.below(last - 1));
    uint64_t samples = 0;
    for (const SliceRange slices : {SliceRange{1, middle}, SliceRange{middle + 1, last}}) {
      Report part = reports_in(xml, "test").front();
      cut_report(part, grid, 0, slices);
      samples += reports_in(canonical({part}), "test").front().profile()->total_samples(0);
    }
    EXPECT_EQ(samples, whole.profile()->total_samples(0));
  }
}

TEST(Times, TooManyAreThinnedAndAPartIsThenMarkedAsScaled) {
  MadeUpRun run;
  Coarsener coarsener({.timed_samples = 4000});
  for (int function = 0; function < 50; ++function) {
    for (SliceNumber slice = 1; slice <= 200; ++slice) run.add(std::to_string(function), slice);
  }
  ASSERT_TRUE(coarsener.keep_within_limits(*run.report.profile()));
  const Timeline grid = run.report.profile()->timeline.value();
  EXPECT_LT(run.report.profile()->samples.size(), 4000U);
  EXPECT_EQ(run.report.profile()->total_samples(0), 10000U);

  cut_report(run.report, grid, 0, {1, 100});
  EXPECT_NEAR(static_cast<double>(run.report.profile()->total_samples(0)), 5000, 400);
  EXPECT_TRUE(run.report.caveats.has(CaveatKind::kThinnedTimes));
  EXPECT_EQ(aggregate(*run.report.profile(), {Key::kFunction}).columns[0].origin, Origin::kScaled);
}

std::vector<uint64_t> milliseconds_by_state(const ThreadLedger& ledger, uint64_t time) {
  using enum ThreadState;
  return {ledger.time_in(kRunning, time) / kMs, ledger.time_in(kRunnable, time) / kMs,
          ledger.time_in(kBlocked, time) / kMs};
}

TEST(ThreadLedger, QueueingAfterAWakeUpIsNotBlocked) {
  ThreadLedger ledger(0, ThreadState::kRunning, {}, kMs, true);
  ledger.follow_switch(ThreadState::kRunnable, 10 * kMs);
  ledger.follow_switch(ThreadState::kRunning, 30 * kMs);
  ledger.follow_switch(ThreadState::kBlocked, 40 * kMs);
  ledger.follow_switch(ThreadState::kRunning, 90 * kMs);
  EXPECT_EQ(milliseconds_by_state(ledger, 100 * kMs), (std::vector<uint64_t>{30, 20, 50}));
  ledger.follow_reading({30 * kMs, 35 * kMs}, 100 * kMs);
  EXPECT_EQ(milliseconds_by_state(ledger, 100 * kMs), (std::vector<uint64_t>{30, 35, 35}));
}

TEST(ThreadLedger, WithNoSwitchesTheRestOfALifeIsBlocked) {
  ThreadLedger ledger(0, ThreadState::kRunning, {500 * kMs, 7 * kMs}, 10 * kMs, false);
  ledger.follow_reading({525 * kMs, 22 * kMs}, 100 * kMs);
  ledger.follow_look(true);
  EXPECT_EQ(milliseconds_by_state(ledger, 150 * kMs), (std::vector<uint64_t>{25, 15, 110}));
  EXPECT_EQ(ledger.take_due(ThreadState::kBlocked, 110 * kMs), 11U);
  EXPECT_EQ(ledger.take_due(ThreadState::kBlocked, 119 * kMs), 0U);
}

}  // namespace
}  // namespace pskit::psprocess
