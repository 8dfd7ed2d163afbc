// What this machine lets its user measure, found by trying.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsreport/text/facts.hpp"

namespace pskit::psinv {

// A library, a permission or an engine.
struct Ability {
  std::string name;
  std::string description;
  std::optional<Obstacle> obstacle;
};

struct EventState {
  std::string name;
  std::string description;
  std::string engine{};      // that would count it; empty for none
  std::string definition{};  // in terms of native events
  bool can_be_sampled = false;
  bool can_be_simulated = false;
  std::optional<Obstacle> obstacle{};
};

struct Inventory {
  Machine machine;
  Facts system;
  std::vector<Ability> abilities;
  std::vector<Ability> engines;
  std::vector<EventState> events;
  std::vector<std::string> native_events;
};

// `lists_all` goes beyond the events that the installed presets use.
Inventory take_inventory(bool lists_all);

}  // namespace pskit::psinv
