#include "psprocess/analysis/runs.hpp"

#include "common/error.hpp"

namespace pskit::psprocess {
namespace {

std::string way_of(const Report& report) {
  const auto* profile = std::get_if<Profile>(&report.data);
  return fmt::format(
      "{} in the {} domain by the {} engine",
      profile != nullptr ? fmt::format("sampled every {}", profile->threshold) : "counted",
      report.method.domain, report.method.engine.empty() ? "PerfSuite" : report.method.engine);
}

// Past the first word, which is quoted if it holds a space.
std::string arguments_in(const std::string& command_line) {
  bool is_quoted = false;
  for (size_t i = 0; i < command_line.size(); ++i) {
    if (command_line[i] == '\'') is_quoted = !is_quoted;
    if (command_line[i] == ' ' && !is_quoted) return command_line.substr(i + 1);
  }
  return "";
}

}  // namespace

std::vector<std::string> events_of(const Report& report) {
  if (const auto* profile = std::get_if<Profile>(&report.data)) return {profile->event.name};
  std::vector<std::string> names;
  for (const EventCount& entry : std::get<Counts>(report.data).events)
    names.push_back(entry.event.name);
  return names;
}

void RunCollector::add(Report report) {
  const Execution& execution = report.execution;
  // PerfSuite's reports do not say which run they are of, so each process is taken for one.
  Entry& run = runs_[!execution.run.empty() ? execution.run
                                            : fmt::format("{} {} {}", execution.hostname,
                                                          execution.pid, execution.date)];
  // Of a run's processes, only the first has a command line.
  const auto rank = [](const std::string& line, const std::string& name) {
    return std::tuple(line.empty(), name, line);
  };
  if (run.program.empty() ||
      rank(execution.command_line, execution.command) < rank(run.command_line, run.program)) {
    run.program = execution.command;
    run.command_line = execution.command_line;
  }
  run.observation.add(std::move(report), quantities_);
}

std::vector<Run> RunCollector::finish(const MetricLibrary& metrics) const {
  std::vector<Run> runs;
  std::map<std::pair<std::string, std::string>, std::string> ways;
  for (const auto& [key, entry] : runs_) {
    Run& run = runs.emplace_back(Run{entry.program,
                                     arguments_in(entry.command_line),
                                     entry.observation.values(quantities_, metrics),
                                     {}});
    for (Merged& sum : entry.observation.sums()) {
      const std::string way = way_of(sum.report);
      for (const std::string& event : events_of(sum.report)) {
        const std::string& first = ways.try_emplace({run.program, event}, way).first->second;
        if (first == way) continue;
        fail(
            "the runs of {} are not alike: {} is {} in some, and {} in others; keep each config's "
            "reports in a folder of their own",
            run.program, event, first, way);
      }
      run.totals.push_back(std::move(sum.report));
    }
  }
  return runs;
}

}  // namespace pskit::psprocess
