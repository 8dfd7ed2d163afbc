#include <algorithm>

#include "libpsreport/model/caveat_text.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/crediting.hpp"
#include "psprocess/analysis/merge.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/symbolizer.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/table_text.hpp"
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

// Raw and processed profiles add up to one that is partly named, which only this can finish.
std::string named_and_canonical(Report report) {
  const MappingOptions options;
  Symbolizer(options).name_samples(report);
  return canonical({report});
}

TEST(Merging, DoesNotDependOnOrderAndKeepsEverySample) {
  RandomReports random(2);
  std::vector<Report> reports;
  uint64_t samples = 0;
  for (int i = 0; i < 10; ++i) {
    reports.push_back(random.counts());
    reports.push_back(i % 2 == 0 ? random.raw_profile() : random.processed_profile());
    samples += reports.back().profile()->total_samples(0);
  }
  const std::vector<Report> sums = merged(reports);
  ASSERT_EQ(sums.size(), 2U);
  EXPECT_EQ(sums[1].profile()->total_samples(0), samples);
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::shuffle(reports.begin(), reports.end(), std::mt19937(seed));
    for (size_t i = 0; i < sums.size(); ++i) {
      EXPECT_EQ(named_and_canonical(merged(reports).at(i)), named_and_canonical(sums[i])) << seed;
    }
  }
}

TEST(Merging, IsAssociative) {
  RandomReports random(5);
  const auto data_of = [](const std::vector<Report>& reports) {
    const Report sum = merged(reports).at(0);
    return canonical({{.execution = {},
                       .method = {},
                       .caveats = sum.caveats,
                       .annotation = "",
                       .data = sum.data}});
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

TEST(Merging, AddsUpCaveatsOfOneKindAndEvent) {
  std::vector<Report> reports(3, RandomReports(3).raw_profile());
  reports[0].caveats = {{CaveatKind::kLost, "PAPI_L2_TCM", 5}, note("same")};
  reports[1].caveats = {{CaveatKind::kLost, "PAPI_L2_TCM", 7}, {CaveatKind::kMissedCalls, "", 2}};
  reports[2].caveats = {{CaveatKind::kMissedCalls, "", 1}, note("same")};
  EXPECT_EQ(
      sentences_for(merged(reports).at(0).caveats, reports[0]),
      (Strings{"same",
               "The call counts miss 3 calls, made while the library was at work or had no room.",
               "LOST: 12 samples of PAPI_L2_TCM did not fit the buffer; raise the threshold."}));
}

TEST(Merging, NeverAddsUnlikeReports) {
  std::vector<Report> reports(4, RandomReports(3).raw_profile());
  reports[1].profile()->columns[0].period = 5;
  reports[2].profile()->columns[0].event.name = "other";
  reports[3].method.engine = EngineKind::kSimulated;
  EXPECT_EQ(merged(reports).size(), 4U);
}

TEST(Views, OfStacksAndRegionsAddUpToTheTotal) {
  RandomReports random(6);
  for (int round = 0; round < 30; ++round) {
    const Profile profile = *random.processed_profile().profile();
    const uint64_t total = profile.total_samples(0);
    const auto sum_of = [](const auto& rows, const auto& samples_of) {
      uint64_t sum = 0;
      for (const auto& row : rows) sum += std::invoke(samples_of, row);
      return sum;
    };
    const std::vector<CallNode> graph = call_graph(profile);
    EXPECT_EQ(sum_of(graph, [](const CallNode& node) { return node.cost.self; }), total);
    EXPECT_LE(graph.front().cost.inclusive, total);
    const Table table = aggregate(profile, {Key::kRegion, Key::kLine});
    EXPECT_EQ(sum_of(samples_by_region(table.rows), &RegionSamples::self), total);
  }
}

TEST(Tables, EachAddsUpToTheTotalHoweverItIsCut) {
  RandomReports random(4);
  for (const Style& style : {Style{}, Style{80, std::nullopt}, Style{std::nullopt, 5.0}}) {
    const Profile profile = *random.processed_profile().profile();
    for (const Key key : {Key::kModule, Key::kFile, Key::kFunction, Key::kLine}) {
      const Table table = aggregate(profile, {key});
      const auto first_column = [](const std::string& text) {
        uint64_t sum = 0;
        for (std::string row : split(trim(text), '\n')) {
          std::erase(row, ',');
          sum += parse_integer<uint64_t>(words(row).at(0)).value_or(0);
        }
        return sum;
      };
      EXPECT_EQ(first_column(profile_table(table.rows, key, Origin::kMeasured, "", style)),
                profile.total_samples(0));
      EXPECT_TRUE(holds(profile_table(table.rows, key, Origin::kMeasured, "", style), "100.00%"));
      EXPECT_EQ(first_column(table_text(table, style)), 1000 * profile.total_samples(0));
    }
  }
}

TEST(Tables, RoundTheirSharesAsPrintfDoes) {
  // Many shares of these totals lie halfway between two hundredths, or nearly.
  for (const uint64_t total : {7U, 800U, 4000U, 20000U}) {
    const std::vector<uint64_t> one = {1};
    const std::vector<Row> rows(total, Row{{"m"}, one});
    const Strings lines = split(trim(profile_table(rows, Key::kModule, {}, "", {})), '\n');
    ASSERT_EQ(lines.size(), total + 3);
    for (uint64_t i = 1; i <= total; ++i) {
      ASSERT_EQ(lines[i + 2], fmt::format("       1 {:>7.2f}% {:>7.2f}%  m", percent(1, total),
                                          percent(i, total)));
    }
  }
}

TEST(Crediting, GivesTheSameForTheSmallerCopy) {
  const MappingOptions options;
  Symbolizer symbolizer(options);
  const Keys keys = {Key::kLine, Key::kCategory, Key::kCall, Key::kThread, Key::kRegion};
  const auto credited = [&](Profile profile, double least_share) {
    credit(profile, symbolizer, {.ends_at_own_code = true, .least_share = least_share});
    return table_text(aggregate(profile, keys), {});
  };
  RandomReports random(9);
  size_t spared = 0;
  for (int round = 0; round < 40; ++round) {
    const Callgraph callgraph = round % 2 == 0 ? Callgraph::kDwarf : Callgraph::kNone;
    const Profile profile = *random.processed_profile(callgraph).profile();
    for (const double least_share : {0.0, 0.33, 0.7}) {
      const Profile copy = copy_to_credit(profile, least_share);
      EXPECT_EQ(credited(copy, least_share), credited(profile, least_share));
      spared += profile.stacks.size() - copy.stacks.size();
    }
  }
  EXPECT_GT(spared, 0U);
}

TEST(Commands, AreShortenedToTheirProgramAndFiles) {
  const std::string command =
      "/usr/lib/gcc/cc1plus -quiet -I /opt/include -D NDEBUG src/slow.cpp -dumpbase slow.cpp -O2 "
      "-o /tmp/ccX.s";
  EXPECT_EQ(shortened_command(command, 200), command);
  EXPECT_EQ(shortened_command(command, 50), "cc1plus include NDEBUG slow.cpp ccX.s ...");
  EXPECT_EQ(shortened_command(command, 30), "cc1plus slow.cpp ccX.s ...");
  EXPECT_EQ(shortened_command(command, 20), "cc1plus slow.cpp ...");
}

TEST(Paths, LoseTheirMiddle) {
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

TEST(FunctionIndex, KnowsFoldedFunctionsFromTheAliasesOfOne) {
  const FunctionIndex index({{10, 5, "idle", 90, true},
                             {10, 5, "the_busy_one", 90, true},
                             {20, 5, "cbrt", 90, true},
                             {20, 5, "__cbrt", 90, true},
                             {20, 5, "cbrtf64", 90, true, "", true},
                             {30, 5, "_ZN1AC1Ev", 90, true},
                             {30, 5, "_ZN1AC2Ev", 90, true}});
  EXPECT_EQ(index.other_names_of(*index.find(10)), Strings{"the_busy_one"});
  EXPECT_EQ(index.other_names_of(*index.find(20)), Strings{});
  EXPECT_EQ(index.other_names_of(*index.find(30)), Strings{});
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
