#include <sys/mman.h>

#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/system/refusals.hpp"
#include "libpsmeasure/system/ring.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

constexpr Encoding kInstructions{PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS};
constexpr Encoding kRaw{PERF_TYPE_RAW, 0x3f24};

PlannedEvent event_of(const std::vector<Term>& terms) {
  PlannedEvent event;
  event.route.terms = terms;
  return event;
}

std::vector<CorePmu> hybrid_pmus() {
  const ScratchDirectory root;
  const std::string devices = "sys/bus/event_source/devices/";
  root.write(devices + "cpu_atom/type", "10\n");
  root.write(devices + "cpu_atom/cpus", "4-7\n");
  root.write(devices + "cpu_core/type", "4\n");
  root.write(devices + "cpu_core/cpus", "0-3\n");
  root.write(devices + "uncore_imc/type", "20\n");
  root.write(devices + "uncore_imc/cpumask", "0\n");
  return find_core_pmus(root.path());
}

TEST(Multiplexing, ScalesACountAndKeepsTheFraction) {
  EXPECT_EQ(std::get<Count>(count_of({{"a", 1, kRaw}}, {{250, 1000, 250}})), (Count{1000, 0.25}));
}

TEST(Multiplexing, AnEventThatNeverRanIsNotZero) {
  EXPECT_TRUE(holds(std::get<std::string>(count_of({{"a", 1, kRaw}}, {{0, 1000, 0}})), "never"));
}

TEST(Multiplexing, ANegativeDifferenceIsNoCount) {
  const auto count = count_of({{"a", 1, kRaw}, {"b", -1, kRaw}}, {{5, 9, 9}, {6, 9, 9}});
  EXPECT_TRUE(holds(std::get<std::string>(count), "negative"));
}

TEST(CounterLayout, GroupsTheTermsOfAnEventAndSharesThem) {
  const Term all{"all", 1, kInstructions};
  const CounterLayout layout({event_of({all}), event_of({all, {"some", -1, kRaw}})}, {});
  ASSERT_EQ(layout.counters().size(), 2U);
  EXPECT_EQ(layout.counters()[1].leader, 0U);
  const std::vector<Reading> readings = {{100, 9, 9}, {30, 9, 9}};
  EXPECT_EQ(std::get<Count>(layout.count(0, readings)).value, 100U);
  EXPECT_EQ(std::get<Count>(layout.count(1, readings)).value, 70U);
}

TEST(CounterLayout, ThePartsOfASplitEventAreScaledApartAndShared) {
  const Term first{"a", 1, kInstructions};
  const Term second{"b", 2, kRaw};
  const Term apart{"c", 4, {PERF_TYPE_RAW, 0x151}, 1};
  const CounterLayout layout({event_of({first, second, apart}), event_of({apart})}, {});
  ASSERT_EQ(layout.counters().size(), 3U);
  EXPECT_EQ(layout.counters()[1].leader, 0U);
  EXPECT_EQ(layout.counters()[2].leader, 2U);
  EXPECT_EQ(std::get<Count>(layout.count(0, {{30, 8, 6}, {3, 8, 6}, {100, 8, 2}})),
            (Count{40 + 2 * 4 + 4 * 400, 0.25}));
}

TEST(HybridCpu, CountsOnBothKindsOfCoreWithoutScaling) {
  const CounterLayout layout({event_of({{"a", 1, kInstructions}})}, hybrid_pmus());
  ASSERT_EQ(layout.counters().size(), 2U);
  EXPECT_EQ(layout.counters()[0].encoding.config, 0xa00000001U);
  EXPECT_EQ(layout.counters()[1].encoding.config, 0x400000001U);
  EXPECT_EQ(std::get<Count>(layout.count(0, {{100, 1000, 300}, {900, 1000, 700}})),
            (Count{1000, 1}));
}

TEST(HybridCpu, SamplesWithTheEventOfEachCpusOwnKind) {
  EXPECT_EQ(encodings_by_core(kInstructions, hybrid_pmus(), 5).at(0).config, 0xa00000001U);
  EXPECT_EQ(encodings_by_core(kInstructions, hybrid_pmus(), 1).at(0).config, 0x400000001U);
}

TEST(HybridCpu, ARawCodeOfOneKindIsAnEstimateOfTheWhole) {
  const CounterLayout layout({event_of({{"a", 1, kRaw}})}, hybrid_pmus());
  ASSERT_EQ(layout.counters().size(), 1U);
  EXPECT_EQ(std::get<Count>(layout.count(0, {{500, 1000, 500}})).measured_fraction, 0.5);
}

TEST(PerfMemory, AForkedChildKeepsWhatItHasAtThatAddress) {
  void* page = ::mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  PerfMemory memory(static_cast<perf_event_mmap_page*>(page), 1);
  const auto is_mapped = [&] { return ::msync(page, 1, MS_ASYNC) == 0; };
  const auto release_in_child = [&] {
    memory.reset();
    ::_exit(is_mapped() ? 0 : 1);
  };
  EXPECT_EXIT(release_in_child(), testing::ExitedWithCode(0), "");
  memory.reset();
  EXPECT_FALSE(is_mapped());
}

TEST(Refusals, NameTheRealCause) {
  perf_event_attr attr{};
  const auto reason = [&](int error, Permissions permissions) {
    return explain_refusal(error, attr, permissions).reason;
  };
  EXPECT_TRUE(holds(reason(EACCES, {2, true}), "hides what happens in the kernel"));
  attr.exclude_kernel = 1;
  EXPECT_TRUE(holds(reason(EACCES, {3, false}), "perf_event_paranoid is 3"));
  EXPECT_TRUE(holds(reason(EPERM, {3, true}), "seccomp"));
  EXPECT_TRUE(holds(reason(ENOSYS, {std::nullopt, false}), "no perf_event_open"));
  EXPECT_TRUE(holds(reason(EMFILE, {3, true}), "open files"));
}

TEST(Refusals, OfKernelNamesAdviseWhatWouldHelp) {
  EXPECT_EQ(explain_hidden_kernel(0, 2).fix,
            "run as root, or ask for `sysctl kernel.perf_event_paranoid=1`");
  EXPECT_EQ(explain_hidden_kernel(1, 1).fix,
            "run as root, or ask for `sysctl kernel.kptr_restrict=0`");
  EXPECT_EQ(explain_hidden_kernel(2, 2).fix,
            "ask for `sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`");
  EXPECT_TRUE(holds(explain_hidden_kernel(0, 1).reason, "masked"));
}

}  // namespace
}  // namespace pskit
