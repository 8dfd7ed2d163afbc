#include <algorithm>

#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/merge.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/symbols/function_index.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/stack_exports.hpp"
#include "tests/unit/random_reports.hpp"
#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

std::vector<Report> merged(const std::vector<Report>& reports) {
  Merger merger;
  for (const Report& report : reports) merger.add(report);
  std::vector<Report> sums;
  for (const Merged& sum : merger.finish()) sums.push_back(sum.report);
  return sums;
}

TEST(Merging, DoesNotDependOnOrderAndKeepsEverySample) {
  RandomReports random(2);
  std::vector<Report> reports;
  uint64_t samples = 0;
  for (int i = 0; i < 10; ++i) {
    reports.push_back(random.counts());
    reports.push_back(i % 2 == 0 ? random.raw_profile() : random.processed_profile());
    samples += std::get<Profile>(reports.back().data).total_samples();
  }
  const std::vector<Report> sums = merged(reports);
  ASSERT_EQ(sums.size(), 2U);
  EXPECT_EQ(std::get<Profile>(sums[1].data).total_samples(), samples);
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::shuffle(reports.begin(), reports.end(), std::mt19937(seed));
    EXPECT_TRUE(merged(reports) == sums) << seed;
  }
}

TEST(Merging, IsAssociative) {
  RandomReports random(5);
  const auto data_of = [](const std::vector<Report>& reports) {
    return merged(reports).at(0).data;
  };
  for (int round = 0; round < 30; ++round) {
    const auto next = [&] {
      return round % 3 == 0   ? random.counts()
             : round % 3 == 1 ? random.raw_profile()
                              : random.processed_profile();
    };
    const Report a = next();
    const Report b = next();
    const Report c = next();
    EXPECT_TRUE(data_of({merged({a, b}).at(0), c}) == data_of({a, merged({b, c}).at(0)})) << round;
    EXPECT_TRUE(data_of({merged({a, b}).at(0), c}) == data_of({a, b, c})) << round;
  }
}

// A profile whose lines are the innermost frames of its stacks, as in a real one.
Profile profile_with_stacks(RandomReports& random) {
  Profile profile = std::get<Profile>(random.processed_profile().data);
  profile.callgraph = "dwarf";
  SourceMap& map = *profile.source;
  map.lines.clear();
  for (const Stack& stack : map.stacks.stacks)
    map.lines.emplace_back(map.stacks.frames[stack.frames.back()]).samples = stack.samples;
  return profile;
}

TEST(Views, OfStacksAndRegionsAddUpToTheTotal) {
  RandomReports random(6);
  for (int round = 0; round < 30; ++round) {
    Profile profile = profile_with_stacks(random);
    const uint64_t total = profile.total_samples();
    const auto sum_of = [](const auto& rows, const auto& samples_of) {
      uint64_t sum = 0;
      for (const auto& row : rows) sum += std::invoke(samples_of, row);
      return sum;
    };
    const std::vector<CallNode> graph = call_graph(profile.source->stacks);
    EXPECT_EQ(sum_of(graph, [](const CallNode& node) { return node.cost.self; }), total);
    EXPECT_LE(graph.front().cost.inclusive, total);
    EXPECT_EQ(sum_of(samples_by_region(profile), &RegionSamples::self), total);
    EXPECT_EQ(sum_of(whole_stacks(profile).stacks, &Stack::samples), total);
    profile.callgraph.clear();
    EXPECT_EQ(sum_of(whole_stacks(profile).stacks, &Stack::samples), total);
  }
}

TEST(Merging, NeverAddsUnlikeReports) {
  std::vector<Report> reports(4, RandomReports(3).raw_profile());
  std::get<Profile>(reports[1].data).threshold = 5;
  std::get<Profile>(reports[2].data).event.name = "other";
  reports[3].method.engine = "simulated";
  EXPECT_EQ(merged(reports).size(), 4U);
}

TEST(Tables, EachAddsUpToTheTotalHoweverItIsCut) {
  RandomReports random(4);
  for (const Style& style : {Style{}, Style{80, std::nullopt}, Style{std::nullopt, 5.0}}) {
    const Profile profile = std::get<Profile>(random.processed_profile().data);
    const Strings tables = profile_tables(profile, style);
    ASSERT_EQ(tables.size(), 4U);
    for (const std::string& table : tables) {
      uint64_t sum = 0;
      for (const std::string& row : split(trim(table), '\n')) {
        sum += parse_integer<uint64_t>(words(row).at(0)).value_or(0);
      }
      EXPECT_EQ(sum, profile.total_samples()) << table;
      EXPECT_TRUE(holds(table, "100.00%"));
    }
  }
}

TEST(Names, AreShortenedFromTheInsideOut) {
  const std::string name = "a::B<std::vector<int> >::operator<<(std::ostream&, int) const";
  EXPECT_EQ(shortened(name, 80), name);
  EXPECT_EQ(shortened(name, 50), "a::B<...>::operator<<(std::ostream&, int) const");
  EXPECT_EQ(shortened(name, 35), "a::B<...>::operator<<(...) const");
  EXPECT_EQ(shortened("/a/very/long/path/to/file.c", 19), "/a/v...th/to/file.c");
}

std::string function_at(const FunctionIndex& index, uint64_t address) {
  const CodeSymbol* symbol = index.find(address);
  return symbol != nullptr ? index.name_of(*symbol) : "none";
}

TEST(FunctionIndex, ASizedSymbolHoldsNothingPastItsEnd) {
  const FunctionIndex index(
      {{100, 50, "outer", 900}, {110, 10, "inner", 900}, {130, 0, "label", 900}});
  EXPECT_EQ(function_at(index, 99), "none");
  EXPECT_EQ(function_at(index, 115), "inner");
  EXPECT_EQ(function_at(index, 149), "outer");
  EXPECT_EQ(function_at(index, 150), "none");
}

TEST(FunctionIndex, ASymbolWithNoSizeExtendsToTheNextWithinItsSection) {
  const FunctionIndex index({{100, 0, "a", 300}, {200, 0, "b", 300}, {400, 0, "c", 500}});
  EXPECT_EQ(function_at(index, 199), "a");
  EXPECT_EQ(function_at(index, 299), "b");
  EXPECT_EQ(function_at(index, 300), "none");
}

TEST(FunctionIndex, PicksThePlainAliasAndTellsStaticTwinsApart) {
  const FunctionIndex index({{10, 5, "__libc_malloc", 90, true},
                             {10, 5, "malloc", 90, true},
                             {20, 5, "init", 90, false, "a.c"},
                             {30, 5, "init", 90, false, "b.c"}});
  EXPECT_EQ(function_at(index, 10), "malloc");
  EXPECT_EQ(function_at(index, 20), "init [a.c]");
  EXPECT_EQ(function_at(index, 30), "init [b.c]");
}

}  // namespace
}  // namespace pskit::psprocess
