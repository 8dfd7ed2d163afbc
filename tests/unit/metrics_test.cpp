#include <map>

#include "libpsreport/metrics/event_name.hpp"
#include "libpsreport/metrics/metrics.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

class StandardMetric : public testing::Test {
 protected:
  void count(const std::string& event, double value, const std::string& definition = "") {
    inputs_.add(event, value, false, definition);
  }

  MetricValue value_of(const std::string& name, const std::vector<Metric>& own = {}) {
    for (const MetricValue& entry : library_.evaluate(inputs_, own)) {
      if (entry.metric->name == name) return entry;
    }
    fail("there is no metric {}", name);
  }

  MetricLibrary library_;
  MetricInputs inputs_;
};

TEST_F(StandardMetric, EachHasAMeaningARangeAndKnownInputs) {
  const StandardMetrics standard = StandardMetrics::load_installed();
  const auto is_known = [&](const std::string& name) {
    return is_run_variable(name) || library_.events().find(name) != nullptr;
  };
  ASSERT_GT(standard.metrics.size(), 50U);
  for (const Metric& metric : standard.metrics) {
    EXPECT_TRUE(!metric.meaning.empty() && metric.min) << metric.name;
    EXPECT_TRUE(std::ranges::all_of(Formula(metric.formula).names(), is_known)) << metric.formula;
  }
  for (const Mismatch& mismatch : standard.mismatches)
    EXPECT_TRUE(std::ranges::all_of(mismatch.names, is_known)) << mismatch.reason;
}

TEST_F(StandardMetric, MoreMissesThanAccessesGiveNoRate) {
  count("PAPI_L2_DCA", 1456111);
  count("PAPI_L2_DCM", 2326503);
  for (const char* name : {"l2d_hit_rate", "l2d_miss_rate", "l2d_line_reuse"}) {
    EXPECT_FALSE(value_of(name).value) << name;
    EXPECT_TRUE(holds(value_of(name).obstacle, "outside its range"));
  }
}

TEST_F(StandardMetric, TheEndsOfARangeArePossible) {
  count("PAPI_L2_DCA", 7);
  count("PAPI_L2_DCM", 7);
  EXPECT_EQ(value_of("l2d_hit_rate").value, 0);
  EXPECT_EQ(value_of("l2d_miss_rate").value, 1);
}

TEST_F(StandardMetric, Level1MissesStandForLevel2Accesses) {
  count("PAPI_L1_DCM", 1000);
  count("PAPI_L2_DCM", 250);
  EXPECT_EQ(value_of("l2d_hit_rate").value, 0.75);
  EXPECT_EQ(value_of("l2d_line_reuse").value, 3);
}

TEST_F(StandardMetric, AMismatchedPairGivesWayToTheNextFormula) {
  count("PAPI_L2_DCM", 250, "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C");
  count("PAPI_L2_DCH", 250, "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_L_HIT_X");
  EXPECT_TRUE(holds(value_of("l2d_hit_rate").obstacle, "one of four kinds of hit"));
  count("PAPI_L1_DCM", 1000);
  EXPECT_EQ(value_of("l2d_hit_rate").value, 0.75);
}

TEST_F(StandardMetric, AUsersOwnHasOnlyTheRangeThatItStates) {
  count("PAPI_L2_DCA", 100, "L2_RQSTS:ALL_DEMAND_REFERENCES");
  count("PAPI_L2_DCM", 150, "LLC_REFERENCES - L2_RQSTS:CODE_RD_MISS");
  Metric own{"l2d_hit_rate", "", "1 - PAPI_L2_DCM / PAPI_L2_DCA"};
  EXPECT_EQ(value_of(own.name, {own}).value, -0.5);
  own.min = -0.25;
  EXPECT_TRUE(holds(value_of(own.name, {own}).obstacle, "-0.25 or more"));
}

TEST(EventNames, LoseOnlyTheirPrecision) {
  using Parts = std::pair<std::string, std::optional<unsigned>>;
  const std::map<std::string, Parts> known = {
      {"cycles:ppp", {"cycles", 3}},
      {"cycles:puP", {"cycles:u", 2}},
      {"cycles:P", {"cycles", std::nullopt}},
      {"cycles:PRECISE=1", {"cycles", 1}},
      {"cycles:k", {"cycles:k", std::nullopt}},
      {"cpu/event=1/kpp", {"cpu/event=1/k", 2}},
      {"cpu/event=1/", {"cpu/event=1/", std::nullopt}},
      {"L2_RQSTS:PF_HIT", {"L2_RQSTS:PF_HIT", std::nullopt}},
      {"sde:::p", {"sde:::p", std::nullopt}}};
  for (const auto& [name, parts] : known) {
    const auto [event, precision] = split_precision(name);
    EXPECT_EQ(Parts(event, precision), parts) << name;
  }
}

}  // namespace
}  // namespace pskit
