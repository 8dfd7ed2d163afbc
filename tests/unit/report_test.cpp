#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/metrics/metrics.hpp"
#include "libpsreport/model/caveats.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "libpsreport/xml/report_writer.hpp"
#include "tests/unit/random_reports.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

std::vector<Report> read_text(const std::string& xml) {
  const ScratchDirectory directory;
  return read_reports(open_for_reading(directory.write("r.xml", xml)).get(), "r.xml");
}

TEST(Reports, ReadBackAsWritten) {
  RandomReports random(1);
  for (int round = 0; round < 50; ++round) {
    const std::vector<Report> raw = {random.counts(), random.raw_profile()};
    EXPECT_TRUE(read_text(reports_to_xml(raw, {})) == raw) << round;
    const std::vector<Report> processed = {random.processed_profile()};
    EXPECT_TRUE(read_text(reports_to_xml(processed, {})) == processed) << round;
  }
}

TEST(Reports, PerfSuitesOwnFormIsRead) {
  const Report report = read_text(R"(<?xml version="1.0"?>
    <!DOCTYPE hwpcreport SYSTEM "/nowhere/hwpcreport.dtd">
    <hwpcreport mode="count"><novelty/>
      <executioninfo><wallclock units="ticks">3000000000</wallclock></executioninfo>
      <machineinfo><cpuinfo><clockspeed units="MHz">1500.0</clockspeed></cpuinfo></machineinfo>
      <hwpceventdata class="PAPI" multiplexed="yes">
        <hwpcevent name="PAPI_TOT_CYC">12</hwpcevent><hwpcevent name="PAPI_L2_DCH">-3</hwpcevent>
      </hwpceventdata></hwpcreport>)")
                            .at(0);
  EXPECT_EQ(report.execution.wall_seconds, 2.0);
  EXPECT_EQ(std::get<Counts>(report.data).events.size(), 1U);
  EXPECT_EQ(report.method.unavailable.at(0).event, "PAPI_L2_DCH");
  EXPECT_TRUE(holds(outcome_caveats(report).at(0), "MULTIPLEXED"));
}

TEST(Reports, ANewerFormatIsRefusedByName) {
  EXPECT_TRUE(holds(error_of([] { read_text("<hwpcreport xmlns:x='urn:pskit' x:format='99'/>"); }),
                    "has format 99"));
}

TEST(Formulas, FollowTheUsualPrecedence) {
  const auto value = [](const char* text) {
    return Formula(text).evaluate(
        [](const std::string& name) { return name == "task-clock" ? 6 : 2; });
  };
  EXPECT_EQ(value("1 + task-clock / a * 2 - abs(-3)"), 4);
  EXPECT_EQ(value("PAPI_A-PAPI_B"), 0);
  EXPECT_EQ(value("1 / (a - 2)"), std::nullopt);
  EXPECT_TRUE(holds(error_of([&] { value("a +"); }), "ends where"));
}

std::map<std::string, std::optional<double>> metrics_of(const Report& report) {
  std::map<std::string, std::optional<double>> values;
  for (const MetricValue& entry : MetricLibrary().evaluate(report)) {
    values[entry.metric.name] = entry.value;
  }
  return values;
}

Report report_with(const std::map<std::string, uint64_t>& values) {
  Report report;
  report.execution.wall_seconds = 4;
  report.execution.cpu_seconds = {1.5, 0.5};
  report.execution.machine.caches = {{"data", 1, 32, 64, 8}, {"unified", 2, 512, 128, 8}};
  for (const auto& [name, value] : values) {
    std::get<Counts>(report.data)
        .events.push_back({{name, "preset", false, "", "", ""}, {value}, ""});
  }
  return report;
}

TEST(Metrics, HaveTheirKnownValues) {
  auto values = metrics_of(report_with({{"cycles", 4000000},
                                        {"PAPI_TOT_INS", 8000000},
                                        {"PAPI_FP_OPS", 2000000},
                                        {"PAPI_L1_DCA", 1000000},
                                        {"PAPI_L1_DCM", 250000},
                                        {"PAPI_L2_TCM", 125000},
                                        {"PAPI_BR_INS", 1000},
                                        {"PAPI_BR_MSP", 50}}));
  const std::map<std::string, double> known = {{"ipc", 2},
                                               {"flops_per_cycle", 0.5},
                                               {"l1d_hit_rate", 0.75},
                                               {"l1d_miss_rate", 0.25},
                                               {"l1d_line_reuse", 3},
                                               {"l1_bandwidth", 4},
                                               {"l2_bandwidth", 4},
                                               {"branch_miss_percent", 5},
                                               {"mflops", 0.5},
                                               {"mflops_cpu", 1},
                                               {"mips", 2},
                                               {"cpu_percent", 50}};
  for (const auto& [name, value] : known) EXPECT_EQ(values[name], value) << name;
  EXPECT_FALSE(values.contains("l3_bandwidth"));
}

TEST(Metrics, WithAZeroDivisorOrAMissingEventHaveNoValue) {
  Report report = report_with({{"PAPI_TOT_CYC", 0}, {"PAPI_TOT_INS", 5}});
  std::get<Counts>(report.data).metrics = {{"mine", "", "PAPI_L2_TCM / PAPI_TOT_INS"}};
  const auto values = metrics_of(report);
  EXPECT_EQ(values.at("ipc"), std::nullopt);
  EXPECT_EQ(values.at("mine"), std::nullopt);
}

}  // namespace
}  // namespace pskit
