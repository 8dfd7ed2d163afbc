#include "libpsmeasure/record/output/report_text.hpp"

#include <map>

#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit {
namespace {

std::string preamble(const Report& report, size_t column) {
  const Execution& run = report.execution;
  std::vector<std::string> lines = {
      fmt::format("Command: {} (pid {}, thread {}, on {}, {})", run.command, run.pid, run.thread,
                  run.hostname, run.date),
      fmt::format("Source: {}, in the {} domain", name_of(report.method.engine),
                  report.method.domain)};
  Caveats caveats = caveats_of(report);
  if (const Profile* profile = report.profile()) {
    const Column& sampled = profile->columns[column];
    lines.push_back(fmt::format("Sampled: {}, every {}", sampled.event.name,
                                exact_amount_of(sampled.event, sampled.period)));
    caveats = caveats.for_column(sampled.event.name);
  }
  if (run.wall_seconds) lines.push_back(fmt::format("Wall seconds: {:.6f}", *run.wall_seconds));
  if (run.cpu_seconds) {
    lines.push_back(fmt::format("CPU seconds: {:.6f} user, {:.6f} system", run.cpu_seconds->user,
                                run.cpu_seconds->system));
  }
  if (!run.md5.empty()) lines.push_back("MD5: " + run.md5);
  if (!report.annotation.empty()) lines.push_back("Annotation: " + report.annotation);
  for (const std::string& caveat : sentences_for(caveats, report))
    lines.push_back("Note: " + caveat);
  if (!report.regions.empty() || report.has_calls()) {
    lines.emplace_back("Note: the run has regions or call counts, which only the XML format holds");
  }
  if (const Counts* counts = report.counts()) {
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

std::string rows(const Report& report, size_t column) {
  const Profile* profile = report.profile();
  std::string text = heading(fmt::format("Index {:<65} {:>20}", profile ? "Address" : "Event",
                                         profile ? "Samples" : "Counter Value"));
  size_t index = 0;
  const auto add = [&](const std::string& name, const auto& count) {
    // A name stays one field.
    text += fmt::format("{:>5} {:<65} {:>20}\n", ++index,
                        join(split(printable(name), ' '), "\\x20"), count);
  };
  if (profile == nullptr) {
    for (const EventRow& row : event_rows(report)) {
      add(row.event.name,
          row.measured != nullptr ? std::to_string(row.measured->count.value) : "unavailable");
    }
    return text;
  }
  std::map<std::pair<ModuleId, uint64_t>, uint64_t> by_address;
  for (SampleId id = 0; id < profile->samples.size(); ++id) {
    const Location& code = profile->locations[profile->stacks[profile->samples[id].stack].location];
    by_address[{code.module, code.address}] += profile->value(id, column);
  }
  for (const auto& [code, count] : by_address) {
    if (count > 0)
      add(fmt::format("{}+{:#x}", profile->modules[code.first].path, code.second), count);
  }
  return text;
}

}  // namespace

std::string report_to_text(const Report& report, size_t column) {
  return preamble(report, column) + "\n" + rows(report, column);
}

}  // namespace pskit
