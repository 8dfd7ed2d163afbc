#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/metrics/metrics.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "libpsreport/xml/report_writer.hpp"
#include "tests/unit/random_reports.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

std::vector<Report> read_text(const std::string& xml) { return reports_in(xml, "r.xml"); }

// Each sample's thread, region and frames, as the model has them, without the writer's help.
std::map<Strings, uint64_t> spelt_out(const Profile& profile, size_t column) {
  std::map<Strings, uint64_t> samples;
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const Labels& labels = profile.labels[profile.samples[id].labels];
    Strings key = {profile.texts[labels.region]};
    if (labels.thread != 0) {
      const Thread& thread = profile.threads.at(labels.thread);
      const Process& process = profile.processes.at(thread.process);
      key.push_back(
          fmt::format("{} {} {} {}", process.pid, process.command, *thread.number, thread.name));
    }
    for (const LocationId frame : profile.frames_of(profile.samples[id].stack)) {
      const Location& place = profile.locations[frame];
      const Line& line = profile.lines[place.line];
      key.push_back(fmt::format("{} {} {} {} {}", profile.modules[place.module].path, place.address,
                                profile.texts[line.file], profile.texts[line.function],
                                line.number));
    }
    if (profile.value(id, column) > 0) samples[key] += profile.value(id, column);
  }
  return samples;
}

void expect_same(const Report& read, const Report& written, size_t column) {
  EXPECT_TRUE(read.execution == written.execution);
  EXPECT_TRUE(read.method == written.method);
  EXPECT_TRUE(read.caveats == written.caveats.for_column(written.events()[column]));
  EXPECT_EQ(read.annotation, written.annotation);
  EXPECT_TRUE(read.regions == written.regions);
  EXPECT_EQ(spelt_out(read.calls, 0), spelt_out(written.calls, 0));
  if (written.counts() != nullptr) {
    EXPECT_TRUE(*read.counts() == *written.counts());
    return;
  }
  EXPECT_TRUE(read.profile()->columns == std::vector{written.profile()->columns[column]});
  EXPECT_EQ(spelt_out(*read.profile(), 0), spelt_out(*written.profile(), column));
}

TEST(Reports, ReadBackAsWrittenWithAnElementForEachColumn) {
  RandomReports random(1);
  for (size_t round = 0; round < 40; ++round) {
    const Callgraph callgraph = round % 2 == 0 ? Callgraph::kNone : Callgraph::kDwarf;
    const size_t columns = 1 + round % 3;
    for (const Report& report : {random.counts(), random.raw_profile(callgraph, columns),
                                 random.processed_profile(callgraph, columns)}) {
      const std::vector<Report> read = read_text(canonical({report}));
      ASSERT_EQ(read.size(), report.profile() != nullptr ? columns : 1);
      for (size_t i = 0; i < read.size(); ++i) expect_same(read[i], report, i);
    }
  }
}

TEST(Reports, OfOneThreadAndNoCallersNeedNoStacks) {
  Report report;
  Profile& profile = report.data.emplace<Profile>(std::vector<Column>{{{"e", "native"}, 1}});
  profile.processes[5] = {7, "./app"};
  profile.threads[5] = {5, 0, "app"};
  const LocationId place = profile.location_at(profile.add_module({"/app"}), 16);
  profile.add({profile.push(0, place), profile.labels.intern({5})}, 0, 3);
  EXPECT_FALSE(contains(canonical({report}), "k:stack"));
  expect_same(read_text(canonical({report})).at(0), report, 0);
}

TEST(Reports, AddUpAnAddressThatComesAgainAnywhere) {
  const Report report = read_text(R"(<hwpcreport><executioninfo/><hwpcprofiledata>
    <profileinfo><profileevent name="e"/><threshold>1</threshold></profileinfo>
    <module file="a"><sample pc="9">1</sample><sample pc="2">2</sample><sample pc="9">4</sample>
    </module><module file="b"><sample pc="2">8</sample></module>
    <module file="a"><sample pc="2">16</sample><sample pc="3">32</sample></module>
    </hwpcprofiledata></hwpcreport>)")
                            .at(0);
  const Profile& profile = *report.profile();
  Strings sums;
  for (const SampleId id : samples_in_order(profile)) {
    const Location& place = profile.locations[profile.stacks[profile.samples[id].stack].location];
    sums.push_back(fmt::format("{}:{} {}", profile.modules[place.module].path, place.address,
                               profile.value(id, 0)));
  }
  EXPECT_EQ(sums, (Strings{"a:2 18", "a:3 32", "a:9 5", "b:2 8"}));
}

TEST(Reports, WithTasksThatAreNotThereAreRefused) {
  const auto error_with = [](const char* elements) {
    return error_of([&] {
      read_text(fmt::format(R"(<hwpcreport xmlns:k="urn:pskit"><executioninfo/><hwpcprofiledata>
        <profileinfo><profileevent name="e"/><threshold>1</threshold></profileinfo>
        <module file="a"><sample pc="1">5</sample></module>{}</hwpcprofiledata></hwpcreport>)",
                            elements));
    });
  };
  EXPECT_TRUE(holds(error_with("<k:task process='0'/>"), "there is no process 0"));
  EXPECT_TRUE(holds(error_with("<k:stack n='5' tasks='1:2'>0:1</k:stack>"), "there is no task 1"));
  EXPECT_TRUE(holds(error_with("<k:task/><k:task/><k:stack n='5' tasks='1:6'>0:1</k:stack>"),
                    "more samples"));
}

TEST(Documents, ShowTheirRootInTheirFirstBytes) {
  EXPECT_EQ(root_element_of(
                "<?xml version='1.0'?><!-- <a> --><!DOCTYPE b [<!ENTITY c '<d>'>]><e f='1'><g"),
            "e");
  EXPECT_EQ(root_element_of("\n\n<?xml version='1.0'?><!-- caf\xe9 --><ps_hwpc_eventlist>"),
            "ps_hwpc_eventlist");
  EXPECT_EQ(root_element_of(std::string_view("\xff\xfe<\0a\0/\0>\0\n\0", 12)), "a");
  EXPECT_EQ(root_element_of("<hwpcrep"), "");
  EXPECT_EQ(root_element_of("no XML"), "");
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
  EXPECT_EQ(report.counts()->events.size(), 1U);
  EXPECT_EQ(report.caveats.of_kind(CaveatKind::kUnavailable).at(0).event, "PAPI_L2_DCH");
  EXPECT_TRUE(holds(notes_on(report).back(), "MULTIPLEXED"));
}

TEST(Reports, ANewerFormatIsRefusedByName) {
  EXPECT_TRUE(holds(error_of([] { read_text("<hwpcreport xmlns:x='urn:pskit' x:format='99'/>"); }),
                    "has format 99"));
}

TEST(Formulas, FollowTheUsualPrecedence) {
  const auto value = [](const char* text) {
    const Formula formula(text);
    std::vector<double> values;
    for (const std::string& name : formula.names()) values.push_back(name == "task-clock" ? 6 : 2);
    return formula.evaluate(values);
  };
  EXPECT_EQ(value("1 + task-clock / a * 2 - abs(-3)"), 4);
  EXPECT_EQ(value("PAPI_A-PAPI_B"), 0);
  EXPECT_EQ(value("1 / (a - 2)"), std::nullopt);
  EXPECT_TRUE(holds(error_of([&] { value("a +"); }), "ends where"));
}

std::map<std::string, std::optional<double>> metrics_of(const Report& report) {
  std::map<std::string, std::optional<double>> values;
  const MetricLibrary library;
  for (const MetricValue& entry : library.evaluate(report)) {
    values[entry.metric->name] = entry.value;
  }
  return values;
}

Report report_with(const std::map<std::string, uint64_t>& values) {
  Report report;
  report.execution.wall_seconds = 4;
  report.execution.cpu_seconds = {1.5, 0.5};
  report.execution.machine.caches = {{"data", 1, 32, 64, 8}, {"unified", 2, 512, 128, 8}};
  for (const auto& [name, value] : values) {
    report.counts()->events.push_back({{name, "preset"}, {value}});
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
  report.method.metrics = {{"mine", "", "PAPI_L2_TCM / PAPI_TOT_INS"}};
  const auto values = metrics_of(report);
  EXPECT_EQ(values.at("ipc"), std::nullopt);
  EXPECT_EQ(values.at("mine"), std::nullopt);
}

}  // namespace
}  // namespace pskit
