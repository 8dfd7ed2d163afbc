// What is asked of perf_event_open, field by field as <linux/perf_event.h> describes it.
#include <gtest/gtest.h>

#include <bit>

#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/system/newer_linux.hpp"

namespace pskit {
namespace {

constexpr Encoding kUsersClock{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK};

Encoding clock_in(bool user, bool kernel) {
  Encoding encoding = kUsersClock;
  encoding.in_user = user;
  encoding.in_kernel = kernel;
  return encoding;
}

perf_event_attr attr_with_callers(const Encoding& encoding, Callgraph kind) {
  perf_event_attr attr = sampling_attr(encoding, 1000000, Start::kAtExec, {});
  record_callers(attr, kind, 16384);
  return attr;
}

// What the kernel refuses an ordinary user at perf_event_paranoid=2.
bool needs_privilege(const perf_event_attr& attr) {
  const bool has_kernel_frames =
      (attr.sample_type & PERF_SAMPLE_CALLCHAIN) != 0 && attr.exclude_callchain_kernel == 0;
  return attr.exclude_kernel == 0 || has_kernel_frames || attr.namespaces != 0 ||
         (attr.sample_type & PERF_SAMPLE_PHYS_ADDR) != 0;
}

TEST(KernelAttributes, ACounterCarriesItsWholeEncodingAndItsTimes) {
  const perf_event_attr attr = counting_attr({PERF_TYPE_RAW, 0x1c0, 0x11, 0x22}, Start::kNow);
  EXPECT_EQ(attr.size, sizeof attr);
  EXPECT_EQ(attr.type, PERF_TYPE_RAW);
  EXPECT_EQ(attr.config, 0x1c0U);
  EXPECT_EQ(attr.config1, 0x11U);
  EXPECT_EQ(attr.config2, 0x22U);
  EXPECT_EQ(attr.read_format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
  EXPECT_EQ(attr.sample_period, 0U);
}

TEST(KernelAttributes, TheDomainSaysWhatIsExcluded) {
  const auto excluded = [](bool user, bool kernel) {
    const perf_event_attr attr = counting_attr(clock_in(user, kernel), Start::kNow);
    return std::string(attr.exclude_user ? "u" : "") + (attr.exclude_kernel ? "k" : "") +
           (attr.exclude_hv ? "h" : "");
  };
  EXPECT_EQ(excluded(true, false), "kh");
  EXPECT_EQ(excluded(false, true), "u");
  EXPECT_EQ(excluded(true, true), "");
}

TEST(KernelAttributes, OnlyAnEventThatStartsNowIsEnabled) {
  const auto flags = [](Start start) {
    const perf_event_attr attr = counting_attr(kUsersClock, start);
    return std::pair(attr.disabled != 0, attr.enable_on_exec != 0);
  };
  EXPECT_EQ(flags(Start::kNow), std::pair(false, false));
  EXPECT_EQ(flags(Start::kAtExec), std::pair(true, true));
  EXPECT_EQ(flags(Start::kWhenEnabled), std::pair(true, false));
}

TEST(KernelAttributes, SamplesComeAtAFixedPeriodOnTheClockOfRegions) {
  const perf_event_attr attr = sampling_attr(kUsersClock, 250000, Start::kAtExec, {});
  EXPECT_EQ(attr.sample_period, 250000U);
  EXPECT_FALSE(attr.freq);
  EXPECT_EQ(attr.sample_type,
            PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
  EXPECT_TRUE(attr.sample_id_all);
  EXPECT_TRUE(attr.use_clockid);
  EXPECT_EQ(attr.clockid, CLOCK_MONOTONIC);
  EXPECT_NE(attr.read_format & kReadLostRecords, 0U);
}

TEST(KernelAttributes, ThreadsAreAlwaysFollowedAndChildrenIfAsked) {
  for (const bool includes_children : {true, false}) {
    Scope scope;
    scope.includes_children = includes_children;
    const perf_event_attr attr = sampling_attr(kUsersClock, 1, Start::kAtExec, scope);
    EXPECT_TRUE(attr.inherit);
    EXPECT_EQ(!kInheritThreadFlag.is_set(attr), includes_children);
  }
}

TEST(KernelAttributes, EachKindOfCallGraphAsksForWhatItUses) {
  EXPECT_EQ(attr_with_callers(kUsersClock, Callgraph::kNone).sample_type & PERF_SAMPLE_CALLCHAIN,
            0U);
  const perf_event_attr dwarf = attr_with_callers(kUsersClock, Callgraph::kDwarf);
  EXPECT_EQ(dwarf.sample_stack_user, 16384U);
  EXPECT_TRUE(dwarf.exclude_callchain_user);
  EXPECT_EQ(static_cast<size_t>(std::popcount(uint64_t{dwarf.sample_regs_user})),
            sampled_registers().size());
  const perf_event_attr pointers = attr_with_callers(kUsersClock, Callgraph::kFramePointers);
  EXPECT_EQ(pointers.sample_stack_user, 256U);
  EXPECT_FALSE(pointers.exclude_callchain_user);
}

TEST(KernelAttributes, TheTrackerReportsProcessesAndCodeButNoSamples) {
  const perf_event_attr attr = tracking_attr(Start::kAtExec, {});
  EXPECT_EQ(attr.config, PERF_COUNT_SW_DUMMY);
  EXPECT_TRUE(attr.task && attr.comm && attr.comm_exec && attr.mmap && attr.mmap2 && attr.build_id);
  EXPECT_FALSE(attr.mmap_data);
}

TEST(KernelAttributes, NothingInTheUserDomainNeedsPrivilege) {
  EXPECT_FALSE(needs_privilege(tracking_attr(Start::kAtExec, {})));
  for (const uint32_t type :
       {PERF_TYPE_HARDWARE, PERF_TYPE_SOFTWARE, PERF_TYPE_HW_CACHE, PERF_TYPE_RAW}) {
    EXPECT_FALSE(needs_privilege(counting_attr({type}, Start::kAtExec))) << type;
    for (const Callgraph kind : {Callgraph::kNone, Callgraph::kDwarf, Callgraph::kFramePointers})
      EXPECT_FALSE(needs_privilege(attr_with_callers({type}, kind))) << type;
  }
}

TEST(KernelAttributes, TheKernelDomainKeepsTheKernelsFrames) {
  for (const Callgraph kind : {Callgraph::kDwarf, Callgraph::kFramePointers})
    EXPECT_FALSE(attr_with_callers(clock_in(true, true), kind).exclude_callchain_kernel);
}

}  // namespace
}  // namespace pskit
