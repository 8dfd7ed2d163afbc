#include "libpsreport/metrics/event_name.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace pskit {

PreciseName split_precision(std::string_view name) {
  constexpr std::string_view kByNumber = "precise=";
  const size_t mark = name.find_last_of(":/");
  if (mark == std::string_view::npos || mark == 0 || name[mark - 1] == ':')
    return {std::string(name), std::nullopt};
  const std::string_view typed = name.substr(mark + 1);
  std::string modifiers = to_lower(typed);
  std::optional<unsigned> level;
  if (modifiers.starts_with(kByNumber)) {
    level = parse_integer<unsigned>(modifiers.substr(kByNumber.size()));
    modifiers.clear();
  } else if (modifiers.find_first_not_of("ukp") == std::string::npos) {
    if (const size_t letters = std::erase(modifiers, 'p')) level = static_cast<unsigned>(letters);
  }
  if (!level) return {std::string(name), std::nullopt};
  if (level == 1U && std::ranges::count(typed, 'P') == 1 && !contains(typed, "=")) level.reset();
  const bool drops_mark = name[mark] == ':' && modifiers.empty();
  return {std::string(name.substr(0, drops_mark ? mark : mark + 1)) + modifiers, level};
}

}  // namespace pskit
