// Seeded reports, for property tests.
#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/report_writer.hpp"

namespace pskit {

// Equal for reports that hold the same, however their ids came to be numbered.
inline std::string canonical(const std::vector<Report>& reports) {
  for (const Report& report : reports) validate(report);
  return reports_to_xml(reports, {});
}

class RandomReports {
 public:
  explicit RandomReports(uint64_t seed, bool has_times = false)
      : random_(seed), has_times_(has_times) {}

  uint64_t below(uint64_t limit) { return random_() % limit; }

  // With markup, control characters, edge spaces and bytes that are not UTF-8.
  std::string awkward_text() {
    constexpr std::string_view kBytes = "ab <>&\"'\\\n\t\x01\x1b\xc3\xa9\xff]";
    std::string text = "t";
    for (uint64_t left = below(8); left > 0; --left) text += kBytes[below(kBytes.size())];
    return text;
  }

  Report counts() {
    Report report = common();
    Counts& counts = report.data.emplace<Counts>();
    for (const char* name : {"PAPI_TOT_CYC", "PAPI_TOT_INS"}) {
      const double fraction = below(2) == 0 ? 1 : 0.25;
      counts.events.push_back({event(name), {below(1ULL << 50U), fraction}});
      counts.multiplexed = counts.multiplexed || fraction < 1;
    }
    const Region outer{
        {awkward_text()}, below(9), below(99), 0, {{"PAPI_TOT_CYC", {below(99), 0.5}, 1}}};
    const Region inner{{outer.path[0], "a/b"}, 1, std::nullopt, std::nullopt, {}};
    report.regions = {{report.execution.pid, 1, {outer, inner}}};
    return report;
  }

  // With threads, regions, exact calls and, if asked, call stacks.
  Report raw_profile(Callgraph callgraph = Callgraph::kDwarf, size_t columns = 1) {
    Report report = profile(callgraph, columns);
    for (Profile* code : {report.profile(), &report.calls}) {
      add_samples(*code, [&] {
        const Module module{.path = fmt::format("/lib/{}\xff <", below(3)), .build_id = "0a1b"};
        return code->location_at(code->add_module(module), below(12));
      });
    }
    return report;
  }

  Report processed_profile(Callgraph callgraph = Callgraph::kDwarf, size_t columns = 1) {
    Report report = profile(callgraph, columns);
    Profile& code = *report.profile();
    code.naming = {"libbfd"};
    add_samples(code, [&] {
      const Line line{code.texts.intern(fmt::format("g<{}>", below(3))),
                      code.texts.intern(fmt::format("f{}.c", below(3))), below(3)};
      return code.locations.intern(
          {code.add_module({fmt::format("m{}", below(3))}), code.lines.intern(line)});
    });
    return report;
  }

 private:
  static Event event(const std::string& name) { return {name, "preset", false, "an event"}; }

  template <typename Make>
  void add_samples(Profile& profile, const Make& make_location) {
    const bool has_callers = profile.callgraph != Callgraph::kNone;
    for (int i = 0; i < 60; ++i) {
      StackId stack = 0;
      if (has_callers && below(5) == 0) stack = profile.push(0, profile.marker(kTruncatedName));
      for (uint64_t left = has_callers ? 1 + below(4) : 1; left > 0; --left) {
        stack = profile.push(stack, make_location());
      }
      Labels labels{profile.threads.empty() ? 0 : 1 + below(profile.threads.size()),
                    profile.texts.intern(std::string(below(2) == 0 ? "" : "a/b"))};
      if (profile.timeline) add_time_and_state(profile, labels);
      profile.add({stack, profile.labels.intern(labels)}, below(profile.columns.size()),
                  1 + below(1000));
    }
  }

  void add_time_and_state(Profile& profile, Labels& labels) {
    labels.slice = static_cast<SliceNumber>(1 + below(profile.timeline.value().slices()));
    labels.state = static_cast<ThreadState>(below(kStateNames.size()));
    if (labels.state != ThreadState::kBlocked) return;
    labels.cause = static_cast<WaitCause>(1 + below(kCauseNames.size() - 1));
    labels.target = profile.texts.intern(awkward_text());
  }

  Report common() {
    Report report;
    Execution& run = report.execution;
    run.hostname = fmt::format("node{}", below(3));
    run.pid = ++reports_;
    run.command = awkward_text();
    run.executable = awkward_text();
    run.run = fmt::format("run{}", below(2));
    run.wall_seconds = static_cast<double>(below(1000)) / 8;
    run.cpu_seconds = {static_cast<double>(below(1000)) / 8, 0.125};
    run.exit_status = static_cast<int>(below(2));
    if (below(4) == 0) run.incomplete = awkward_text();
    report.method = {"PAPI", "7.0", EngineKind::kKernel, "user", "c.xml"};
    report.method.given_threshold = 1000;
    report.caveats = {substituted("a", "b", "why"), unavailable("c", "why"), note("note")};
    report.caveats.add_amount(CaveatKind::kMissedCalls, "", below(3));
    report.annotation = awkward_text();
    return report;
  }

  Report profile(Callgraph callgraph, size_t count) {
    Report report = common();
    std::vector<Column> columns;
    for (size_t i = 0; i < count; ++i) {
      const std::string name = i == 0 ? "PAPI_L2_TCM" : fmt::format("event{}", i);
      columns.push_back({event(name), 1000, Origin::kMeasured, Count{below(1000000)}});
      report.caveats.add_amount(CaveatKind::kLost, name, below(3));
      report.caveats.add_amount(CaveatKind::kThrottled, name, below(3));
    }
    Profile& profile = report.data.emplace<Profile>(columns);
    profile.callgraph = callgraph;
    if (has_times_) profile.timeline = {{0, 1 + below(kMostSlices * kShortestSliceNs)}};
    profile.processes = {{1, {report.execution.pid, awkward_text()}}, {2, {99999, "child"}}};
    profile.threads = {{1, {1, 0, awkward_text()}}, {2, {1, 1, "worker"}}, {3, {2, 0, "child"}}};
    return report;
  }

  std::mt19937_64 random_;
  bool has_times_;
  int64_t reports_ = 0;
};

}  // namespace pskit
