// What a simulator tells the planner about itself. share/xml/data/events.xml gives each event as a
// sum of its counters.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/cache_geometry.hpp"
#include "libpsmeasure/system/refusals.hpp"
#include "libpsreport/metrics/event_table.hpp"

namespace pskit {

struct Simulator {
  std::string name;                  // in messages
  std::string tool;                  // which defines its counters
  std::string model;                 // changes whenever the same program would give other counts
  std::optional<Obstacle> obstacle;  // why it cannot run on this machine
  std::vector<std::string> counters;
  // It models level 1 and one more, each with a power of two of sets, which all threads share.
  bool has_two_caches = false;
  // It tells threads and call stacks apart, and gives its counts while the program runs.
  bool is_live = false;
  std::shared_ptr<const Simulator> for_32_bits{};  // where that takes another

  const Simulator& for_program(bool is_32_bit) const {
    return is_32_bit && for_32_bits ? *for_32_bits : *this;
  }
  // The first of an event's forms that it has the counters for, or null.
  const SimulatedForm* form_among(const std::vector<SimulatedForm>& forms) const;
};

// Of a counter of misses, such as D2mr; else 0.
unsigned cache_level_of(std::string_view counter);
// What to do about a program that is built for "AVX-512" or "SVE".
std::string rebuild_advice(std::string_view instruction_set);

}  // namespace pskit
