#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/joining.hpp"
#include "tests/unit/random_reports.hpp"
#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

TEST(Aggregation, KeepsEachColumnsTotalUnderAnyKeys) {
  RandomReports random(7);
  for (unsigned choice = 1; choice < 256; ++choice) {
    Keys keys;
    for (unsigned key = 0; key < 8; ++key) {
      if ((choice >> key & 1U) != 0) keys.push_back(static_cast<Key>(key));
    }
    const Profile profile = *random.processed_profile(Callgraph::kDwarf, 2).profile();
    const Table table = aggregate(profile, keys, {}, {.rank = 3});
    std::set<Strings> distinct;
    std::vector<uint64_t> sums(2);
    for (const Row& row : table.rows) {
      Strings texts = {std::string(row.module)};
      for (const Key key : with_implied(keys)) texts.push_back(row.text_of(key));
      EXPECT_TRUE(distinct.insert(texts).second) << choice;
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += row.samples[i];
    }
    EXPECT_EQ(sums, (std::vector{profile.total_samples(0), profile.total_samples(1)})) << choice;
    EXPECT_EQ(sums, table.totals);
  }
}

TEST(Aggregation, CountsOnlyWhatTheFilterKeeps) {
  const Profile profile = *RandomReports(8).processed_profile().profile();
  const Table workers =
      aggregate(profile, {Key::kThread},
                [&](const Sample& sample) { return profile.labels[sample.labels].thread == 2; },
                {.host = "n"});
  ASSERT_EQ(workers.rows.size(), 1U);
  EXPECT_EQ(workers.rows[0].text_of(Key::kThread), "n:1.1 worker");
}

// One event's profile of a program with two functions.
struct Measurement {
  std::string event;
  uint64_t period = 1;
  uint64_t in_solve = 0;
  uint64_t in_setup = 0;
  Strings runs = {"run of " + event};
  std::string build = "aa";
  std::string path = "/opt/app";
  std::string arguments = "big";
  Origin origin = Origin::kMeasured;
  std::optional<Count> total{};
};

Part part_from(const Measurement& given) {
  Event event{given.event, "preset"};
  if (given.event == "task-clock") event.unit = Unit::kNanoseconds;
  Profile profile({{event, given.period, given.origin, given.total}});
  profile.naming = {"libdw"};
  const ModuleId module = profile.add_module({.path = given.path, .build_id = given.build});
  for (const auto& [name, samples] :
       {std::pair("solve", given.in_solve), {"setup", given.in_setup}}) {
    const LineId line = profile.lines.intern({profile.texts.intern(std::string(name)), 0, 1});
    profile.add({profile.push(0, profile.locations.intern({module, line}))}, 0, samples);
  }
  Part part{{{{}, {}, {}, "", profile}, 1, {given.runs.begin(), given.runs.end()}}};
  validate(part.report());
  part.merged.command_lines = {"./app " + given.arguments};
  if (!given.build.empty()) part.merged.programs = {{given.path, given.build}};
  for (const Key key : {Key::kModule, Key::kFile, Key::kFunction, Key::kLine}) {
    part.by_code.push_back(aggregate(profile, {key}));
  }
  return part;
}

class Joining : public testing::Test {
 protected:
  size_t join(const std::vector<Measurement>& measurements, const Keys& keys = {}) {
    parts_.clear();
    for (const Measurement& own : measurements) parts_.push_back(part_from(own));
    joins_ = join_parts(parts_, keys, metrics_);
    return joins_.size();
  }

  const Table& table() const { return joins_.back().functions.value(); }
  std::string notes() const { return pskit::join(table().notes, "\n"); }
  bool has_column(const std::string& name) const {
    return std::ranges::count(table().columns, name, &TableColumn::name) > 0;
  }
  const TableColumn& column(const std::string& name) const {
    if (!has_column(name)) fail("there is no column {}", name);
    return *std::ranges::find(table().columns, name, &TableColumn::name);
  }
  std::optional<double> value(std::string_view function, const std::string& name) const {
    return as_real(
        column(name).value_of(std::ranges::find(table().rows, function, &Row::function)->samples));
  }

  const Measurement instructions_{"PAPI_TOT_INS", 1000, 4000, 29};
  const Measurement misses_{
      .event = "PAPI_L2_TCM", .in_solve = 50000, .in_setup = 3, .origin = Origin::kSimulated};

 private:
  MetricLibrary metrics_;
  std::vector<Part> parts_;
  std::vector<Join> joins_;
};

TEST_F(Joining, GivesEachEventAndEachOfTheirMetricsAColumn) {
  ASSERT_EQ(join({misses_, instructions_, {"task-clock", 1000000, 2000, 30}}), 1U);
  EXPECT_EQ(table().columns[0].name, "task-clock");
  EXPECT_EQ(value("solve", "task-clock"), 2e9);
  EXPECT_EQ(value("solve", "PAPI_TOT_INS"), 4e6);
  EXPECT_EQ(value("setup", "PAPI_L2_TCM"), 3);
  EXPECT_EQ(value("solve", "l2_mpki"), 12.5);
  EXPECT_EQ(value("solve", "mips_cpu"), 2);
  EXPECT_EQ(column("mips_cpu").origin, Origin::kMeasured);
  EXPECT_EQ(column("l2_mpki").origin, Origin::kSimulated);
  EXPECT_FALSE(has_column("mips") || has_column("cpu_seconds"));
}

TEST_F(Joining, LeavesARatioOfTooFewSamplesBlank) {
  join({misses_, instructions_});
  EXPECT_EQ(value("setup", "l2_mpki"), std::nullopt);
  EXPECT_TRUE(holds(notes(), "fewer than 30 samples"));
  // Three misses are enough, since each of them was counted.
  join({misses_, {"PAPI_TOT_INS", 1000, 4000, 30}});
  EXPECT_EQ(value("setup", "l2_mpki"), 0.1);
}

TEST_F(Joining, TakesMeansWhereTheNumbersOfRunsDiffer) {
  join({misses_, {"PAPI_TOT_INS", 1000, 12000, 0, {"1", "2", "3"}}});
  EXPECT_EQ(value("solve", "PAPI_TOT_INS"), 4e6);
  EXPECT_EQ(value("solve", "l2_mpki"), 12.5);
  EXPECT_EQ(column("PAPI_TOT_INS").mean_of_runs, 3U);
  EXPECT_TRUE(holds(notes(), "mean"));
}

TEST_F(Joining, NeverJoinsBuildsThatDifferOrAreUnknown) {
  Measurement other = misses_;
  other.build = "bb";
  EXPECT_EQ(join({instructions_, other}), 2U);
  EXPECT_TRUE(
      holds(notes(), "PAPI_L2_TCM is not shown beside PAPI_TOT_INS: their builds of app differ"));
  other.path = "/opt/another";
  EXPECT_EQ(join({instructions_, other}), 2U);
  EXPECT_TRUE(holds(notes(), "different programs"));
  other.build = "";
  EXPECT_EQ(join({instructions_, other}), 2U);
  EXPECT_TRUE(holds(notes(), "does not say which build"));
  other.runs = instructions_.runs;
  EXPECT_EQ(join({instructions_, other}), 1U);
}

TEST_F(Joining, TakesCopiesOfOneBuildForOneModule) {
  Measurement copy = misses_;
  copy.path = "/home/app.copy";
  ASSERT_EQ(join({instructions_, copy}), 1U);
  EXPECT_EQ(table().rows.size(), 2U);
  EXPECT_EQ(value("solve", "l2_mpki"), 12.5);
}

TEST_F(Joining, DerivesNothingFromRunsOfDifferentInputs) {
  Measurement small = misses_;
  small.arguments = "small";
  ASSERT_EQ(join({instructions_, small}), 1U);
  EXPECT_FALSE(has_column("l2_mpki"));
  EXPECT_TRUE(holds(notes(), "different arguments"));
}

TEST_F(Joining, KeepsTheThreadsOfDifferentRunsApart) {
  EXPECT_EQ(join({instructions_, misses_}, {Key::kThread}), 2U);
}

TEST_F(Joining, ScalesAnEventThatWasSampledForPartOfTheTimeAndSaysSo) {
  join({misses_,
        {.event = "PAPI_TOT_INS",
         .period = 1000,
         .in_solve = 1000,
         .origin = Origin::kScaled,
         .total = Count{4000000, 0.25}}});
  EXPECT_EQ(value("solve", "PAPI_TOT_INS"), 4e6);
  EXPECT_EQ(column("PAPI_TOT_INS").origin, Origin::kScaled);
}

}  // namespace
}  // namespace pskit::psprocess
