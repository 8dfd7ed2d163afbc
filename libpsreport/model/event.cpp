#include "libpsreport/model/event.hpp"

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// Each in the order of its enumeration.
constexpr std::array kEngineNames = {"papi", "kernel", "timer", "simulated"};
constexpr std::array kCallgraphNames = {"", "dwarf", "fp"};
constexpr std::array kOriginNames = {"measured", "scaled", "inferred", "simulated"};
constexpr std::array kUnitNames = {"", "ns", "us"};

template <typename Choice, size_t kSize>
std::optional<Choice> choice_named(const std::array<const char*, kSize>& names,
                                   std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Choice>(found - names.begin());
}

}  // namespace

std::string_view name_of(EngineKind engine) { return kEngineNames.at(static_cast<size_t>(engine)); }

std::string_view name_of(std::optional<EngineKind> engine) {
  return engine ? name_of(*engine) : "";
}

std::string_view name_of(Callgraph callgraph) {
  return kCallgraphNames.at(static_cast<size_t>(callgraph));
}

std::string_view name_of(Origin origin) { return kOriginNames.at(static_cast<size_t>(origin)); }

std::optional<EngineKind> engine_named(std::string_view name) {
  return choice_named<EngineKind>(kEngineNames, name);
}

Callgraph callgraph_named(std::string_view name) {
  return choice_named<Callgraph>(kCallgraphNames, name).value_or(Callgraph::kNone);
}

std::string Event::unit_name() const {
  return unit == Unit::kOther ? other_unit : kUnitNames.at(static_cast<size_t>(unit));
}

void Event::set_unit(std::string_view unit_name) {
  unit = choice_named<Unit>(kUnitNames, unit_name).value_or(Unit::kOther);
  other_unit = unit == Unit::kOther ? unit_name : "";
}

uint64_t Event::nanoseconds_per_unit() const {
  return unit == Unit::kNanoseconds ? 1 : unit == Unit::kMicroseconds ? 1000 : 0;
}

std::string exact_amount_of(const Event& event, uint64_t amount) {
  if (event.unit == Unit::kCount) return counted(amount, "event");
  return with_commas(amount) + " " + event.unit_name();
}

std::string amount_of(const Event& event, uint64_t amount) {
  const auto nanoseconds = static_cast<double>(event.nanoseconds_per_unit());
  return nanoseconds > 0 ? duration_text(static_cast<double>(amount) * nanoseconds)
                         : exact_amount_of(event, amount);
}

uint64_t lowest_useful_threshold(const Event& event, std::optional<EngineKind> engine) {
  if (event.nanoseconds_per_unit() == 0) return event.type == "preset" ? 1000 : 1;
  const uint64_t nanoseconds = engine == EngineKind::kTimer ? 1000000 : 100000;
  return nanoseconds / event.nanoseconds_per_unit();
}

Count& Count::operator+=(const Count& other) {
  value = checked_sum(value, other.value);
  measured_fraction = std::min(measured_fraction, other.measured_fraction);
  return *this;
}

void fail_on_overflow() { fail("counts add up to more than 2^64: damaged input"); }

}  // namespace pskit
