#include "psinv/inventory.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/plan/events/papi_library.hpp"
#include "libpsmeasure/plan/events/perf_names.hpp"
#include "libpsmeasure/plan/events/pfm_library.hpp"
#include "libpsmeasure/plan/planner.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "libpsmeasure/system/refusals.hpp"

namespace pskit::psinv {
namespace {

// Long enough for a clock, and divisible by the weight of any term.
constexpr uint64_t kTrialThreshold = 1 << 20;

std::string limit_text(int resource, rlim_t unit, std::string_view unit_name) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return "unlimited";
  return with_commas(limit.rlim_cur / unit).append(unit_name);
}

Facts system_facts() {
  utsname system{};
  ::uname(&system);
  std::vector<std::string> pmus;
  for (const CorePmu& pmu : find_core_pmus()) pmus.push_back(pmu.name);
  const Permissions permissions = current_permissions();
  const std::string model = pfm::core_pmu_name();
  return {
      {"Kernel", fmt::format("Linux {} on {}", system.release, system.machine)},
      {"PMUs", pmus.empty() ? "none" : join(pmus, ", ")},
      {"PAPI", papi::absence().value_or(papi::version())},
      {"libpfm", pfm::absence().value_or(fmt::format(
                     "{}, which {}", pfm::version(),
                     model.empty() ? "does not know this CPU" : "calls this CPU " + model))},
      {"Paranoid level", permissions.paranoid ? std::to_string(*permissions.paranoid) : "unknown"},
      {"Seccomp filter", permissions.has_seccomp_filter ? "yes" : "no"},
      {"Locked memory", limit_text(RLIMIT_MEMLOCK, 1024, " KB")},
      {"Open files", limit_text(RLIMIT_NOFILE, 1, "")}};
}

std::optional<Obstacle> papi_cpu_obstacle() {
  const auto reason = papi::cpu_obstacle();
  if (!reason) return std::nullopt;
  return Obstacle{*reason, fmt::format("none is needed where the kernel engine works; else {}",
                                       papi::absence() ? "add its folder to LD_LIBRARY_PATH"
                                                       : "use a newer PAPI")};
}

std::optional<Obstacle> kernel_names_obstacle() {
  const UniqueFd fd = open_regular_file("/proc/kallsyms");
  std::string start(4096, '\0');
  start.resize(fd ? read_some(fd.get(), start.data(), start.size(), "/proc/kallsyms") : 0);
  // Per-CPU variables come first, at small addresses; a hidden address is all zeros.
  for (const std::string& line : split(start, '\n')) {
    if (parse_integer<uint64_t>(line.substr(0, line.find(' ')), 16) > 0U) return std::nullopt;
  }
  return explain_hidden_kernel();
}

std::optional<Obstacle> agent_obstacle() {
  try {
    installed_agent();
    return std::nullopt;
  } catch (const Error& error) {
    return Obstacle{error.what()};
  }
}

std::optional<Obstacle> papi_engine_obstacle(ThisMachine& machine) {
  if (auto obstacle = machine.counters_obstacle()) return obstacle;
  auto obstacle = papi_cpu_obstacle();
  if (!obstacle) obstacle = machine.papi_obstacle({"perf::INSTRUCTIONS"}, Domain::kUser);
  if (obstacle) obstacle->fix = "none is needed: the kernel engine counts in its place";
  return obstacle;
}

Plan trial(const std::string& name, Mode mode, ThisMachine& machine) {
  PlanOptions options;
  options.fallback = Fallback::kNone;
  const auto threshold = mode == Mode::kProfile ? std::optional(kTrialThreshold) : std::nullopt;
  return make_plan(config_from_events({name}, threshold, "psinv"), options, {}, machine);
}

EventState state_of(const std::string& name, ThisMachine& machine) {
  const Resolution resolution = machine.resolve({name, std::nullopt, "psinv"}, Domain::kUser);
  EventState state{name, resolution.event.description};
  state.can_be_simulated = machine.simulator().form_among(resolution.simulated) != nullptr;
  const Plan sampling = trial(name, Mode::kProfile, machine);
  state.can_be_sampled = !sampling.refusal;
  const Plan counting = trial(name, Mode::kCount, machine);
  const Plan& best = counting.refusal && state.can_be_sampled ? sampling : counting;
  if (best.refusal) {
    state.obstacle = Obstacle{best.unavailable_events().at(0).reason};
  } else {
    state.engine = name_of(best.engine);
    state.definition = best.events.at(0).route.event.definition;
  }
  return state;
}

std::vector<std::string> event_names(bool lists_all) {
  std::vector<std::string> names;
  const ConfigSearch search = ConfigSearch::installed_only();
  for (const auto& [preset, path] : search.presets()) {
    for (const EventRequest& event : read_config(path, search).events) add_once(names, event.name);
  }
  std::ranges::sort(names);
  if (!lists_all) return names;
  const EventTable table = EventTable::load_installed();
  for (const PresetInfo& preset : table.presets()) add_once(names, preset.name);
  for (const std::string& name : perf_event_names()) add_once(names, name);
  return names;
}

}  // namespace

Inventory take_inventory(bool lists_all) {
  ThisMachine machine;
  Inventory inventory{
      machine.machine(),
      system_facts(),
      {{"perf_event_open", "measuring from outside the program", machine.perf_obstacle()},
       {"hardware counters", "cycles, cache misses, branches", machine.counters_obstacle()},
       {"kernel domain", "-d kernel and -d all", machine.kernel_domain_obstacle()},
       {"kernel names", "functions for samples in the kernel", kernel_names_obstacle()},
       {"PAPI presets", "PAPI's CPU component", papi_cpu_obstacle()}},
      {{"papi", "counts hardware events through PAPI", papi_engine_obstacle(machine)},
       {"kernel", "counts and samples through perf_event_open", machine.perf_obstacle()},
       {"timer", "samples time with no permission at all", agent_obstacle()},
       {"simulated",
        machine.simulator().is_live ? "simulates instructions, operations, caches and branches"
                                    : "simulates instructions, caches and branches, with callgrind",
        machine.simulator().obstacle}},
      {},
      lists_all ? pfm::event_names() : std::vector<std::string>()};
  for (const std::string& name : event_names(lists_all)) {
    inventory.events.push_back(state_of(name, machine));
  }
  return inventory;
}

}  // namespace pskit::psinv
