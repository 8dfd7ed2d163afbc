#include "psprocess/analysis/analysis.hpp"

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {

const Join& Analysis::join_of(const Part& part) const {
  return *std::ranges::find_if(
      joins, [&](const Join& join) { return std::ranges::count(join.parts, &part) > 0; });
}

void Analysis::require_function(const std::string& name) const {
  std::vector<std::string> known;
  for (const Part& part : parts) {
    if (part.profile() == nullptr) continue;
    const std::span<const Row> functions = part.table(Key::kFunction).rows;
    if (!functions_called(name, functions).empty()) return;
    for (const Row& row : functions) {
      add_once(known, std::string(row.function.substr(0, row.function.find('('))));
    }
  }
  fail("no function called '{}' has samples{}", name,
       suggestion(name, known,
                  "if it was inlined, add --inline. The hottest are " + abridged_list(known)));
}

}  // namespace pskit::psprocess
