#include <algorithm>

#include "psprocess/analysis/merge.hpp"
#include "psprocess/symbols/function_index.hpp"
#include "psprocess/views/profile_text.hpp"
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
