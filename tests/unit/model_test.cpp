#include <map>
#include <random>

#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/model/coarsening.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "tests/unit/random_reports.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

TEST(Interner, NumbersDistinctItemsAsTheyCome) {
  Interner<std::string> texts;
  for (int pass = 0; pass < 2; ++pass) {
    for (uint32_t i = 0; i < 20000; ++i) ASSERT_EQ(texts.intern(std::to_string(i)), i);
  }
  EXPECT_EQ(texts.size(), 20000U);
  EXPECT_EQ(texts[123], "123");
}

TEST(Interner, FindsWhatWasAppended) {
  Interner<std::string> texts;
  for (uint32_t i = 0; i < 3000; ++i) {
    if (i == 1000) texts.reserve(1500);
    const std::string text = std::to_string(i);
    ASSERT_EQ(i % 100 < 90 ? texts.append(text) : texts.intern(text), i);
  }
  for (uint32_t i = 0; i < 3000; ++i) ASSERT_EQ(texts.intern(std::to_string(i)), i);
}

TEST(Validation, NamesTheInvariantThatIsBroken) {
  const auto error_after = [](const auto& damage) {
    Report report = RandomReports(1).raw_profile();
    damage(*report.profile(), report);
    return error_of([&] { validate(report); });
  };
  EXPECT_EQ(error_after([](Profile&, Report&) {}), "(no error)");
  EXPECT_TRUE(holds(error_after([](Profile& p, Report&) { p.values.pop_back(); }), "each column"));
  EXPECT_TRUE(
      holds(error_after([](Profile& p, Report&) { p.threads.clear(); }), "sample's thread"));
  EXPECT_TRUE(holds(error_after([](Profile& p, Report&) { p.processes.clear(); }), "process"));
  EXPECT_TRUE(holds(error_after([](Profile& p, Report&) { p.naming.emplace(); }), "needs a line"));
  EXPECT_TRUE(holds(error_after([](Profile& p, Report&) { p.add({}, 0, 1); }), "needs a stack"));
  EXPECT_TRUE(
      holds(error_after([](Profile& p, Report&) { p.stacks.amend(1).caller = 2; }), "after"));
  EXPECT_TRUE(holds(error_after([](Profile& p, Report&) { p.values[0] = UINT64_MAX; }), "2^64"));
  EXPECT_TRUE(holds(error_after([](Profile&, Report& report) {
                      report.regions = {{1, 0, {{{"a", "b"}, 1, {}, {}, {}}}}};
                    }),
                    "follow its parent"));
}

TEST(Caveats, KeepTheirNamesAndShareASentence) {
  for (int i = 0; i <= static_cast<int>(CaveatKind::kUnnamed); ++i) {
    EXPECT_EQ(caveat_kind_named(name_of(static_cast<CaveatKind>(i))), static_cast<CaveatKind>(i));
  }
  EXPECT_EQ(sentences_for(
                {note("n"), unavailable("a", "x"), unavailable("b", "y"), unavailable("c", "x")}),
            (Strings{"a, c: unavailable: x", "b: unavailable: y", "n"}));
}

TEST(Profiles, GiveInlinedCallsFramesOfTheirOwnWhenTheyLoseTheirAddresses) {
  Profile profile = empty_call_counts();
  const TextId file = profile.texts.intern(std::string("a.c"));
  const LineId outer = profile.lines.intern({profile.texts.intern(std::string("host")), file, 7});
  const LineId inner =
      profile.lines.intern({profile.texts.intern(std::string("guest")), file, 2, outer});
  for (const uint64_t address : {16U, 20U}) {
    profile.add(
        {profile.push(0, profile.locations.intern({profile.add_module({"/a"}), inner, address}))},
        0, 5);
  }
  const Profile by_lines = without_addresses(profile);
  ASSERT_EQ(by_lines.values, std::vector<uint64_t>{10});
  std::vector<uint64_t> lines;
  for (const LocationId frame : by_lines.frames_of(by_lines.samples[0].stack)) {
    lines.push_back(by_lines.lines[by_lines.locations[frame].line].number);
  }
  EXPECT_EQ(lines, (std::vector<uint64_t>{7, 2}));
}

// Records samples as psrun does, and keeps the right totals beside them.
class Recording {
 public:
  explicit Recording(ProfileLimits limits) : coarsener_(limits) {
    profile().callgraph = Callgraph::kDwarf;
  }

  Profile& profile() { return *report.profile(); }

  void add(const std::vector<uint64_t>& addresses, TaskKey process, int64_t number) {
    const TaskKey thread = process * 10000 + static_cast<TaskKey>(number);
    profile().processes[process] = {static_cast<int64_t>(process), "cc1plus"};
    profile().threads[thread] = {process, number, "worker"};
    const ModuleId module = profile().add_module({"/app"});
    StackId stack = 0;
    for (const uint64_t address : addresses) {
      stack = profile().push(stack, profile().location_at(module, address));
    }
    profile().add({stack, profile().labels.intern({thread})}, 0, 1);
    ++by_address_[addresses.back()];
    coarsener_.keep_within_limits(profile());
  }

  // Of the samples whose stacks start with these addresses.
  uint64_t samples_under(const std::vector<uint64_t>& callers) {
    uint64_t sum = 0;
    for (SampleId id = 0; id < profile().samples.size(); ++id) {
      std::vector<uint64_t> addresses;
      for (const LocationId frame : profile().frames_of(profile().samples[id].stack)) {
        addresses.push_back(profile().locations[frame].address);
      }
      addresses.resize(std::min(addresses.size(), callers.size()));
      if (addresses == callers) sum += profile().value(id, 0);
    }
    return sum;
  }

  // Also once it is written and read again.
  void expect_exact_by_address() {
    report = reports_in(canonical({report}), "r.xml").at(0);
    std::map<uint64_t, uint64_t> sums;
    for (SampleId id = 0; id < profile().samples.size(); ++id) {
      const LocationId leaf = profile().stacks[profile().samples[id].stack].location;
      sums[profile().locations[leaf].address] += profile().value(id, 0);
    }
    EXPECT_EQ(sums, by_address_);
  }

  Report report{{}, {}, {}, "", Profile({{{"event", "native"}, 1}})};

 private:
  Coarsener coarsener_;
  std::map<uint64_t, uint64_t> by_address_;
};

TEST(Coarsening, KeepsHotStacksWholeAndEveryAddressExact) {
  std::mt19937_64 random(1);
  Recording recording({.stacks = 2000});
  for (int i = 0; i < 3000; ++i) {
    std::vector<uint64_t> ever_new = {1, 2};
    while (ever_new.size() < 20) ever_new.push_back(100 + random() % 50);
    recording.add(ever_new, 1, 0);
    recording.add({1, 3, 4, 5, 6}, 1, 0);
    ASSERT_LE(recording.profile().stacks.size(), 2000U);
  }
  recording.expect_exact_by_address();
  EXPECT_EQ(recording.samples_under({1, 2}), 3000U);
  EXPECT_EQ(recording.samples_under({1, 3, 4, 5, 6}), 3000U);
  const uint64_t coarsened = caveats_of(recording.report).amount_of(CaveatKind::kCoarsenedStacks);
  EXPECT_TRUE(coarsened > 2800 && coarsened <= 3000) << coarsened;
  EXPECT_TRUE(
      holds(notes_on(recording.report).at(0), "COARSENED: there were too many distinct stacks"));
}

TEST(Coarsening, BoundsTheFramesOfDeepStacksThatShareTheirCallers) {
  Recording recording({.frames = 20000});
  std::vector<uint64_t> deep(200, 1);
  for (deep.back() = 2; deep.back() < 500; ++deep.back()) recording.add(deep, 1, 0);
  size_t frames = 0;
  for (const Sample& sample : recording.profile().samples) {
    frames += recording.profile().stacks[sample.stack].depth;
  }
  EXPECT_LE(frames, 20000U);
  recording.expect_exact_by_address();
}

TEST(Coarsening, FoldsTheLightestThreadsAndProcesses) {
  Recording recording({.label_bytes = 10000});
  for (TaskKey i = 1; i <= 1000; ++i) {
    recording.add({1}, 1, 0);
    recording.add({2}, 1, static_cast<int64_t>(i));
    recording.add({3}, 1 + i, 0);
  }
  EXPECT_LT(recording.profile().threads.size(), 100U);
  recording.expect_exact_by_address();
  const Profile& profile = recording.profile();
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const Thread& thread = profile.threads.at(profile.labels[profile.samples[id].labels].thread);
    const uint64_t address =
        profile.locations[profile.stacks[profile.samples[id].stack].location].address;
    // The busy thread stays itself, and its light siblings stay in its process.
    EXPECT_TRUE(address != 1 || (thread.number == 0 && profile.value(id, 0) == 1000));
    EXPECT_EQ(profile.processes.at(thread.process).pid == 1, address != 3);
  }
  EXPECT_GT(caveats_of(recording.report).amount_of(CaveatKind::kCoarsenedThreads), 1900U);
}

TEST(Coarsening, LeavesAloneWhatItCannotDrop) {
  Recording recording({.stacks = 100, .samples = 100});
  recording.profile().callgraph = Callgraph::kNone;
  for (uint64_t address = 1; address <= 5000; ++address) recording.add({address}, 1, 0);
  recording.expect_exact_by_address();
  EXPECT_EQ(notes_on(recording.report), Strings{});
}

}  // namespace
}  // namespace pskit
