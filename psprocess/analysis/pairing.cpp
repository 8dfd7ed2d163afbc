#include "psprocess/analysis/pairing.hpp"

#include <set>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"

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
      {"numbers of ranks",
       [](const Run&, const Report& report) {
         return std::to_string(report.execution.ranks.value_or(1));
       }},
      {"arguments", [](const Run& run, const Report&) { return "(" + run.arguments + ")"; }}};
  for (const auto& [what, describe] : aspects) {
    const std::string before = descriptions(pairing.before, describe);
    const std::string after = descriptions(pairing.after, describe);
    if (before != after)
      add_once(notes, fmt::format("WARNING: the {} differ: {} before, and {} after.", what, before,
                                  after));
  }
  for (const Runs* runs : {&pairing.before, &pairing.after}) {
    for (const Run* run : *runs) {
      for (const Report& report : run->totals) {
        if (const auto flaw = flaw_of(report)) {
          add_once(notes,
                   fmt::format("WARNING: a {}run of {} {}",
                               runs == &pairing.before ? "baseline " : "", run->program, *flaw));
        }
      }
    }
  }
}

}  // namespace

std::vector<Pairing> pair_programs(const std::vector<Run>& before, const std::vector<Run>& after,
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
  for (const Pairing& pairing : pairings) warn_of_differences(pairing, notes);
  return pairings;
}

}  // namespace pskit::psprocess
