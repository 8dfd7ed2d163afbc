#include "psrun/plan_text.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/record/output/reports.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "psrun/setup.hpp"

namespace pskit::psrun {
namespace {

// "PAPI_L2_DCM = r0864 (from pskit's table; type 4, config 0x864)"
std::string describe_route(const Route& route, bool is_simulated) {
  std::string text = route.event.name;
  if (!route.event.definition.empty()) text += " = " + route.event.definition;
  text += " (from " + route.source;
  for (const Term& term : route.terms) {
    if (is_simulated) break;
    text += fmt::format("; type {}, config {:#x}", term.encoding.type, term.encoding.config);
  }
  return text + ")";
}

// Of an event whose terms cannot all run at once.
void add_group_lines(const Route& route, std::vector<std::string>& lines) {
  if (route.terms.empty() || route.terms.back().group == 0) return;
  std::vector<std::vector<std::string>> groups(route.terms.back().group + 1);
  for (const Term& term : route.terms) groups[term.group].push_back(term.name);
  for (size_t i = 0; i < groups.size(); ++i) {
    lines.push_back(fmt::format("group: {}, {} of {}: {}", route.event.name, i + 1, groups.size(),
                                join(groups[i], ", ")));
  }
}

void add_event_lines(const Plan& plan, std::vector<std::string>& lines) {
  for (const PlannedEvent& event : plan.events) {
    lines.push_back(fmt::format(
        "{}: {}{}{}", plan.mode == Mode::kProfile ? "sample" : "count",
        describe_route(event.route, event.engine == EngineKind::kSimulated),
        plan.mode == Mode::kProfile
            ? ", every " + exact_amount_of(event.route.event, event.threshold)
            : "",
        event.engine == plan.engine ? ""
                                    : fmt::format(", by the {} engine", name_of(event.engine))));
    if (const auto level = event.route.event.precision)
      lines.back() += fmt::format(", at precise level {}", *level);
    add_group_lines(event.route, lines);
  }
}

std::string describe_buffers(const BufferSizes& sizes) {
  return fmt::format("buffers: on {}, in up to {} KB of locked memory and {}",
                     counted(sizes.cpus.size(), "CPU"), with_commas(sizes.locked_bytes() / 1024),
                     counted(sizes.descriptors, "descriptor"));
}

std::string verdict(const Plan& plan) {
  if (plan.refusal) {
    return "no: " + (plan.unavailable_events().empty() ? split(*plan.refusal, '\n').front()
                                                       : plan.unavailable_events().front().reason);
  }
  if (plan.engine == EngineKind::kSimulated) return "simulated, slowly: " + plan.why_engine;
  std::vector<std::string> gaps;
  for (const Caveat& substitution : plan.substitutions()) {
    gaps.push_back(fmt::format("{} in place of {}", substitution.replacement, substitution.event));
  }
  std::vector<std::string> missing;
  for (const Caveat& event : plan.unavailable_events()) missing.push_back(event.event);
  if (!missing.empty()) gaps.push_back("without " + abridged_list(missing));
  return gaps.empty() ? fmt::format("yes, by the {} engine", name_of(plan.engine))
                      : "partly: " + join(gaps, "; ");
}

}  // namespace

std::string explanation(const Config& config, const Plan& plan) {
  std::vector<std::string> lines;
  if (!config.path.empty()) lines.push_back("config: " + config.path);
  if (!config.description.empty()) lines.push_back("description: " + config.description);
  if (!plan.refusal) {
    lines.push_back(fmt::format("engine: {}, since {}", name_of(plan.engine), plan.why_engine));
    lines.push_back(fmt::format("domain: {}", name_of(plan.domain)));
    add_event_lines(plan, lines);
    if (!plan.buffers.cpus.empty()) lines.push_back(describe_buffers(plan.buffers));
  }
  for (const Rejection& rejection : plan.rejections) {
    lines.push_back(
        fmt::format("tried: {}: {}", describe_route(rejection.route, false), rejection.reason));
  }
  if (!plan.refusal) {
    for (const std::string& caveat : notes_on(blank_report(config, plan))) {
      lines.push_back("note: " + caveat);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

std::string preset_list(const Options& options, Capabilities& capabilities) {
  constexpr size_t kIndent = 30;
  const ConfigSearch search = config_search(options);
  std::string text = fmt::format("{:<20} {:<8} {}\n", "Preset", "Kind",
                                 "What it shows, and whether it works here");
  for (const auto& [name, path] : search.presets()) {
    Config config;
    std::string kind = "broken";
    std::string state;
    try {
      config = read_config(path, search);
      config.domain = options.domain.value_or(config.domain);
      state = verdict(plan_run(config, options, "", node_for(config, options), capabilities));
      kind = config.mode == Mode::kProfile ? "profile" : "count";
    } catch (const Error& error) {
      state = fmt::format("no: {}", error.what());
    }
    text += fmt::format(
        "{:<20} {:<8} {}\n{:{}}{}\n", printable(name), kind,
        wrap(printable(config.description.empty() ? path : config.description), kIndent), "",
        kIndent, wrap(printable(state), kIndent));
  }
  return text;
}

}  // namespace pskit::psrun
