// What the installed PAPI knows. It starts on first use, which takes milliseconds.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pskit::papi {

// Why its library cannot be loaded.
std::optional<std::string> absence();

// By pskit, or by the program that it is part of. Asking loads nothing into one that has no PAPI.
bool is_started();

// Why PAPI cannot be used at all.
std::optional<std::string> start();

// Why its CPU component is off. Other components may work even so.
std::optional<std::string> cpu_obstacle();

struct EventInfo {
  std::string description;
  std::string unit;
  std::string component;
  // Of a preset. No terms means that PAPI does not define it for this CPU.
  std::vector<std::string> terms;
  std::string derived;
  std::string postfix;
};

std::optional<EventInfo> find_event(const std::string& name);

// Of the headers, so that asking does not start PAPI, which refuses any other major and minor.
std::string version();

}  // namespace pskit::papi
