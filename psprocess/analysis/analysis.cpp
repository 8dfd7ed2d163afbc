#include "psprocess/analysis/analysis.hpp"

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "psprocess/names/short_name.hpp"

namespace pskit::psprocess {

const Join& Analysis::join_of(const Part& part) const {
  return *std::ranges::find_if(
      joins, [&](const Join& join) { return std::ranges::count(join.parts, &part) > 0; });
}

Clocks Analysis::clocks() const {
  Clocks found;
  for (const Part& part : parts) add_clocks(part.report(), found);
  return found;
}

std::set<std::string_view> Analysis::function_names() const {
  std::set<std::string_view> names;
  const auto add = [&](const Profile& profile) {
    std::vector<bool> is_seen(profile.texts.size());
    for (const Stack& stack : profile.stacks) {
      for (LineId id = stack.depth > 0 ? profile.locations[stack.location].line : 0; id != 0;
           id = profile.lines[id].inlined_into) {
        const TextId function = profile.lines[id].function;
        if (!is_seen[function]) names.insert(profile.texts[function]);
        is_seen[function] = true;
      }
    }
  };
  for (const std::vector<Part>* side : {&parts, &baseline}) {
    for (const Part& part : *side) {
      if (part.profile() != nullptr) add(*part.profile());
      add(part.report().calls);
      for (const Row& row : part.own_code.rows) names.insert({row.function, row.labels->call});
    }
  }
  return names;
}

void Analysis::require_function(const std::string& name) const {
  constexpr size_t kMostSuggested = 2000;
  std::vector<std::string> known;
  for (const Part& part : parts) {
    if (part.profile() == nullptr) continue;
    const std::span<const Row> functions = part.table(Key::kFunction).rows;
    if (!functions_called(name, functions).empty()) return;
    for (const Row& row : functions) {
      if (known.size() < kMostSuggested) add_once(known, ShortName(row.function).forms.front());
    }
  }
  fail("no function called '{}' has samples{}", name,
       suggestion(name, known,
                  "if it was inlined, add --inline. The hottest are " + abridged_list(known)));
}

}  // namespace pskit::psprocess
