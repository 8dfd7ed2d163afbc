#include "psprocess/analysis/launches.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

// Of four ranks. `node` is what a rank with no job name takes for its run.
Execution rank_start(unsigned rank, double start, double seconds, const std::string& job,
                     const std::string& node = "") {
  Execution execution;
  execution.run = job.empty() ? node : job;
  execution.job = job;
  execution.instance = fmt::format("{} {} {}", node, rank, start);
  execution.rank = rank;
  execution.ranks = 4;
  execution.started = static_cast<int64_t>(start * 1e9);
  execution.wall_seconds = seconds;
  return execution;
}

Launches::Grouping grouping_of(const std::vector<Execution>& executions) {
  Launches launches;
  for (const Execution& execution : executions) launches.add(execution);
  return launches.group();
}

// "0123 013": the ranks of each run.
std::string ranks_by_run(const Launches::Grouping& grouping) {
  Strings runs;
  for (const Launches::Launch& launch : grouping.launches)
    runs.push_back(fmt::format("{}", fmt::join(launch.ranks, "")));
  return join(runs, " ");
}

TEST(Launches, AreFoundInAnyOrderThoughRanksAreMissing) {
  std::mt19937 random(14);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  for (int round = 0; round < 200; ++round) {
    const std::string job = round % 2 == 0 ? "7.0" : "";
    std::vector<Execution> all;
    Strings expected(5);
    for (unsigned launch = 0; launch < expected.size(); ++launch) {
      const auto missing = random() % 6;
      for (unsigned rank = 0; rank < 4; ++rank) {
        if (rank == missing) continue;
        const double start = launch + static_cast<double>(random() % 100) / 1000;
        all.push_back(
            rank_start(rank, start, 0.85, job, fmt::format("node{}-{}", rank / 2, launch)));
        expected[launch] += std::to_string(rank);
      }
    }
    std::ranges::shuffle(all, random);
    ASSERT_EQ(ranks_by_run(grouping_of(all)), join(expected, " ")) << round;
  }
}

TEST(Launches, RanksThatNeverOverlapAreStillOneRun) {
  std::vector<Execution> all;
  for (unsigned i = 0; i < 8; ++i) all.push_back(rank_start(i % 4, i, 0.1, "", std::to_string(i)));
  EXPECT_EQ(ranks_by_run(grouping_of(all)), "0123 0123");
}

TEST(Launches, OnlyAJobsNameJoinsRanksThatAreFarApart) {
  EXPECT_EQ(
      ranks_by_run(grouping_of({rank_start(0, 0, 1, "", "a"), rank_start(1, 99, 1, "", "b")})),
      "0 1");
  const auto named = grouping_of({rank_start(0, 0, 1, "j"), rank_start(1, 99, 1, "j")});
  EXPECT_EQ(ranks_by_run(named), "01");
  EXPECT_FALSE(named.is_regrouped);
}

TEST(Launches, LaunchesAtOnceOnOneNodeStayApartWithNoWarning) {
  std::vector<Execution> all;
  for (unsigned rank = 0; rank < 4; ++rank) {
    all.push_back(rank_start(rank, rank, 10, "", "node-1"));
    all.push_back(rank_start(3 - rank, rank + 0.5, 10, "", "node-2"));
  }
  const Launches::Grouping grouping = grouping_of(all);
  EXPECT_EQ(ranks_by_run(grouping), "0123 0123");
  EXPECT_FALSE(grouping.is_regrouped);
  EXPECT_EQ(grouping.notes, Strings{});
}

TEST(Launches, ARankTwiceAtOnceIsSaid) {
  const auto grouping = grouping_of({rank_start(0, 0, 2, "j"), rank_start(0, 1, 2, "j")});
  EXPECT_EQ(ranks_by_run(grouping), "0 0");
  EXPECT_TRUE(holds(join(grouping.notes, ""), "a rank appears twice at the same time"));
}

}  // namespace
}  // namespace pskit::psprocess
