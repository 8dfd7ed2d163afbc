#include "psprocess/analysis/focus.hpp"

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/slicing.hpp"
#include "psprocess/names/compilers_names.hpp"
#include "psprocess/names/function_labels.hpp"

namespace pskit::psprocess {
namespace {

// By stack: whether one of its functions matches.
std::vector<bool> stacks_matching(const Profile& profile, const std::vector<Pattern>& patterns) {
  std::vector<std::optional<bool>> by_function(profile.texts.size());
  const auto matches = [&](TextId function) {
    if (by_function[function]) return *by_function[function];
    const std::string& symbol = profile.texts[function];
    const std::string name = source_name_of(symbol);
    return *(by_function[function] = std::ranges::any_of(patterns, [&](const Pattern& pattern) {
               return pattern.is_found_in(symbol) || pattern.is_found_in(name) ||
                      can_be_labelled(name, pattern.text());
             }));
  };
  std::vector<bool> found(profile.stacks.size());
  for (StackId id = 1; id < found.size(); ++id) {
    const Stack& stack = profile.stacks[id];
    found[id] = found[stack.caller];
    for (LineId line = profile.locations[stack.location].line; line != 0 && !found[id];
         line = profile.lines[line].inlined_into)
      found[id] = matches(profile.lines[line].function);
  }
  return found;
}

std::vector<bool> stacks_to_keep(const Profile& profile, const Focus& filter) {
  std::vector<bool> is_kept = stacks_matching(profile, filter.focus);
  const std::vector<bool> is_ignored = stacks_matching(profile, filter.ignore);
  for (StackId id = 0; id < is_kept.size(); ++id)
    is_kept[id] = (is_kept[id] || filter.focus.empty()) && !is_ignored[id];
  return is_kept;
}

std::string options_text(const Focus& filter) {
  std::vector<std::string> words;
  for (const Pattern& own : filter.focus) words.insert(words.end(), {"--focus", own.text()});
  for (const Pattern& own : filter.ignore) words.insert(words.end(), {"--ignore", own.text()});
  return shell_command(words);
}

}  // namespace

void Focus::apply(Report& report) const {
  if (!is_given()) return;
  if (report.has_calls()) keep_stacks(report.calls, stacks_to_keep(report.calls, *this));
  Profile* profile = report.profile();
  if (profile == nullptr) return;
  const std::string event = profile->columns.front().event.name;
  const uint64_t all = profile->total_samples(0);
  const uint64_t cut = profile->samples_marked(kTruncatedName, 0);
  keep_stacks(report, stacks_to_keep(*profile, *this));
  report.caveats.add(
      {CaveatKind::kFiltered, event, all - profile->total_samples(0), options_text(*this)});
  // Their missing callers might have matched.
  if (!focus.empty())
    report.caveats.add_amount(CaveatKind::kUnfocusable, event,
                              cut - profile->samples_marked(kTruncatedName, 0));
}

}  // namespace pskit::psprocess
