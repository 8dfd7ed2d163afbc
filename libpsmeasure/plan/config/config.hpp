// What to measure. docs/configuration.md gives the XML form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

enum class Mode { kCount, kProfile };
enum class Domain { kUser, kKernel, kAll };

struct EventRequest {
  std::string name;
  std::optional<uint64_t> threshold;
  std::string origin;  // "FILE:LINE", or the option that named it
  bool is_declared_native = false;
  bool is_optional = false;  // the config is worth simulating without it
};

struct MetricRequest {
  Metric metric;
  std::string origin;
};

struct Config {
  std::string path;  // empty where the events come from the command line
  std::string description;
  Mode mode = Mode::kCount;
  std::string event_class = "PAPI";
  Domain domain = Domain::kUser;
  Callgraph callgraph = Callgraph::kNone;
  bool records_data = false;
  std::vector<EventRequest> events;
  std::optional<uint64_t> given_threshold;  // in place of its own
  std::vector<MetricRequest> metrics;
  Caveats caveats;  // on the settings that did not apply to it
};

std::string_view name_of(Domain domain);
// These throw, naming the accepted forms.
Callgraph parse_callgraph(std::string_view text);
Domain parse_domain(std::string_view text);
uint64_t parse_threshold(std::string_view text);

// Throws on a duplicate, or past the limit on events.
void add_event(Config& config, EventRequest event);

// Whether it is a profile of one event.
bool takes_threshold(const Config& config);
// Where the config takes none, it gets a note instead.
void set_threshold(Config& config, uint64_t threshold, const std::string& origin);

// Counts the events, or samples them where there is a threshold.
Config config_from_events(const std::vector<std::string>& names, std::optional<uint64_t> threshold,
                          const std::string& origin);

// Of what the config asks for, with its includes and overrides. Layout, comments and letter case do
// not change it.
std::string hash_of(const Config& config);

}  // namespace pskit
