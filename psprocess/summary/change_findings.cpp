#include <algorithm>
#include <cmath>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/summary/findings.hpp"

namespace pskit::psprocess {
namespace {

// Of the whole run's events: one that changed before one that did not, and time before the rest.
const Change* main_change(const ProgramComparison& program, const Clocks& clocks) {
  const Change* best = nullptr;
  const auto weight = [&](const Change& change) {
    return std::tuple(change.is_significant(), clocks.contains(change.quantity.name),
                      contains(change.quantity.name, "-demand-"), change.before + change.after);
  };
  for (const Change& change : program.changes) {
    if (change.quantity.scope != Quantity::Scope::kRun || change.quantity.is_metric) continue;
    if (best == nullptr || weight(change) > weight(*best)) best = &change;
  }
  return best;
}

const Change* largest_in(Quantity::Scope scope, const ProgramComparison& program,
                         const Change& whole) {
  // They are in order of size.
  const auto found = std::ranges::find_if(program.changes, [&](const Change& change) {
    return change.quantity.scope == scope && change.quantity.name == whole.quantity.name &&
           change.is_significant() && (!whole.is_significant() || change.verdict == whole.verdict);
  });
  return found != program.changes.end() ? &*found : nullptr;
}

std::string event_phrase(const std::string& name, const Analysis& analysis) {
  for (const Part& part : analysis.parts) {
    const char* origin = part.report().method.is_simulated() ? "simulated " : "";
    if (part.profile() != nullptr) {
      if (part.column().event.name == name)
        return origin + plain_name_of(part.column().event, analysis.metrics.events());
      continue;
    }
    for (const EventCount& entry : part.report().counts()->events) {
      if (entry.event.name == name)
        return origin + plain_name_of(entry.event, analysis.metrics.events());
    }
  }
  return name;
}

std::vector<Sentence> program_findings(const ProgramComparison& program, const Wording& wording) {
  const Clocks clocks = wording.analysis.clocks();
  const Change* whole = main_change(program, clocks);
  if (whole == nullptr) return {};
  const auto from_to = [&](const Change& change) {
    return fmt::format("from {} to {}",
                       amount_text(change.before, change.quantity.name, false, clocks),
                       amount_text(change.after, change.quantity.name, false, clocks));
  };
  const std::string event = event_phrase(whole->quantity.name, wording.analysis);
  std::string text = fmt::format("Against the baseline, the {} {} {} ({})", event,
                                 !whole->is_significant()             ? "went"
                                 : whole->verdict == Verdict::kHigher ? "rose"
                                                                      : "fell",
                                 from_to(*whole), change_text(whole->relative()));
  if (whole->verdict == Verdict::kUnknown) {
    text += whole->doubt.empty() ? ", but single runs cannot tell that from noise"
                                 : ", but there is no verdict";
  } else if (!whole->is_significant()) {
    text += ", which does not stand out from the noise";
  }
  std::vector<Sentence> sentences = {{Sentence::Kind::kFinding, text + "."}};
  for (const auto scope : {Quantity::Scope::kFunction, Quantity::Scope::kData}) {
    const Change* cause = largest_in(scope, program, *whole);
    if (cause == nullptr) continue;
    const std::string& place = cause->quantity.place;
    sentences.push_back({Sentence::Kind::kFinding,
                         fmt::format("The largest {} is {}, {}.",
                                     cause->verdict == Verdict::kHigher ? "rise" : "fall",
                                     scope == Quantity::Scope::kData
                                         ? "on the data " + place
                                         : fmt::format("in {}", wording.labels.label_of(place)),
                                     from_to(*cause))});
  }
  return sentences;
}

std::vector<Sentence> suite_findings(const Comparison& comparison, const Wording& wording) {
  const Clocks clocks = wording.analysis.clocks();
  std::vector<std::string> changed;
  for (const ProgramComparison& program : comparison.programs) {
    const Change* whole = main_change(program, clocks);
    if (whole == nullptr || !whole->is_significant()) continue;
    changed.push_back(fmt::format("{} ({} {})", program.program,
                                  event_phrase(whole->quantity.name, wording.analysis),
                                  change_text(whole->relative())));
  }
  const std::string start = fmt::format(
      "Against the baseline, {} of {} {} shown to have changed", changed.size(),
      counted(comparison.programs.size(), "program"), changed.size() == 1 ? "is" : "are");
  if (changed.size() > 3) {
    changed.resize(3);
    changed.emplace_back("others");
  }
  return {
      {Sentence::Kind::kFinding, start + (changed.empty() ? "." : ": " + listed(changed) + ".")}};
}

}  // namespace

const Change* main_cause(const ProgramComparison& program, const Clocks& clocks) {
  const Change* whole = main_change(program, clocks);
  return whole != nullptr ? largest_in(Quantity::Scope::kFunction, program, *whole) : nullptr;
}

std::vector<Sentence> change_findings(const Wording& wording) {
  const Analysis& analysis = wording.analysis;
  std::vector<Sentence> sentences;
  if (!analysis.findings.empty()) {
    const Finding& worst = *std::ranges::max_element(analysis.findings, {}, &Finding::outcome);
    sentences.push_back(
        {Sentence::Kind::kFinding,
         worst.outcome == Outcome::kKept
             ? "The budget is kept."
             : fmt::format("The budget is {}: {}.", name_of(worst.outcome), worst.text)});
  }
  if (!analysis.comparison) return sentences;
  const std::vector<ProgramComparison>& programs = analysis.comparison->programs;
  append(sentences, programs.size() == 1 ? program_findings(programs[0], wording)
                                         : suite_findings(*analysis.comparison, wording));
  return sentences;
}

}  // namespace pskit::psprocess
