#include "libpsmeasure/plan/plan.hpp"

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// In the order of their enumerations.
const std::vector<std::string>& engine_names() {
  static const std::vector<std::string> names = {"papi", "kernel", "timer", "simulated"};
  return names;
}

}  // namespace

std::string_view name_of(EngineKind engine) { return engine_names()[static_cast<size_t>(engine)]; }

EngineKind parse_engine(std::string_view text) {
  return parse_choice<EngineKind>("engine", text, engine_names());
}

Fallback parse_fallback(std::string_view text) {
  return parse_choice<Fallback>("fallback", text, {"auto", "none", "simulate"});
}

}  // namespace pskit
