#include "psprocess/analysis/pairing.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <set>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/gaps.hpp"

namespace pskit::psprocess {
namespace {

using Groups = std::map<std::string, Runs>;

Groups grouped(const Runs& runs, std::string Run::*key) {
  Groups groups;
  for (const Run* run : runs) groups[run->*key].push_back(run);
  return groups;
}

Groups by_program(const std::vector<Run>& runs) {
  Groups groups;
  for (const Run& run : runs) groups[run.program].push_back(&run);
  return groups;
}

std::vector<std::string> keys_of(const Groups& groups) {
  std::vector<std::string> keys;
  for (const auto& [key, runs] : groups) keys.push_back(key);
  return keys;
}

using Describe = std::string (*)(const Run&, const Report&);

std::string descriptions(const Runs& runs, Describe describe) {
  std::set<std::string> distinct;
  for (const Run* run : runs) {
    for (const Report& report : run->totals) distinct.insert(describe(*run, report));
  }
  return abridged_list(as_list(distinct));
}

void warn_of_differences(const Pairing& pairing, std::vector<std::string>& notes) {
  const std::vector<std::pair<const char*, Describe>> aspects = {
      {"machines",
       [](const Run&, const Report& report) {
         const Machine& machine = report.execution.machine;
         return fmt::format("{} x {} ({})", machine.cpu_count, machine.brand, machine.cpuid);
       }},
      {"configs",
       [](const Run&, const Report& report) {
         const Profile* profile = report.profile();
         return fmt::format(
             "{} {}{} in the {} domain", report.method.config.empty() ? "-e" : report.method.config,
             report.method.config_hash,
             profile != nullptr ? fmt::format(" every {}", profile->columns[0].period) : "",
             report.method.domain);
       }},
      {"engines",
       [](const Run&, const Report& report) { return std::string(name_of(report.method.engine)); }},
      {"simulated models",
       [](const Run&, const Report& report) { return simulated_model(report); }},
      {"simulated caches",
       [](const Run&, const Report& report) { return simulated_caches(report); }},
      {"numbers of ranks",
       [](const Run&, const Report& report) {
         return std::to_string(report.execution.ranks.value_or(1));
       }},
      {"parts of the runs",
       [](const Run&, const Report& report) {
         return std::string(report.execution.part ? "a part" : "the whole");
       }},
      {"arguments", [](const Run& run, const Report&) { return "(" + run.arguments + ")"; }}};
  for (const auto& [what, describe] : aspects) {
    const std::string before = descriptions(pairing.before, describe);
    const std::string after = descriptions(pairing.after, describe);
    if (before != after &&
        (!std::string_view(what).starts_with("simulated") || (!before.empty() && !after.empty())))
      add_once(notes, fmt::format("WARNING: the {} differ: {} before, and {} after.", what, before,
                                  after));
  }
  for (const Runs* runs : {&pairing.before, &pairing.after}) {
    std::set<std::set<std::string>> builds;
    for (const Run* run : *runs) {
      if (!run->builds.empty()) builds.insert(run->builds);
    }
    if (builds.size() < 2) continue;
    add_once(notes, fmt::format("WARNING: the {} runs of {} are of {} builds; keep each build's "
                                "reports in a folder of their own.",
                                runs == &pairing.before ? "baseline" : "new", pairing.program,
                                builds.size()));
  }
}

// In nanoseconds. Early releases, and PerfSuite, give only a date, in an unknown time zone.
std::optional<int64_t> start_of(const Run& run) {
  if (run.totals.empty() || run.totals.front().method.is_simulated()) return std::nullopt;
  const Execution& execution = run.totals.front().execution;
  if (execution.started) return execution.started;
  std::tm date{};
  date.tm_isdst = -1;
  if (::strptime(execution.date.c_str(), "%a %b %d %T %Y", &date) == nullptr) return std::nullopt;
  return std::clamp<int64_t>(std::mktime(&date), 0, INT64_MAX / 1000000000) * 1000000000;
}

// The test takes runs to be independent, but a machine's speed drifts.
void warn_unless_interleaved(const Pairing& pairing, std::vector<std::string>& notes) {
  std::array<std::set<int64_t>, 2> starts;
  for (size_t side = 0; side < starts.size(); ++side) {
    for (const Run* run : side == 0 ? pairing.before : pairing.after) {
      if (const auto start = start_of(*run)) starts[side].insert(*start);
    }
    if (starts[side].empty()) return;
  }
  const bool are_apart =
      *starts[0].rbegin() < *starts[1].begin() || *starts[1].rbegin() < *starts[0].begin();
  if (!are_apart || pairing.before.size() + pairing.after.size() == 2) return;
  add_once(notes,
           "WARNING: the two sides' runs did not interleave, so any drift of the machine's speed "
           "shows as a change of times. `psrun --against` runs them by turns.");
}

}  // namespace

std::vector<Pairing> pair_programs(const std::vector<Run>& before, const std::vector<Run>& after,
                                   std::optional<int> declared_status,
                                   std::vector<std::string>& notes) {
  Groups old_programs = by_program(before);
  const Groups new_programs = by_program(after);
  const std::vector<std::string> old_names = keys_of(old_programs);
  // Two builds of one program often have two names.
  if (old_programs.size() == 1 && new_programs.size() == 1)
    old_programs = {{new_programs.begin()->first, old_programs.begin()->second}};

  std::vector<Pairing> pairings;
  for (const auto& [name, runs] : new_programs) {
    auto old = old_programs.extract(name);
    if (!old) {
      notes.push_back(fmt::format("WARNING: {} is not in the baseline, and is left out.", name));
      continue;
    }
    const Groups old_inputs = grouped(old.mapped(), &Run::arguments);
    const Groups new_inputs = grouped(runs, &Run::arguments);
    if (new_inputs.size() == 1 || keys_of(old_inputs) != keys_of(new_inputs)) {
      pairings.push_back({name, old.mapped(), runs});
      continue;
    }
    for (const auto& [arguments, own] : new_inputs) {
      pairings.push_back({std::string(trim(fmt::format("{} {}", name, arguments))),
                          old_inputs.at(arguments), own});
    }
  }
  if (pairings.empty()) {
    fail("the baseline has {}, and the new runs have {}; there is no program to compare",
         abridged_list(old_names), abridged_list(keys_of(new_programs)));
  }
  for (const std::string& name : keys_of(old_programs))
    notes.push_back(fmt::format("WARNING: {} is only in the baseline, and is left out.", name));
  for (Pairing& pairing : pairings) {
    pairing.normal_status = normal_exit_status(pairing.before, pairing.after, declared_status);
    warn_of_differences(pairing, notes);
    warn_unless_interleaved(pairing, notes);
  }
  return pairings;
}

}  // namespace pskit::psprocess
