#include "libpsreport/model/caveats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

constexpr size_t kListedNames = 12;
// Each thread ends part of the way through a period on each CPU, so some remainder is normal.
constexpr double kNormalRemainder = 0.05;
constexpr double kNormalRemainderInSamples = 4;

// Collects event names under the sentence that they share, in order of first appearance.
class NamesBySentence {
 public:
  void add(const std::string& sentence, const std::string& name) {
    auto group = std::ranges::find(groups_, sentence, &Group::sentence);
    if (group == groups_.end()) group = groups_.insert(groups_.end(), {sentence, {}});
    group->names.push_back(name);
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> result;
    for (const Group& group : groups_) {
      result.push_back(fmt::format("{}: {}", abridged_list(group.names), group.sentence));
    }
    return result;
  }

 private:
  struct Group {
    std::string sentence;
    std::vector<std::string> names;
  };
  std::vector<Group> groups_;
};

double seconds_per_unit(const Event& event) {
  return event.unit == "ns" ? 1e-9 : event.unit == "us" ? 1e-6 : 0;
}

void add_unsampled_remainder(const Report& report, const Profile& profile,
                             std::vector<std::string>& lines) {
  if (!profile.total || profile.total->is_estimate() || profile.threshold == 0) return;
  const auto threshold = static_cast<double>(profile.threshold);
  const auto total = static_cast<double>(profile.total->value);
  const auto is_notable = [&](double amount) {
    return amount > kNormalRemainder * total && amount > kNormalRemainderInSamples * threshold;
  };
  double missing = total - static_cast<double>(profile.total_samples() + profile.lost) * threshold;
  const double unit = seconds_per_unit(profile.event);
  const auto& cpu = report.execution.cpu_seconds;
  if (unit > 0 && cpu && report.method.domain != "all" && report.method.engine == "kernel") {
    const bool samples_user = report.method.domain == "user";
    const double other_domain = std::min(missing, (samples_user ? cpu->system : cpu->user) / unit);
    if (is_notable(other_domain)) {
      lines.push_back(fmt::format(
          "{:.3f} s of {} time ({:.0f}% of the CPU time) was not sampled; domain=\"all\" samples "
          "it.",
          other_domain * unit, samples_user ? "system" : "user", 100 * other_domain / total));
    }
    missing -= std::max(other_domain, 0.0);
  }
  if (!is_notable(missing) || profile.throttled > 0 || report.execution.incomplete) return;
  std::string line = fmt::format(
      "{:.0f}% of {} ({}) is in no sample. Each thread's last, unfinished period escapes sampling, "
      "so short threads and processes are under-counted",
      100 * missing / total, profile.event.name,
      amount_of(profile.event, static_cast<uint64_t>(missing)));
  const uint64_t lower =
      std::max(profile.threshold / 10, lowest_useful_threshold(profile.event, report.method));
  if (lower < profile.threshold)
    line += fmt::format("; a lower threshold, such as -t {}, sees more of them", lower);
  if (report.method.engine == "timer") {
    line +=
        ". Timers also miss threads shorter than the kernel's tick, and programs that are static, "
        "setuid or started without LD_PRELOAD";
  }
  lines.push_back(line + ".");
}

void add_truncated_stacks(const Profile& profile, std::vector<std::string>& lines) {
  uint64_t truncated = 0;
  const auto add = [&](const std::vector<Stack>& stacks) {
    for (const Stack& stack : stacks) truncated += stack.is_truncated ? stack.samples : 0;
  };
  add(profile.stacks.stacks);
  if (profile.source) add(profile.source->stacks.stacks);
  if (truncated == 0) return;
  lines.push_back(
      fmt::format("TRUNCATED: the outermost callers of {} in {} are missing: the stack was deeper "
                  "than what is copied, or passed through code with no {}.",
                  counted(truncated, "sample"), with_commas(profile.total_samples()),
                  profile.callgraph == "fp" ? "frame pointer" : "unwind table"));
}

void add_sampling_losses(const Profile& profile, std::vector<std::string>& lines) {
  if (profile.lost > 0) {
    lines.push_back(fmt::format("LOST: {} of {} did not fit the buffer; raise the threshold.",
                                counted(profile.lost, "sample"), profile.event.name));
  }
  if (profile.throttled > 0) {
    lines.push_back(
        fmt::format("THROTTLED: the kernel paused the sampling of {} {}, so hot code is "
                    "under-counted; raise the threshold.",
                    profile.event.name, counted(profile.throttled, "time")));
  }
  if (profile.total && profile.total->is_estimate()) {
    lines.push_back(
        fmt::format("MULTIPLEXED: {} had a counter, and was sampled, for {:.1f}% of the time.",
                    profile.event.name, 100 * profile.total->measured_fraction));
  }
}

}  // namespace

std::string abridged_list(const std::vector<std::string>& names) {
  if (names.size() <= kListedNames) return join(names, ", ");
  return fmt::format("{} and {} more", join({names.begin(), names.begin() + kListedNames}, ", "),
                     names.size() - kListedNames);
}

std::vector<std::string> describe_unavailable(const std::vector<Unavailable>& unavailable) {
  NamesBySentence groups;
  for (const Unavailable& missing : unavailable)
    groups.add("unavailable: " + missing.reason, missing.event);
  return groups.lines();
}

std::vector<std::string> method_caveats(const Method& method) {
  std::vector<std::string> lines;
  if (method.is_simulated()) {
    lines.emplace_back(
        "SIMULATED: the numbers come from Valgrind's model of this CPU, not from its counters, and "
        "give no times or rates.");
  }
  NamesBySentence groups;
  for (const Substitution& substitution : method.substitutions) {
    groups.add(fmt::format("replaced by {}: {}", substitution.used, substitution.reason),
               substitution.requested);
  }
  for (const auto& part :
       {groups.lines(), describe_unavailable(method.unavailable), method.notes}) {
    lines.insert(lines.end(), part.begin(), part.end());
  }
  return lines;
}

std::vector<std::string> outcome_caveats(const Report& report) {
  std::vector<std::string> lines;
  const Execution& execution = report.execution;
  if (execution.signal) {
    lines.push_back(fmt::format(
        "The program was killed by signal {} ({}); the report covers the run until then.",
        *execution.signal, ::strsignal(*execution.signal)));
  }
  if (execution.incomplete) lines.push_back("INCOMPLETE: " + *execution.incomplete);
  if (const auto* profile = std::get_if<Profile>(&report.data)) {
    add_sampling_losses(*profile, lines);
    add_truncated_stacks(*profile, lines);
    add_unsampled_remainder(report, *profile, lines);
  } else if (std::get<Counts>(report.data).multiplexed) {
    lines.emplace_back(
        "MULTIPLEXED: the events took turns on the counters, so counts are estimates, scaled up "
        "from part of the run.");
  }
  return lines;
}

std::vector<std::string> caveats_of(const Report& report) {
  std::vector<std::string> lines = method_caveats(report.method);
  append(lines, outcome_caveats(report));
  return lines;
}

std::optional<std::string> flaw_of(const Report& report) {
  const Execution& execution = report.execution;
  if (execution.signal) return fmt::format("was killed by signal {}.", *execution.signal);
  if (execution.incomplete) return "is incomplete: " + *execution.incomplete;
  const auto* profile = std::get_if<Profile>(&report.data);
  if (profile != nullptr && (profile->lost > 0 || profile->throttled > 0))
    return "lost samples; raise the threshold.";
  return std::nullopt;
}

uint64_t lowest_useful_threshold(const Event& event, const Method& method) {
  const double unit = seconds_per_unit(event);
  if (unit > 0)
    return static_cast<uint64_t>(std::llround((method.engine == "timer" ? 1e-3 : 1e-4) / unit));
  return event.type == "preset" ? 1000 : 1;
}

std::string amount_of(const Event& event, uint64_t amount) {
  return event.unit.empty() ? counted(amount, "event") : with_commas(amount) + " " + event.unit;
}

}  // namespace pskit
