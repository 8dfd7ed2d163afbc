#include "psprocess/summary/summary.hpp"

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/summary/findings.hpp"
#include "psprocess/summary/main_caveat.hpp"
#include "psprocess/summary/next_command.hpp"

namespace pskit::psprocess {
namespace {

// Time, then demand misses, then the rest; and one for each event.
std::vector<const Part*> leading_profiles(const Analysis& analysis) {
  std::vector<const Part*> parts;
  std::set<std::string> events;
  for (const Join& join : analysis.joins) {
    for (const Part* part : join.parts) {
      if (part->profile() == nullptr || (part->is_companion() && part->samples() == 0)) continue;
      if (events.insert(part->column().event.name).second) parts.push_back(part);
    }
  }
  return parts;
}

std::string subject_of(const Merged& merged) {
  constexpr size_t kLongestCommand = 40;
  const Execution& run = merged.report.execution;
  if (merged.command_lines.size() == 1 && merged.command_lines.begin()->size() <= kLongestCommand)
    return *merged.command_lines.begin();
  if (merged.commands.size() > 1 && merged.command_lines.size() != 1)
    return counted(merged.commands.size(), "program");
  return run.command.empty() ? "The program" : run.command;
}

std::string what_ran(const Part& part, const Wording& wording) {
  const Merged& merged = part.merged;
  const Execution& run = part.report().execution;
  const auto runs = static_cast<double>(std::max<size_t>(merged.runs.size(), 1));
  const auto each = [&](double seconds) { return duration_text(seconds * 1e9 / runs); };
  std::string text = subject_of(merged);
  const std::string ranks =
      merged.ranks.size() > 1 ? " on " + counted(merged.ranks.size(), "rank") : "";
  if (part.report().method.is_simulated()) {
    text += " was simulated" + ranks + (runs > 1 ? ", " + counted(merged.runs.size(), "time") : "");
    if (part.profile() != nullptr)
      text += fmt::format(", and had {} {}", with_commas(part.samples() * part.column().period),
                          plain_name_of(part.column().event, wording.analysis.metrics.events()));
  } else if (run.part) {
    text += fmt::format(" ran{}; this is its time from {} s to {} s", ranks,
                        seconds_text(run.part->from), seconds_text(run.part->to));
  } else {
    text += " ran" + ranks + (run.wall_seconds ? " for " + each(*run.wall_seconds) : "");
    if (run.cpu_seconds)
      text += fmt::format(", using {} of CPU time", each(run.cpu_seconds->total()));
    if (runs > 1) text += fmt::format(", in the mean of {} runs", merged.runs.size());
  }
  for (const Caveat& filter : part.report().caveats.of_kind(CaveatKind::kFiltered)) {
    text += fmt::format(". {} kept {} of the {}, and shares are of that", filter.reason,
                        share_text(part.samples(), part.samples() + filter.amount),
                        wording.cost_of(part));
  }
  return text + ".";
}

// One line is quoted once.
void drop_repeated_source(std::vector<Sentence>& sentences) {
  std::set<std::string> quoted;
  std::erase_if(sentences, [&](const Sentence& own) {
    return own.kind == Sentence::Kind::kSource && !quoted.insert(own.text).second;
  });
}

}  // namespace

std::vector<Sentence> summarize(const Analysis& analysis, const Question& question,
                                const FunctionLabels& labels) {
  constexpr size_t kMostProfiles = 3;
  const Wording wording{analysis, question, labels};
  const std::vector<const Part*> profiles = leading_profiles(analysis);
  std::optional<Evidence> lead;
  if (!profiles.empty()) lead.emplace(*profiles.front());
  std::vector<Sentence> sentences = {
      {Sentence::Kind::kRun, what_ran(lead ? lead->part : analysis.parts.front(), wording)}};
  append(sentences, change_findings(wording));
  if (!analysis.comparison) {
    if (lead) append(sentences, profile_findings(*lead, wording));
    append(sentences, data_findings(wording));
    for (size_t i = 1; i < std::min(profiles.size(), kMostProfiles); ++i) {
      // All of an event's misses say less than the demand misses among them.
      const bool is_minor = std::ranges::any_of(profiles, [&](const Part* other) {
        return other->is_companion() && other != profiles[i] &&
               other->merged.runs == profiles[i]->merged.runs;
      });
      for (Sentence& own : further_findings(Evidence(*profiles[i]), wording)) {
        if (is_minor && own.kind == Sentence::Kind::kSource) continue;
        if (is_minor) own.kind = Sentence::Kind::kDetail;
        sentences.push_back(std::move(own));
      }
    }
    if (const Part& first = analysis.parts.front(); first.profile() == nullptr)
      append(sentences, count_findings(first, wording));
  }
  drop_repeated_source(sentences);
  std::stable_partition(sentences.begin(), sentences.end(),
                        [](const Sentence& own) { return own.kind != Sentence::Kind::kDetail; });
  if (std::string caveat = main_caveat(analysis); !caveat.empty())
    sentences.push_back({Sentence::Kind::kCaveat, std::move(caveat)});
  if (std::string command = next_command(lead ? &*lead : nullptr, wording); !command.empty())
    sentences.push_back({Sentence::Kind::kNext, std::move(command)});
  return sentences;
}

std::set<std::string_view> functions_in_summary(const Analysis& analysis) {
  // With its namesakes among these, a label is as the terminal's would be.
  constexpr size_t kMostRows = 2000;
  std::set<std::string_view> names;
  if (analysis.comparison) return analysis.function_names();
  for (const Part& part : analysis.parts) {
    if (part.profile() == nullptr || part.waiting) return analysis.function_names();
    for (const Row& row : part.own_code.rows.first(std::min(part.own_code.rows.size(), kMostRows)))
      names.insert({row.function, row.labels->call});
  }
  return names;
}

}  // namespace pskit::psprocess
