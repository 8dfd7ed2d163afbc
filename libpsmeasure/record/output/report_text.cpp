#include "libpsmeasure/record/output/report_text.hpp"

#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveats.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit {
namespace {

std::string preamble(const Report& report) {
  const Execution& run = report.execution;
  std::vector<std::string> lines = {
      fmt::format("Command: {} (pid {}, thread {}, on {}, {})", run.command, run.pid, run.thread,
                  run.hostname, run.date),
      fmt::format("Source: {}, in the {} domain", report.method.engine, report.method.domain)};
  if (const auto* profile = std::get_if<Profile>(&report.data)) {
    lines.push_back(fmt::format("Sampled: {}, every {}", profile->event.name,
                                amount_of(profile->event, profile->threshold)));
  }
  if (run.wall_seconds) lines.push_back(fmt::format("Wall seconds: {:.6f}", *run.wall_seconds));
  if (run.cpu_seconds) {
    lines.push_back(fmt::format("CPU seconds: {:.6f} user, {:.6f} system", run.cpu_seconds->user,
                                run.cpu_seconds->system));
  }
  if (!run.md5.empty()) lines.push_back("MD5: " + run.md5);
  if (!report.annotation.empty()) lines.push_back("Annotation: " + report.annotation);
  for (const std::string& caveat : caveats_of(report)) lines.push_back("Note: " + caveat);
  if (!report.regions.empty() || !report.calls.is_empty()) {
    lines.emplace_back("Note: the run has regions or call counts, which only the XML format holds");
  }
  if (const auto* counts = std::get_if<Counts>(&report.data)) {
    for (const auto& [event, count, engine] : counts->events) {
      if (!count.is_estimate()) continue;
      lines.push_back(fmt::format("Note: {} was measured {:.1f}% of the time", event.name,
                                  100 * count.measured_fraction));
    }
  }
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

std::string rows(const Report& report) {
  const auto* profile = std::get_if<Profile>(&report.data);
  std::string text = heading(fmt::format("Index {:<65} {:>20}", profile ? "Address" : "Event",
                                         profile ? "Samples" : "Counter Value"));
  size_t index = 0;
  const auto add = [&](const std::string& name, uint64_t count) {
    // A name stays one field.
    text += fmt::format("{:>5} {:<65} {:>20}\n", ++index,
                        join(split(printable(name), ' '), "\\x20"), count);
  };
  if (profile == nullptr) {
    for (const EventCount& entry : std::get<Counts>(report.data).events) {
      add(entry.event.name, entry.count.value);
    }
    return text;
  }
  for (const Module& module : profile->modules) {
    for (const Sample& sample : module.samples) {
      add(fmt::format("{}+{:#x}", module.path, sample.pc), sample.count);
    }
  }
  return text;
}

}  // namespace

std::string reports_to_text(const std::vector<Report>& reports) {
  std::vector<std::string> parts;
  parts.reserve(reports.size());
  for (const Report& report : reports) parts.push_back(preamble(report) + "\n" + rows(report));
  return join(parts, "\n");
}

}  // namespace pskit
