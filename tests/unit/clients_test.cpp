// Reading region memory, with records that no test can make a real thread write: multiplexed,
// wrapped or damaged ones. And reading a counter's page, with a made-up CPU.
#include "libpsmeasure/record/sources/regions/clients.hpp"

#include <gtest/gtest.h>

#include <random>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpshwpc/user_page.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/xml/report_writer.hpp"

namespace pskit {
namespace {

constexpr pid_t kPid = 7;

Event cycles() { return {"cycles", "native", false, ""}; }

Plan plan_for(Mode mode) {
  Plan plan;
  plan.mode = mode;
  plan.events.push_back({"cycles", {cycles(), {{"cycles", 1, {PERF_TYPE_HARDWARE}}}}});
  return plan;
}

struct OneThread {
  explicit OneThread(Mode mode = Mode::kCount)
      : clients(ThreadEvents(plan_for(mode), {}), Sharing::kShared) {
    thread->pid = thread->tid = kPid;
    memory.header().newest_thread = memory.offset_of(thread);
  }

  layout::Offset add(layout::Offset parent, std::string_view name, Reading own = {}) {
    auto* node = memory.allocate<layout::Node>(sizeof(layout::Sum) + name.size());
    node->previous = thread->newest_node.get();
    node->parent = parent;
    node->name_bytes = name.size();
    auto* sum = layout::after<layout::Sum>(node);
    sum->value.set(own.value);
    sum->enabled.set(own.enabled);
    sum->running.set(own.running);
    name.copy(layout::after<char>(sum), name.size());
    thread->newest_node.set(memory.offset_of(node));
    return memory.offset_of(node);
  }

  Report report() {
    Report report;
    report.data = Counts{{{cycles(), {}}}};
    clients.add_to(report, clients.threads_of(std::nullopt), true);
    return report;
  }

  Clients clients;
  RegionMemory& memory = *clients.memory();
  layout::Thread* thread = memory.allocate<layout::Thread>();
  layout::Offset root = add(0, "");
};

TEST(Clients, EachPartIsScaledByItsOwnShare) {
  OneThread run;
  run.add(run.add(run.root, "outer", {100, 10, 10}), "inner", {300, 40, 10});
  const std::vector<Region> regions = run.report().regions.at(0).regions;
  EXPECT_EQ(regions.at(0).counts.at(0), (RegionCount{"cycles", {1300, 0.25}, 100}));
  EXPECT_EQ(regions.at(1).counts.at(0), (RegionCount{"cycles", {1200, 0.25}, 1200}));
}

TEST(Clients, ARegionThatNeverHadACounterHasNoCount) {
  OneThread run;
  run.add(run.add(run.root, "outer", {100, 10, 10}), "inner", {0, 10, 0});
  const Report report = run.report();
  EXPECT_EQ(report.regions.at(0).regions.at(0).counts.at(0).inclusive, (Count{200, 0.5}));
  EXPECT_TRUE(report.regions.at(0).regions.at(1).counts.empty());
  EXPECT_TRUE(contains(notes_on(report).at(0), "never had a turn"));
}

TEST(Clients, ALogThatHasWrappedSaysSo) {
  OneThread run(Mode::kProfile);
  const std::array nodes = {run.add(run.root, "even"), run.add(run.root, "odd")};
  auto* log = run.memory.allocate<layout::Change>(layout::kLogEntries * sizeof(layout::Change));
  run.thread->log.set(run.memory.offset_of(log));
  const auto write_until = [&](uint64_t length) {
    for (uint64_t i = run.thread->log_length.get(); i < length; ++i) {
      log[i % layout::kLogEntries].time.set(100 + 10 * i);
      log[i % layout::kLogEntries].node.set(nodes[i % 2]);
    }
    run.thread->log_length.set(length);
  };
  const auto region_at = [&](uint64_t time) { return run.clients.region_at(kPid, kPid, time); };
  write_until(3);
  EXPECT_EQ(region_at(99), "");
  EXPECT_EQ(region_at(109), "even");
  EXPECT_EQ(region_at(110), "odd");
  EXPECT_EQ(run.clients.region_at(kPid, kPid + 1, 110), "");
  write_until(layout::kLogEntries + 100);
  EXPECT_EQ(region_at(110), kForgottenRegion);
  EXPECT_EQ(region_at(100 + 10 * 101), "odd");
  EXPECT_EQ(region_at(100 + 10 * (layout::kLogEntries + 50)), "even");
}

TEST(Clients, RegionsBearTheNumberOfTheirThreadsSamples) {
  OneThread run;
  run.thread->tid = kPid + 2;
  run.add(run.root, "work", {1, 1, 1});
  Pipeline pipeline(Split::kNone, {}, 0);
  pipeline.use_regions(&run.clients);
  pipeline.add_first_thread(kPid, kPid);
  pipeline.add({1, kPid, kPid + 1, ThreadStart{kPid, kPid}});  // which marks no region
  pipeline.add({2, kPid, kPid + 2, ThreadStart{kPid, kPid}});
  pipeline.add({3, kPid, kPid + 2, ThreadEnd{}});
  EXPECT_EQ(run.report().regions.at(0).thread, 2);
}

TEST(Clients, DamagedMemoryStillGivesAReport) {
  std::mt19937_64 random(1);
  int noticed = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    OneThread run;
    run.add(run.add(run.root, "outer", {1, 1, 1}), "inner", {1, 1, 1});
    auto* table = run.memory.allocate<layout::CallTable>(2 * sizeof(layout::CallSlot));
    table->slots = 2;
    run.thread->calls.set(run.memory.offset_of(table));
    run.thread->newest_mapping.set(run.memory.offset_of(run.memory.allocate<layout::Mapping>()));
    auto* words = reinterpret_cast<uint64_t*>(&run.memory.header());
    const uint64_t used = run.memory.header().used;
    for (int i = 0; i < 8; ++i) {
      words[random() % (used / 8)] = random() % 2 == 0 ? random() : random() % used / 64 * 64;
    }
    run.clients.region_at(kPid, kPid, random());
    const Report report = run.report();
    EXPECT_NO_THROW(validate(report));
    EXPECT_NO_THROW(reports_to_xml({report}, {}));
    noticed += contains(join(notes_on(report), ""), "overwrote") ? 1 : 0;
  }
  EXPECT_GT(noticed, 100);
}

// Counter 2 holds -100 in 48 bits.
struct MadeUpCpu {
  static constexpr bool kHidesCounters = false;
  static uint64_t counter(uint32_t number) { return number == 2 ? (uint64_t{1} << 48U) - 100 : 0; }
  static uint64_t cycles() { return 3000; }
};

std::string read_page(const perf_event_mmap_page& page, api::Times times) {
  const auto got = api::read_user_page<MadeUpCpu>(page, times);
  return got ? fmt::format("{} {} {}", got->value, got->enabled, got->running) : "ask the kernel";
}

TEST(UserPage, FollowsTheKernelsProtocol) {
  perf_event_mmap_page page{};
  page.index = 3;
  page.offset = 1100;
  page.pmc_width = 48;
  page.time_enabled = page.time_running = 50;
  EXPECT_EQ(read_page(page, api::Times::kOnlyTheirRatio), "ask the kernel");
  page.cap_user_rdpmc = 1;
  EXPECT_EQ(read_page(page, api::Times::kOnlyTheirRatio), "1000 50 50");
  EXPECT_EQ(read_page(page, api::Times::kExact), "ask the kernel");
  page.time_running = 20;
  EXPECT_EQ(read_page(page, api::Times::kOnlyTheirRatio), "ask the kernel");
  // Half a nanosecond a cycle, and the page was written at 1,400 ns.
  page.cap_user_time = 1;
  page.time_shift = 10;
  page.time_mult = 512;
  page.time_offset = static_cast<uint64_t>(-1400);
  EXPECT_EQ(read_page(page, api::Times::kExact), "1000 150 120");
  page.index = 0;
  EXPECT_EQ(read_page(page, api::Times::kExact), "1100 150 20");
}

}  // namespace
}  // namespace pskit
