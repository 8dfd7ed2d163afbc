#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

// One way to count a preset that the installed PAPI does not define.
struct Alternative {
  std::string sum;                // of native events, perf's names or raw codes: "A + 2 * B"
  std::vector<std::string> cpus;  // the kinds that it is true for; none for any that has the events
  unsigned needs_cache_level = 0;
  std::string caveat;  // how it departs from the event's description
};

// A preset as a simulator can give it.
struct SimulatedForm {
  std::string sum;  // of its counters
  std::string caveat;
};

struct PresetInfo {
  std::string name;
  std::string description;
  std::vector<std::string> synonyms;  // perf's names for the same event
  std::vector<Alternative> alternatives;
  std::string nearest;  // the preset to use in its place, under that preset's own name
  std::vector<SimulatedForm> simulated;  // best first
};

// What the project knows about PAPI's presets, and its own, without PAPI:
// share/xml/data/events.xml.
class EventTable {
 public:
  explicit EventTable(const std::string& path);
  static EventTable load_installed();

  // By name or synonym, in any case. Null where unknown.
  const PresetInfo* find(std::string_view name) const;
  // Equal for all spellings of one event.
  std::string key_of(std::string_view name) const;
  const std::vector<PresetInfo>& presets() const { return presets_; }

 private:
  std::vector<PresetInfo> presets_;
  std::map<std::string, size_t> index_;
};

}  // namespace pskit
