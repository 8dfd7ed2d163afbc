#include "psprocess/views/header_text.hpp"

#include <fmt/format.h>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "libpsreport/text/facts.hpp"

namespace pskit::psprocess {
namespace {

std::string origin_of(const Merged& merged) {
  const Execution& run = merged.report.execution;
  if (merged.reports > 1) {
    return fmt::format("the sum of {}, from {} on {}", counted(merged.reports, "report"),
                       counted(merged.runs.size(), "run"), abridged_list(as_list(merged.hosts)));
  }
  std::string text = fmt::format("pid {}", run.pid);
  if (run.thread != 0 || !run.thread_name.empty()) text += fmt::format(", thread {}", run.thread);
  if (!run.thread_name.empty()) text += fmt::format(" ({})", run.thread_name);
  if (run.rank) text += fmt::format(", rank {}", *run.rank);
  return fmt::format("{}, of {} on {}", text, run.username, run.hostname);
}

std::string times_of(const Execution& run) {
  std::vector<std::string> parts;
  if (run.wall_seconds) parts.push_back(fmt::format("{:.3f} s wall clock", *run.wall_seconds));
  if (run.cpu_seconds) {
    parts.push_back(fmt::format("{:.3f} s user, {:.3f} s system", run.cpu_seconds->user,
                                run.cpu_seconds->system));
  }
  return join(parts, ", ");
}

Facts run_facts(const Merged& merged) {
  const Execution& run = merged.report.execution;
  const bool has_one_command =
      merged.commands.size() == 1 && merged.command_lines.size() == 1 && !run.command_line.empty();
  return {{"Command", has_one_command ? run.command_line : abridged_list(as_list(merged.commands))},
          {"Report", origin_of(merged)},
          {"Date", run.date},
          {"Time", times_of(run)},
          {"Exit status", run.exit_status.value_or(0) != 0 ? std::to_string(*run.exit_status) : ""},
          {"MD5", run.md5},
          {"Annotation", merged.report.annotation}};
}

Facts method_facts(const Report& report) {
  const Method& method = report.method;
  Facts facts = {{"Config", method.config.empty() || method.config_hash.empty()
                                ? method.config
                                : method.config + ", hash " + method.config_hash},
                 {"Class", std::string(trim(method.event_class + " " + method.class_version))},
                 {"Engine", std::string(name_of(method.engine))},
                 {"Model", method.simulation.model},
                 {"Caches", method.simulation.caches},
                 {"Domain", method.domain}};
  const Profile* profile = report.profile();
  if (profile == nullptr) return facts;
  const Column& column = profile->columns.front();
  const Event& event = column.event;
  const std::string& reader = profile->naming.value().line_reader;
  append(
      facts,
      {{"Event", event.name + (event.description.empty() ? "" : " (" + event.description + ")")},
       {"Defined as", event.definition},
       {"Call stacks", method.is_simulated() && profile->callgraph != Callgraph::kNone
                           ? "followed by the simulator"
                           : std::string(name_of(profile->callgraph))},
       {"Period",
        exact_amount_of(event, column.period) +
            (event.nanoseconds_per_unit() > 0 ? " (" + amount_of(event, column.period) + ")" : "")},
       {"Precise level", event.precision ? std::to_string(*event.precision) : ""},
       {"Samples", with_commas(profile->total_samples(0)) +
                       (method.is_simulated() ? " (simulated, one for each event)" : "")},
       {"Mapper", reader.starts_with("lib") ? "libbfd, with lines from " + reader : reader}});
  return facts;
}

}  // namespace

std::vector<std::string> header_sections(const Merged& merged, const Style& style) {
  const Report& report = merged.report;
  const bool is_profile = report.profile() != nullptr;

  return {
      facts_text("Execution Information", run_facts(merged)),
      style.shows_machine
          ? facts_text("Machine Information", machine_facts(report.execution.machine))
          : "",
      facts_text(is_profile ? "Profile Information" : "Counter Information", method_facts(report)),
      paragraphs("Notes", notes_on(report), style)};
}

}  // namespace pskit::psprocess
