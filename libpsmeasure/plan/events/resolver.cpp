#include "libpsmeasure/plan/events/resolver.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/events/cpu_kinds.hpp"
#include "libpsmeasure/plan/events/papi_library.hpp"
#include "libpsmeasure/plan/events/perf_names.hpp"
#include "libpsmeasure/plan/events/pfm_library.hpp"
#include "libpsmeasure/plan/events/pmu_events.hpp"
#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsreport/metrics/event_name.hpp"

namespace pskit {
namespace {

Event native_event(const std::string& name, const std::string& description) {
  return {name, "native", false, description};
}

bool is_papis(const PresetInfo& preset) { return preset.name.starts_with("PAPI_"); }

// False, where this CPU lacks one of the terms.
bool encode_terms(std::vector<Term>& terms, Domain domain) {
  for (Term& term : terms) {
    if (const auto generic = find_perf_event(term.name, domain)) {
      term.encoding = generic->encoding;
    } else if (const auto native = pfm::find_event(term.name, domain); native && native->encoding) {
      term.encoding = *native->encoding;
    } else {
      return false;
    }
  }
  return true;
}

Route sum_route(Event event, const std::vector<Term>& terms, const std::string& source) {
  event.derived = terms.size() != 1;
  event.definition = describe_sum(terms);
  return {.event = event, .terms = terms, .source = source};
}

std::optional<Route> route_by_papi(const Event& event, Domain domain) {
  const auto info = papi::cpu_obstacle() ? std::nullopt : papi::find_event(event.name);
  if (!info || info->terms.empty()) return std::nullopt;
  const auto weights = papi_weights(info->derived, info->postfix, info->terms.size());
  std::vector<Term> terms;
  for (size_t i = 0; weights && i < weights->size(); ++i) {
    if ((*weights)[i] != 0) terms.push_back({info->terms[i], (*weights)[i], {}});
  }
  if (!encode_terms(terms, domain)) terms.clear();
  Route route = sum_route(event, terms, "PAPI");
  if (terms.empty()) route.event.definition = "PAPI's formula of " + join(info->terms, ", ");
  route.papi_name = event.name;
  return route;
}

Route usage_route(const Event& event, Usage usage) {
  return {.event = event, .usage = usage, .source = "timers and getrusage"};
}

Resolution resolve_perf_event(const PerfEvent& found) {
  const Encoding& encoding = found.encoding;
  Resolution resolution{native_event(found.name + found.modifier, found.description),
                        !encoding.is_software()};
  if (encoding.is_clock()) resolution.event.unit = Unit::kNanoseconds;
  const char* pmu = encoding.type == PERF_TYPE_RAW     ? "perf_raw::"
                    : found.name.starts_with("perf::") ? ""
                                                       : "perf::";
  // Without its own modifiers, PAPI would limit the event to the set's domain.
  resolution.routes.push_back({.event = resolution.event,
                               .terms = {{found.name, 1, encoding}},
                               .papi_name = fmt::format("{}{}:u={:d}:k={:d}", pmu, found.name,
                                                        encoding.in_user, encoding.in_kernel),
                               .source = "the kernel"});
  if (found.usage) resolution.routes.push_back(usage_route(resolution.event, *found.usage));
  return resolution;
}

// PerfSuite's interval timers, whose thresholds are in microseconds.
std::optional<Resolution> resolve_timer(const std::string& typed, Domain domain) {
  const std::string name = to_upper(typed);
  const bool is_wall = name == "ITIMER_REAL";
  const bool is_user = name == "ITIMER_VIRTUAL";
  if (!is_wall && !is_user && name != "ITIMER_PROF") return std::nullopt;
  Resolution resolution{
      native_event(name, fmt::format("{} time, in microseconds", is_wall   ? "Wall-clock"
                                                                 : is_user ? "User CPU"
                                                                           : "CPU"))};
  resolution.event.unit = Unit::kMicroseconds;
  const Encoding clock = find_perf_event("task-clock", is_user ? Domain::kUser : domain)->encoding;
  const std::vector<Term> cpu_time = {{"task-clock", 1e-3, clock}};
  if (!is_wall) resolution.routes.push_back(sum_route(resolution.event, cpu_time, "the kernel"));
  resolution.why_undefined = "timers see only where the program's own code is";
  if (domain == Domain::kKernel) return resolution;
  resolution.routes.push_back(usage_route(resolution.event, is_wall   ? Usage::kWallTime
                                                            : is_user ? Usage::kUserTime
                                                                      : Usage::kCpuTime));
  // That is only its running part, so the kernel engine can sample it, but not count it.
  if (is_wall) resolution.routes.back().terms = cpu_time;
  return resolution;
}

std::optional<Resolution> resolve_native(const EventRequest& request, Domain domain) {
  const auto native = pfm::find_event(request.name, domain);
  if (!native || native->is_uncore) return std::nullopt;
  Resolution resolution{native_event(request.name, native->description), true};
  if (native->encoding) {
    resolution.needs_counter = !native->encoding->is_software();
    if (native->encoding->is_clock()) resolution.event.unit = Unit::kNanoseconds;
    resolution.routes.push_back({.event = resolution.event,
                                 .terms = {{request.name, 1, *native->encoding}},
                                 .papi_name = request.name,
                                 .source = "libpfm4"});
    return resolution;
  }
  const std::string masks = native->unit_masks.empty()
                                ? "it has no unit masks"
                                : "its unit masks are " + join(native->unit_masks, ", ");
  const std::string last_mask = request.name.substr(request.name.find_last_of(":.") + 1);
  const bool has_mask = last_mask != request.name && !request.name.ends_with("::" + last_mask);
  if (!request.is_declared_native || !has_mask || closest_match(last_mask, native->unit_masks)) {
    fail("{}: {}: {}{}", request.origin, request.name, native->error,
         suggestion(last_mask, native->unit_masks, masks));
  }
  // Unit masks come and go between the generations of one vendor.
  resolution.why_undefined = fmt::format("on this CPU: {}; {}", native->error, masks);
  return resolution;
}

// An event of another PAPI component, or a preset that is newer than our table.
std::optional<Resolution> resolve_by_papi(const std::string& name, Domain domain) {
  const auto info = papi::find_event(name);
  if (!info) return std::nullopt;
  Resolution resolution{native_event(name, info->description)};
  if (to_upper(name).starts_with("PAPI_") || !info->terms.empty()) {
    resolution.event.type = "preset";
    resolution.needs_counter = true;
    resolution.why_undefined = "PAPI defines no such preset for this CPU";
    if (auto route = route_by_papi(resolution.event, domain)) resolution.routes.push_back(*route);
    return resolution;
  }
  resolution.event.set_unit(info->unit);
  resolution.routes.push_back({.event = resolution.event, .papi_name = name, .source = "PAPI"});
  resolution.routes.back().event.definition =
      fmt::format("PAPI's {} component, which may count more than this program", info->component);
  return resolution;
}

// Under its own name, an event has the level that it asks for. With a lower one it is a substitute.
void demand_precision(unsigned level, const std::string& name, Resolution& resolution) {
  std::vector<Route> exact;
  for (Route& route : resolution.routes) {
    route.most_precision = level;
    if (std::exchange(route.is_substitute, true)) continue;
    Route& own = exact.emplace_back(route);
    own.event.name = name;
    own.least_precision = level;
    own.is_substitute = false;
  }
  resolution.routes.insert(resolution.routes.begin(), exact.begin(), exact.end());
  resolution.event.name = name;
}

// PAPI would count it in the domain of its event set.
void limit_to_domain(const std::string& modifier, Resolution& resolution) {
  if (modifier.empty()) return;
  resolution.event.name += modifier;
  for (Route& route : resolution.routes) {
    route.event.name += modifier;
    route.papi_name.clear();
  }
  if (modifier != ":u") resolution.simulated = {};
}

}  // namespace

Resolution Resolver::resolve(const EventRequest& request, Domain domain) {
  const auto [name, precision] = split_precision(request.name);
  if (precision > kHighestPrecision)
    fail("{}: {}: the most precise level is :ppp", request.origin, request.name);
  EventRequest plain = request;
  plain.name = name;
  Resolution resolution = resolve_event(plain, domain);
  // Software events are as precise as they can be.
  if (!precision || !resolution.needs_counter) return resolution;
  const bool is_renamed = is_pmu_event(name) && resolution.event.name != name;
  demand_precision(*precision, is_renamed ? resolution.event.name : request.name, resolution);
  return resolution;
}

Resolution Resolver::resolve_event(const EventRequest& request, Domain domain) {
  if (is_pmu_event(request.name)) return resolve_pmu_event(request, domain, find_core_pmus());
  if (const auto found = find_perf_event(request.name, domain)) {
    Resolution resolution = resolve_perf_event(*found);
    const PresetInfo* same = resolution.needs_counter ? table().find(found->name) : nullptr;
    if (same != nullptr) resolution.simulated = same->simulated;
    resolution.is_cycles = found->encoding.type == PERF_TYPE_HARDWARE &&
                           found->encoding.config == PERF_COUNT_HW_CPU_CYCLES;
    return resolution;
  }
  if (auto timer = resolve_timer(request.name, domain)) return *timer;
  const std::string modifier = domain_modifier_of(request.name);
  if (const PresetInfo* preset =
          table().find(request.name.substr(0, request.name.size() - modifier.size()))) {
    Resolution resolution = resolve_preset(*preset, domain_of_modifier(modifier).value_or(domain));
    limit_to_domain(modifier, resolution);
    return resolution;
  }
  if (auto native = resolve_native(request, domain)) return *native;
  if (auto other = resolve_by_papi(request.name, domain)) return *other;
  return resolve_unknown(request);
}

const EventTable& Resolver::table() {
  if (!table_) table_ = EventTable::load_installed();
  return *table_;
}

Resolution Resolver::resolve_preset(const PresetInfo& preset, Domain domain) {
  Resolution resolution{.event = {preset.name, "preset", false, preset.description},
                        .needs_counter = true,
                        .is_cycles = preset.name == "PAPI_TOT_CYC",
                        .routes = preset_routes(preset, domain),
                        .why_undefined = is_papis(preset)
                                             ? papi::cpu_obstacle().value_or(
                                                   "PAPI defines no such preset for this CPU")
                                             : "pskit knows no event of this CPU that counts it",
                        .simulated = preset.simulated};
  if (const PresetInfo* nearest = table().find(preset.nearest)) {
    for (Route& route : preset_routes(*nearest, domain)) {
      route.is_substitute = true;
      resolution.routes.push_back(std::move(route));
    }
  }
  return resolution;
}

std::vector<Route> Resolver::preset_routes(const PresetInfo& preset, Domain domain) const {
  const Event event{preset.name, "preset", false, preset.description};
  std::vector<Route> routes;
  if (auto route = is_papis(preset) ? route_by_papi(event, domain) : std::nullopt)
    routes.push_back(std::move(*route));
  for (const Alternative& alternative : preset.alternatives) {
    std::vector<Term> terms = parse_sum(alternative.sum);
    if (!applies_here(alternative) || !encode_terms(terms, domain)) continue;
    const bool is_repeat = std::ranges::any_of(routes, [&](const Route& earlier) {
      return std::ranges::equal(earlier.terms, terms, {}, &Term::encoding, &Term::encoding);
    });
    if (is_repeat) continue;
    routes.push_back(sum_route(event, terms, "pskit's table"));
    routes.back().caveat = alternative.caveat;
  }
  return routes;
}

bool Resolver::applies_here(const Alternative& alternative) const {
  const unsigned level = alternative.needs_cache_level;
  if (level != 0 && machine_.data_cache(level) == nullptr) return false;
  if (alternative.cpus.empty()) return true;
  const std::vector<std::string> kinds = cpu_kinds(pfm::core_pmu_name(), machine_);
  return std::ranges::find_first_of(kinds, alternative.cpus) != kinds.end();
}

// A shared config may name events of other machines. Those are unavailable; slips are errors.
Resolution Resolver::resolve_unknown(const EventRequest& request) {
  const std::string& name = request.name;
  Resolution resolution{native_event(name, ""), !contains(name, ":::")};
  if (!resolution.needs_counter) {
    resolution.why_undefined = papi::start().value_or(
        fmt::format("PAPI has no working '{}' component with this event; see papi_component_avail",
                    name.substr(0, name.find(":::"))));
    return resolution;
  }
  resolution.why_undefined = pfm::absence().value_or("libpfm4 knows no such event on this CPU");
  if (pfm::is_known_elsewhere(name)) return resolution;
  std::vector<std::string> known = perf_event_names();
  for (const std::string& generic : perf_event_names())
    known.push_back("perf::" + to_upper(generic));
  for (const PresetInfo& preset : table().presets()) known.push_back(preset.name);
  known.insert(known.end(), {"ITIMER_PROF", "ITIMER_VIRTUAL", "ITIMER_REAL"});
  for (std::string& native : pfm::event_names()) known.push_back(std::move(native));
  const std::string stem = name.substr(0, contains(name, "::") ? name.size() : name.find(':'));
  const std::string typed = table().find("PAPI_" + stem) != nullptr ? "PAPI_" + stem : stem;
  if (request.is_declared_native && !closest_match(typed, known)) return resolution;
  fail("{}: unknown event '{}'{}", request.origin, name,
       suggestion(typed, known,
                  pfm::absence().value_or(
                      "use one of PAPI's presets, a native event, or a name from `perf list`")));
}

}  // namespace pskit
