// Seeded reports, for property tests.
#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

#include "libpsreport/model/report.hpp"
#include "libpsreport/model/stack_sums.hpp"

namespace pskit {

class RandomReports {
 public:
  explicit RandomReports(uint64_t seed) : random_(seed) {}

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
      counts.events.push_back({event(name), {below(1ULL << 50U), fraction}, ""});
      counts.multiplexed = counts.multiplexed || fraction < 1;
    }
    const Region outer{
        {awkward_text()}, below(9), below(99), 0, {{"PAPI_TOT_CYC", {below(99), 0.5}, 1}}};
    const Region inner{{outer.path[0], "a/b"}, 1, std::nullopt, std::nullopt, {}};
    report.regions = {{report.execution.pid, 1, {outer, inner}}};
    return report;
  }

  Report raw_profile() {
    Report report = profile();
    for (uint64_t index = below(3); index < 3; ++index) {
      Module& module = std::get<Profile>(report.data).modules.emplace_back();
      module.path = fmt::format("/lib/{}\xff <", index);
      module.build_id = "0a1b";
      for (uint64_t pc = below(9); pc < 40; pc += 1 + below(9)) {
        module.samples.push_back({pc, 1 + below(100)});
      }
    }
    Profile& code = std::get<Profile>(report.data);
    code.modules.emplace_back().path = "/only/callers";
    code.stacks = stacks<CodeAddress>([&] {
      return CodeAddress{static_cast<uint32_t>(below(code.modules.size())), below(4)};
    });
    report.calls.modules = {code.modules.back()};
    report.calls.stacks = stacks<CodeAddress>([&] { return CodeAddress{0, below(4)}; });
    return report;
  }

  Report processed_profile() {
    Report report = profile();
    SourceMap& map = std::get<Profile>(report.data).source.emplace();
    map.line_reader = "libbfd";
    for (uint64_t place = below(5); place < 81; place += 1 + below(5)) {
      map.lines.push_back({fmt::format("m{}", place / 27), fmt::format("f{}.c", place / 9 % 3),
                           fmt::format("g<{}>", place / 3 % 3), place % 3, 1 + below(100)});
    }
    map.stacks = stacks<SourceLine>([&] {
      return SourceLine{"m0", "f0.c", fmt::format("g<{}>", below(3)), below(2)};
    });
    return report;
  }

 private:
  static Event event(const char* name) { return {name, "preset", false, "an event", "", ""}; }

  template <typename Frame, typename Make>
  StackTable<Frame> stacks(const Make& make_frame) {
    StackSums<Frame> sums;
    for (int i = 0; i < 20; ++i) {
      Stack stack{below(2) == 0 ? "" : "a/b", below(5) == 0, {}, 1 + below(9)};
      for (uint64_t left = 1 + below(4); left > 0; --left)
        stack.frames.push_back(sums.intern(make_frame()));
      sums.add(stack);
    }
    return sums.table();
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
    report.method = {"PAPI",         "7.0",   "kernel", "user", "c.xml", {{"a", "b", "why"}},
                     {{"c", "why"}}, {"note"}};
    report.annotation = awkward_text();
    return report;
  }

  Report profile() {
    Report report = common();
    Profile& profile = report.data.emplace<Profile>();
    profile.event = event("PAPI_L2_TCM");
    profile.threshold = 1000;
    profile.lost = below(3);
    profile.throttled = below(3);
    profile.total = Count{below(1000000)};
    return report;
  }

  std::mt19937_64 random_;
  int64_t reports_ = 0;
};

}  // namespace pskit
