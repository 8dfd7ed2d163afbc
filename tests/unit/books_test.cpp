// Sampled + lost + unsampled is the total, and each part has the right cause.
#include <array>

#include "libpsmeasure/record/pipeline/lost_samples.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/model/unsampled.hpp"
#include "psprocess/analysis/merge.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

constexpr uint64_t kMillisecond = 1000000;

// A second of CPU time, sampled each millisecond in the user domain.
Report second_with(uint64_t samples, std::optional<CpuTime> cpu) {
  Report report;
  report.method = {"PAPI", "", EngineKind::kKernel, "user", ""};
  report.execution.cpu_seconds = cpu;
  const Event clock{.name = "task-clock", .type = "native", .unit = Unit::kNanoseconds};
  Profile& profile = report.data.emplace<Profile>(
      std::vector<Column>{{clock, kMillisecond, Origin::kMeasured, Count{1000 * kMillisecond}}});
  profile.add({profile.push(0, profile.location_at(profile.add_module({"/a"}), 1))}, 0, samples);
  return report;
}

Report explained(Report report, LastPeriods last_periods) {
  explain_unsampled(report, 0, last_periods);
  return report;
}

// In milliseconds: the other domain, last periods, and the unexplained.
using Causes = std::array<uint64_t, 3>;
Causes causes_in(const Report& report) {
  const Caveats caveats = caveats_of(report);
  const auto part = [&](CaveatKind kind) {
    return (caveats.amount_of(kind) + kMillisecond / 2) / kMillisecond;
  };
  return {part(CaveatKind::kOtherDomain), part(CaveatKind::kLastPeriods),
          part(CaveatKind::kUnsampled)};
}

TEST(Unsampled, TheNoiseOfTheKernelsTicksIsNoGap) {
  const Report report = second_with(500, CpuTime{0.58, 0.42});
  EXPECT_EQ(causes_in(explained(report, {2 * kMillisecond})), (Causes{499, 1, 0}));
  EXPECT_EQ(causes_in(report), (Causes{500, 0, 0}));
  EXPECT_TRUE(holds(notes_on(report).at(0), "500 ms of system time (50% of the CPU time)"));
}

TEST(Unsampled, WhatNoMeasureBearsOutIsUnexplained) {
  Report report = second_with(550, CpuTime{1, 0});
  report.caveats = {{CaveatKind::kLost, "task-clock", 50}};
  report = explained(report, {2 * kMillisecond});
  EXPECT_EQ(causes_in(report), (Causes{0, 2, 398}));
  EXPECT_TRUE(holds(notes_on(report).back(), "is in no sample, and is unexplained"));
}

TEST(Unsampled, ShortThreadsAreNotTakenForSystemTime) {
  const Report report = explained(second_with(500, CpuTime{0.9, 0.1}), {1000 * kMillisecond});
  EXPECT_EQ(causes_in(report), (Causes{100, 400, 0}));
  EXPECT_TRUE(holds(notes_on(report).back(), "40% of task-clock"));
  EXPECT_TRUE(holds(notes_on(report).back(), "short threads"));
}

TEST(Unsampled, ASumHasTheSumOfItsCauses) {
  psprocess::Merger merger;
  merger.add(explained(second_with(300, std::nullopt), {3 * kMillisecond, true}));
  merger.add(explained(second_with(500, CpuTime{0.58, 0.42}), {2 * kMillisecond}));
  EXPECT_EQ(causes_in(merger.finish().at(0).report), (Causes{1196, 4, 0}));
}

TEST(Unsampled, StoredCausesNeverExceedTheTotal) {
  Report report = second_with(900, std::nullopt);
  report.caveats = {{CaveatKind::kLastPeriods, "task-clock", UINT64_MAX}};
  EXPECT_EQ(causes_in(report), (Causes{0, 100, 0}));
  report.profile()->columns[0].total.reset();
  EXPECT_EQ(causes_in(report), (Causes{0, 0, 0}));
}

Results task_with(uint64_t key, uint64_t start_time, uint64_t samples, bool has_total = true) {
  Results results;
  results.task.emplace().key = key;
  results.task->start_time = start_time;
  results.samples.profile = *second_with(samples, std::nullopt).profile();
  results.sampled.resize(1);
  if (has_total) results.sampled[0].total = results.samples.profile.columns[0].total;
  return results;
}

TEST(LostSamples, EachIsBookedOnce) {
  LostSamples lost(1);
  lost.add({500}, 100);
  std::vector<Results> ended = {task_with(1, 50, 700), task_with(2, 150, 700),
                                task_with(3, 50, 700, false)};
  lost.give_to_ended(ended);
  EXPECT_EQ(ended[0].sampled[0].lost, 300U);
  EXPECT_EQ(ended[1].sampled[0].lost, 0U) << "it started after the loss";
  EXPECT_EQ(ended[2].sampled[0].lost, 0U);
  EXPECT_EQ(ended[2].caveats.amount_of(CaveatKind::kSharedLoss), 1U);

  for (int checkpoint = 0; checkpoint < 2; ++checkpoint) {
    std::vector<Results> open = {task_with(0, 0, 700), task_with(4, 50, 950)};
    lost.give_to_open(open);
    EXPECT_EQ(open[0].sampled[0].lost, 150U);
    EXPECT_EQ(open[1].sampled[0].lost, 50U);
  }
}

}  // namespace
}  // namespace pskit
