#include <sstream>

#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsmeasure/record/output/reports.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"
#include "libpsmeasure/record/sources/simulated/callgrind_reader.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

using Addresses = std::vector<uint64_t>;

constexpr uint64_t kTask = 7 | uint64_t{7} << 32U;
constexpr uint64_t kEventId = 99;

// A record of the kernel's: a header, the body, and the trailer of task, time and event.
Record decoded(uint32_t type, std::vector<uint64_t> fields) {
  fields.insert(fields.end(), {kTask, 1000, kEventId});
  fields.insert(fields.begin(), type | (fields.size() + 1) * 8 << 48U);
  const std::string_view bytes(reinterpret_cast<const char*>(fields.data()), fields.size() * 8);
  return decode_record(bytes, {{kEventId, 0}}).value();
}

Report report_in(Pipeline& pipeline) {
  Plan plan;
  plan.mode = Mode::kProfile;
  Report report = report_of(pipeline.results_of(pipeline.tasks().open().at(0), false), {}, plan);
  validate(report);
  return report;
}

TEST(Pipeline, CountsThrottlingButTakesNoOverflowForLostSamples) {
  Pipeline pipeline(Split::kNone, {PlannedEvent{}}, 0);
  pipeline.add_first_thread(7, 7);
  pipeline.add(decoded(PERF_RECORD_LOST, {kEventId, 42}));
  pipeline.add(decoded(PERF_RECORD_THROTTLE, {1000, kEventId, kEventId}));
  EXPECT_EQ(report_in(pipeline).caveats.amount_of(CaveatKind::kLost), 0U);
  EXPECT_EQ(report_in(pipeline).caveats.amount_of(CaveatKind::kThrottled), 1U);
}

TEST(Pipeline, ANewThreadIsRunnableUntilItFirstHasACpu) {
  constexpr uint64_t kMs = 1000000;
  constexpr pid_t kPid = 5000000;  // above all real ones, so /proc adds nothing
  PlannedEvent clock{.requested = "", .route = {}, .threshold = 10 * kMs, .records_states = true};
  clock.route.event.unit = Unit::kNanoseconds;
  Pipeline pipeline(Split::kNone, {clock}, 0);
  pipeline.add_first_thread(kPid, kPid);
  const uint64_t start = monotonic_time();
  pipeline.add({start, kPid, kPid + 1, ThreadStart{kPid, kPid}});
  pipeline.add({start, kPid, kPid, ContextSwitch{ThreadState::kBlocked}});
  pipeline.wall_clock()->look(start + 90 * kMs);
  pipeline.add({start + 100 * kMs, kPid, kPid + 1, ContextSwitch{ThreadState::kRunning}});
  pipeline.add({start + 130 * kMs, kPid, kPid + 1, ThreadEnd{}});
  const Profile profile = *report_in(pipeline).profile();
  std::map<ThreadState, uint64_t> samples;
  for (SampleId id = 0; id < profile.samples.size(); ++id)
    samples[profile.labels[profile.samples[id].labels].state] += profile.value(id, 0);
  EXPECT_EQ(samples[ThreadState::kRunnable], 10U);
  EXPECT_EQ(samples[ThreadState::kRunning], 3U);
}

TEST(Pipeline, AChildKeepsItsParentsMappingsUntilItExecs) {
  Pipeline pipeline(Split::kNone, {PlannedEvent{}}, 0);
  pipeline.add_first_thread(7, 7);
  pipeline.add({1, 7, 7, Mapping{0x5000, 0x1000, 0x2000, "/gone/app", "ab"}});
  pipeline.add({2, 8, 8, ThreadStart{7, 7}});
  pipeline.add({3, 8, 8, SampleRecord{0, 0x5010}});
  pipeline.add({4, 8, 8, ThreadName{"other", true}});
  pipeline.add({5, 8, 8, SampleRecord{0, 0x5010}});
  const Profile profile = *report_in(pipeline).profile();
  ASSERT_EQ(profile.samples.size(), 2U);
  const auto code_of = [&](SampleId id) {
    return profile.locations[profile.stacks[profile.samples[id].stack].location];
  };
  EXPECT_EQ(code_of(0).address, 0x2010U);
  EXPECT_EQ(profile.value(0, 0), 1U);
  EXPECT_TRUE(profile.modules[code_of(0).module].has_file_offsets);
  EXPECT_EQ(profile.modules[code_of(1).module].path, "[unknown]");
}

TEST(Pipeline, AProfileHasTheNamesThatCameAfterItsLastSample) {
  Pipeline pipeline(Split::kNone, {PlannedEvent{}}, 0);
  pipeline.add({1, 7, 7, ThreadName{"sh", true}});
  pipeline.add({2, 7, 9, ThreadStart{7, 7}});
  pipeline.add({3, 7, 9, SampleRecord{0, 0x10}});
  pipeline.add({4, 7, 9, ThreadName{"worker"}});
  pipeline.add({5, 7, 7, ThreadName{"cc1", true}});
  const Profile profile = *report_in(pipeline).profile();
  const Thread& thread = profile.threads.at(profile.labels[profile.samples[0].labels].thread);
  EXPECT_EQ(thread.number, 1);
  EXPECT_EQ(thread.name, "worker");
  EXPECT_EQ(profile.processes.at(thread.process), (Process{7, "cc1"}));
}

TEST(Pipeline, ALongCommandLineIsCutBetweenCharacters) {
  std::string word;
  for (int i = 0; i < 5000; ++i) word += "\u00e9";
  TrackedProcess process;
  process.set_arguments({"cc", word});
  EXPECT_EQ(process.command_line().size(), 4095U);
  EXPECT_TRUE(process.command_line().ends_with("\u00e9..."));
}

ProcessTracker::Thread sampled_thread(Pipeline& pipeline, pid_t pid, pid_t tid) {
  return pipeline.complete({0, pid, tid, {}}, {}, false).thread;
}

TEST(Pipeline, ASampleKnowsItsThreadAndProcessInAnySplit) {
  for (const Split split : {Split::kNone, Split::kByProcess, Split::kByThread}) {
    Pipeline pipeline(split, {PlannedEvent{}}, 0);
    pipeline.add_first_thread(7, 7);
    pipeline.add({1, 7, 7, ThreadName{"make", true}});
    pipeline.add({2, 7, 30, ThreadStart{7, 7}});
    pipeline.add({3, 7, 20, ThreadStart{7, 7}});
    pipeline.add({4, 8, 8, ThreadStart{7, 20}});
    const auto worker = sampled_thread(pipeline, 7, 20);
    const auto child = sampled_thread(pipeline, 8, 8);
    EXPECT_EQ(child->process->command_line(), "make");
    pipeline.add({5, 7, 20, ThreadName{"worker"}});
    pipeline.add({6, 8, 8, ThreadName{"sh", true}});
    pipeline.add({7, 8, 8, ThreadName{"cc1plus", true}});
    pipeline.add({8, 7, 20, ThreadEnd{}});
    EXPECT_EQ(std::tuple(worker->tid, worker->number, worker->name), std::tuple(20, 2U, "worker"));
    EXPECT_EQ(std::tuple(child->number, child->process->command_line()), std::tuple(0U, "cc1plus"));
    EXPECT_EQ(sampled_thread(pipeline, 7, 20), worker);  // a sample may trail the end

    pipeline.add({9, 7, 20, ThreadStart{7, 7}});
    EXPECT_EQ(sampled_thread(pipeline, 7, 20)->number, 3U);
  }
}

TEST(Pipeline, ThreadsAreNumberedAsTheyWereCreatedNotAsTheyRan) {
  Pipeline pipeline(Split::kNone, {PlannedEvent{}}, 0);
  pipeline.add({1, 7, 7, ThreadName{"app", true}});
  pipeline.add({2, 7, 9, ThreadStart{7, 7, 2}});
  pipeline.add({3, 7, 8, ThreadStart{7, 7, 1}});
  EXPECT_EQ(sampled_thread(pipeline, 7, 8)->number, 1U);
  EXPECT_EQ(sampled_thread(pipeline, 7, 9)->number, 2U);
  pipeline.add({4, 7, 7, ThreadName{"next", true}});
  pipeline.add({5, 7, 10, ThreadStart{7, 7, 1}});
  EXPECT_EQ(sampled_thread(pipeline, 7, 10)->number, 3U);
}

TEST(Pipeline, ReadsACommandLineOnlyWhileItsPidIsTheSameProcess) {
  const pid_t pid = ::getpid();
  Pipeline pipeline(Split::kNone, {PlannedEvent{}}, 0);
  pipeline.processes().read_command_lines();
  pipeline.add({1, pid, pid, ThreadName{"long-gone", true}});
  EXPECT_EQ(sampled_thread(pipeline, pid, pid)->process->command_line(), "long-gone");
  pipeline.add({monotonic_time(), pid, pid, ThreadName{"tests", true}});
  EXPECT_TRUE(holds(sampled_thread(pipeline, pid, pid)->process->command_line(), "unit_test"));
}

TEST(Pipeline, ResultsAreASnapshot) {
  Pipeline pipeline(Split::kNone, {PlannedEvent{}}, 0);
  pipeline.add({1, 7, 7, SampleRecord{0, 0x10}});
  const Results before = pipeline.results_of(pipeline.tasks().open().at(0), false);
  pipeline.add({2, 7, 7, SampleRecord{0, 0x10}});
  EXPECT_EQ(before.samples.profile.total_samples(0), 1U);
  EXPECT_EQ(report_in(pipeline).profile()->total_samples(0), 2U);
}

TEST(AddressSpace, ANewMappingReplacesOnlyWhatItCovers) {
  AddressSpace space;
  space.map(100, 100, {1, 0});
  space.map(120, 20, {2, 500});
  EXPECT_EQ(space.locate(119), (CodeLocation{1, 19}));
  EXPECT_EQ(space.locate(120), (CodeLocation{2, 500}));
  EXPECT_EQ(space.locate(140), (CodeLocation{1, 40}));
  EXPECT_EQ(space.locate(200), std::nullopt);
}

TEST(KernelSymbols, NameSamplesWithoutGivingAwayTheKernelsAddress) {
  const ScratchDirectory directory;
  KernelSymbols symbols(directory.write(
      "kallsyms", "ffffffff81000000 T _stext\nffffffff81000100 t copy\nffffffff81000180 T next\n"));
  Addresses addresses = {0xffffffff81000110};
  Caveats caveats;
  const std::vector<Symbol> named = symbols.name_and_rebase(addresses, caveats);
  EXPECT_EQ(addresses, Addresses{0x110});
  EXPECT_EQ(named, (std::vector<Symbol>{{0x100, 0x80, "copy"}}));
}

TEST(KernelSymbols, ThatAreHiddenGetAMessage) {
  const ScratchDirectory directory;
  KernelSymbols symbols(directory.write("kallsyms", "0000000000000000 T _stext\n"));
  Addresses addresses = {0xffffffff81000110, 0xffffffff81000120};
  Caveats caveats;
  symbols.name_and_rebase(addresses, caveats);
  EXPECT_EQ(addresses, (Addresses{0, 0}));
  EXPECT_TRUE(holds(caveats.of_kind(CaveatKind::kNote).at(0).reason, "/proc/kallsyms"));
}

TEST(Callgrind, TheCostOfACallIsNotCountedAgain) {
  std::istringstream dump(
      "events: Ir Dr Dw\nob=/app\n0x10 5 2 1\n0x14 1\ncalls=1 0x90\n0x14 900 900\ntotals: 6\n");
  CallgrindTotals totals({parse_sum("Ir"), parse_sum("Dr + Dw")});
  EXPECT_TRUE(totals.add(dump).is_whole);
  EXPECT_EQ(totals.total(0), 6U);
  EXPECT_EQ(totals.by_object(1).at("/app"), (CallgrindTotals::ByAddress{{0x10, 3}}));
}

TEST(Valgrind, ItsLimitsAreSeenInCompilerFlags) {
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=znver4 -O2"), "AVX-512");
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=znver4 -mno-avx512f"), std::nullopt);
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=armv8.2-a+sve"), "SVE");
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=haswell"), std::nullopt);
}

}  // namespace
}  // namespace pskit
