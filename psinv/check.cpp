#include "psinv/check.hpp"

#include <unistd.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>

#include "common/environment.hpp"
#include "common/escape.hpp"
#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "libpsreport/xml/report_reader.hpp"

namespace pskit::psinv {
namespace {

using Verdict = CheckResult::Verdict;

constexpr const char* kWorkloadsName = "check-workloads";
constexpr double kFewestSamples = 128;
// A thread's last period on each CPU is in no sample.
constexpr double kSamplingError = 0.05;
// A simulation is slow, and has no noise to rise above.
constexpr uint64_t kSimulatedIterations = 400000;
// A disturbed run gets a second, longer one. A wrong event is wrong in both.
constexpr uint64_t kSecondRunFactor = 3;

struct Path {
  EngineKind engine;
  Mode mode;
};

// The user's settings would change what is measured, and where it goes.
void forget_own_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("PS_HWPC")) names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

std::string output_of(std::vector<std::string> command) {
  // NOLINTNEXTLINE(cert-env33-c): each word is quoted
  FILE* pipe = ::popen(("exec " + shell_command(std::move(command)) + " 2>&1").c_str(), "r");
  if (pipe == nullptr) fail("cannot start psrun: {}", errno_text());
  std::string output;
  std::array<char, 4096> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), pipe))
    output.append(block.data(), size);
  if (::pclose(pipe) != 0) fail("the run failed: {}", trim(output.substr(0, output.find('<'))));
  return output;
}

uint64_t sampled_in_workload(const Profile& profile) {
  uint64_t samples = 0;
  for (SampleId sample = 0; sample < profile.samples.size(); ++sample) {
    const Location& place =
        profile.locations[profile.stacks[profile.samples[sample].stack].location];
    if (base_name(profile.modules[place.module].path) == kWorkloadsName)
      samples += profile.value(sample, 0);
  }
  return samples * profile.columns.front().period;
}

uint64_t threshold_for(double amount) {
  return std::bit_floor(static_cast<uint64_t>(std::max(amount / kFewestSamples, 1.0)));
}

class Checker {
 public:
  Checker() : workloads_(directory_of(installed_agent()) + "/" + kWorkloadsName) {
    const auto psrun = installed_tool("psrun");
    if (!psrun) fail("psrun is not beside psinv; reinstall pskit");
    psrun_ = *psrun;
  }

  const Machine& machine() { return machine_.machine(); }

  void check(const KnownAnswer& answer, const std::function<void(const CheckResult&)>& consume) {
    const std::vector<Path> paths = real_paths(answer);
    CheckResult unchecked{answer.event, answer.workload};
    if (paths.empty()) {
      const Plan plan = plan_for(answer, std::nullopt, Mode::kCount);
      const std::vector<Caveat> missing = plan.unavailable_events();
      unchecked.reason = missing.empty() ? plan.refusal.value_or("") : missing.front().reason;
    } else {
      unchecked.reason = answer.workload.obstacle;
    }
    if (!unchecked.reason.empty()) consume(unchecked);
    if (!answer.workload.obstacle.empty()) return;
    for (const Path& path : paths) consume(result_of(answer, path));
    const Path simulated{EngineKind::kSimulated, Mode::kProfile};
    if (paths.empty() && !plan_for(answer, simulated.engine, simulated.mode).refusal)
      consume(result_of(answer, simulated));
  }

 private:
  Plan plan_for(const KnownAnswer& answer, std::optional<EngineKind> engine, Mode mode) {
    const double amount = answer.expected * static_cast<double>(answer.workload.iterations);
    const auto threshold =
        mode == Mode::kProfile ? std::optional(threshold_for(amount)) : std::nullopt;
    return make_plan(config_from_events({answer.event}, threshold, "psinv"),
                     {.engine = engine, .fallback = Fallback::kNone}, {}, machine_);
  }

  std::vector<Path> real_paths(const KnownAnswer& answer) {
    std::vector<Path> paths;
    for (const EngineKind engine : {EngineKind::kPapi, EngineKind::kKernel, EngineKind::kTimer}) {
      for (const Mode mode : {Mode::kCount, Mode::kProfile}) {
        if (mode == Mode::kProfile && !answer.is_sampled) continue;
        if (!plan_for(answer, engine, mode).refusal) paths.push_back({engine, mode});
      }
    }
    return paths;
  }

  CheckResult result_of(const KnownAnswer& answer, const Path& path) const {
    CheckResult result = attempt(answer, path, answer.workload);
    if (result.verdict == Verdict::kRight || path.engine == EngineKind::kSimulated) return result;
    Workload longer = answer.workload;
    longer.iterations *= kSecondRunFactor;
    return attempt(answer, path, longer);
  }

  CheckResult attempt(const KnownAnswer& answer, const Path& path, Workload workload) const {
    const bool is_simulated = path.engine == EngineKind::kSimulated;
    const bool samples = path.mode == Mode::kProfile && !is_simulated;
    if (is_simulated) workload.iterations = std::min(workload.iterations, kSimulatedIterations);
    const auto in_all = [&](double each) {
      return static_cast<uint64_t>(std::llround(each * static_cast<double>(workload.iterations)));
    };
    CheckResult result{answer.event, workload, Verdict::kWrong};
    result.method = name_of(path.engine);
    if (!is_simulated) result.method += samples ? " samples" : " counts";
    result.expected = in_all(answer.expected);
    try {
      result.measured = measure(answer.event, path, workload, result.expected);
    } catch (const Error& error) {
      result.reason = error.what();
      return result;
    }
    const uint64_t least = in_all(answer.least * (samples ? 1 - kSamplingError : 1));
    const uint64_t most = in_all(answer.most * (samples ? 1 + kSamplingError : 1));
    if (result.measured >= least && result.measured <= most) {
      result.verdict = Verdict::kRight;
    } else {
      result.reason = fmt::format("not from {} to {}", with_commas(least), with_commas(most));
    }
    return result;
  }

  // A count is taken less that of no iterations, which is the cost of starting the program.
  uint64_t measure(const std::string& event, const Path& path, const Workload& workload,
                   uint64_t expected) const {
    const auto run = [&](const std::vector<std::string>& options, uint64_t iterations) {
      std::vector<std::string> command = {
          psrun_, "-q", "--fallback=none", "--engine", std::string(name_of(path.engine)), "-e",
          event,  "-o", "/proc/self/fd/1"};
      append(command, options);
      append(command, {workloads_, workload.name, std::to_string(iterations),
                       std::to_string(workload.bytes)});
      return reports_in(output_of(command), "psrun's report").at(0);
    };
    if (path.mode == Mode::kProfile) {
      const uint64_t threshold = threshold_for(static_cast<double>(expected));
      const Report report = run({"-t", std::to_string(threshold)}, workload.iterations);
      return sampled_in_workload(std::get<Profile>(report.data));
    }
    const auto count = [&](uint64_t iterations) {
      const Report report = run({}, iterations);
      const std::vector<EventCount>& events = std::get<Counts>(report.data).events;
      if (events.empty()) fail("it was not counted");
      return events.front().count.value;
    };
    const uint64_t whole = count(workload.iterations);
    return whole - std::min(whole, count(0));
  }

  ThisMachine machine_;
  std::string workloads_;
  std::string psrun_;
};

}  // namespace

void check_events(const std::function<void(const CheckResult&)>& consume) {
  forget_own_variables();
  Checker checker;
  for (const KnownAnswer& answer : known_answers(checker.machine())) checker.check(answer, consume);
}

}  // namespace pskit::psinv
