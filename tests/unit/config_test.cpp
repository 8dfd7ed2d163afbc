#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/plan/events/weights.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

class Configs : public testing::Test {
 protected:
  Config read(const std::string& xml) {
    return read_config(directory_.write("c.xml", xml), ConfigSearch::installed_only());
  }
  std::string complaint(const std::string& xml) {
    return error_of([&] { read(xml); });
  }
  static std::string list(const std::string& inside) {
    return "<ps_hwpc_eventlist>\n" + inside + "</ps_hwpc_eventlist>";
  }

  ScratchDirectory directory_;
};

TEST_F(Configs, ReadsPerfSuitesForms) {
  const Config config = read(R"(<ps_hwpc_eventlist class="PAPI" domain="all">
      <ps_hwpc_event type="preset" name="PAPI_TOT_CYC"/>
      <ps_hwpc_event type="native">perf::PAGE-FAULTS</ps_hwpc_event>
    </ps_hwpc_eventlist>)");
  EXPECT_EQ(config.mode, Mode::kCount);
  EXPECT_EQ(config.domain, Domain::kAll);
  ASSERT_EQ(config.events.size(), 2U);
  EXPECT_EQ(config.events[1].name, "perf::PAGE-FAULTS");
  EXPECT_TRUE(config.events[1].origin.ends_with("c.xml:3"));
}

TEST_F(Configs, EveryPresetReadsAndHasADescription) {
  const ConfigSearch search = ConfigSearch::installed_only();
  EXPECT_GE(search.presets().size(), 11U);
  for (const auto& [name, path] : search.presets()) {
    EXPECT_NE(read_config(path, search).description, "") << name;
  }
  const Config l2miss = read_config(search.find("l2miss"), search);
  EXPECT_EQ(l2miss.domain, Domain::kUser);
  EXPECT_EQ(l2miss.events.at(0).threshold, 100000U);
}

TEST_F(Configs, NothingIsSilentlyIgnored) {
  EXPECT_TRUE(
      holds(complaint(list("<ps_hwpc_evnet name='a'/>")),
            "c.xml:2: <ps_hwpc_evnet> does not belong in <ps_hwpc_eventlist>; did you mean"));
  EXPECT_TRUE(holds(complaint(list("<ps_hwpc_event nmae='a'/>")), "did you mean 'name'"));
  EXPECT_TRUE(holds(complaint(list("<ps_hwpc_event name='a' threshold='1'/>")), "means nothing"));
  EXPECT_TRUE(
      holds(complaint(list("<ps_hwpc_event name='a'/><ps_hwpc_event name='A'/>")), "twice"));
  EXPECT_TRUE(holds(complaint(list("PAPI_TOT_CYC")), "stray text"));
  EXPECT_TRUE(holds(complaint(list("")), "lists no event"));
  EXPECT_TRUE(holds(complaint(list("<ps_hwpc_event name=“a”/>")), "straight quotes"));
}

TEST_F(Configs, EntitiesAreNeverExpanded) {
  EXPECT_TRUE(holds(complaint("<!DOCTYPE a [<!ENTITY e 'x'>]>" + list("")), "never expanded"));
}

TEST_F(Configs, IncludesAddEventsAndCyclesAreRefused) {
  directory_.write("base.xml", list("<ps_hwpc_include href='ipc'/>"));
  EXPECT_EQ(read(list("<ps_hwpc_include href='base.xml'/><ps_hwpc_event name='a'/>")).events.size(),
            3U);
  directory_.write("base.xml", list("<ps_hwpc_include href='c.xml'/>"));
  EXPECT_TRUE(holds(complaint(list("<ps_hwpc_include href='base.xml'/>")), "makes a cycle"));
}

TEST(Thresholds, MayBeWrittenInManyWays) {
  for (const char* text : {"100000", " 100_000 ", "1e5", "100k", "100K", "100,000", "0.1M"}) {
    EXPECT_EQ(parse_threshold(text), 100000U) << text;
  }
}

TEST(Thresholds, ThatAreUnclearAreRefused) {
  for (const char* text : {"100.000", "1,5", "0", "-5", "1e30", "ten", "", "1.5", "0x10"}) {
    EXPECT_THROW(parse_threshold(text), Error) << text;
  }
}

TEST(Weights, ComeFromPapisFormulas) {
  using Weights = std::vector<double>;
  EXPECT_EQ(papi_weights("DERIVED_ADD", "", 2), (Weights{1, 1}));
  EXPECT_EQ(papi_weights("DERIVED_SUB", "", 3), (Weights{1, -1, -1}));
  EXPECT_EQ(papi_weights("DERIVED_POSTFIX", "N0|N1|2|*|+|N2|4|*|+|", 3), (Weights{1, 2, 4}));
  EXPECT_EQ(papi_weights("DERIVED_POSTFIX", "N0|N1|*|", 2), std::nullopt);
  EXPECT_EQ(papi_weights("DERIVED_PS", "", 2), std::nullopt);
}

}  // namespace
}  // namespace pskit
