#include "psprocess/analysis/runs.hpp"

#include "common/error.hpp"

namespace pskit::psprocess {
namespace {

std::string way_of(const Report& report) {
  const Profile* profile = report.profile();
  return fmt::format(
      "{} in the {} domain by the {} engine{}{}",
      profile != nullptr ? fmt::format("sampled every {}", profile->columns[0].period) : "counted",
      report.method.domain, report.method.engine ? name_of(report.method.engine) : "PerfSuite",
      simulated_model(report).empty() ? "" : " (" + simulated_model(report) + ")",
      simulated_caches(report).empty() ? "" : " with the caches " + simulated_caches(report));
}

}  // namespace

void Gap::add(double more, std::string_view its_cause) {
  if (!(more > 0)) return;
  if (more > amount) cause = its_cause;
  amount += more;
}

std::string arguments_in(const std::string& command_line) {
  bool is_quoted = false;
  for (size_t i = 0; i < command_line.size(); ++i) {
    if (command_line[i] == '\'') is_quoted = !is_quoted;
    if (command_line[i] == ' ' && !is_quoted) return command_line.substr(i + 1);
  }
  return "";
}

void RunCollector::add(Report report) {
  const Execution& execution = report.execution;
  // PerfSuite's reports do not say which run they are of, so each process is taken for one.
  const std::string key = !execution.run.empty() ? execution.run
                                                 : fmt::format("{} {} {}", execution.hostname,
                                                               execution.pid, execution.date);
  Entry& entry = runs_.try_emplace(key, Entry{Observation(quantities_)}).first->second;
  Run& run = entry.run;
  // Of a run's processes, only the first has a command line.
  const auto rank = [](const std::string& line, const std::string& name) {
    return std::tuple(line.empty(), name, line);
  };
  if (run.program.empty() ||
      rank(execution.command_line, execution.command) < rank(entry.command_line, run.program)) {
    run.program = execution.command;
    entry.command_line = execution.command_line;
  }
  run.code.add(report, walks_stacks_);
  if (report.is_processed()) run.inlines.insert(report.profile()->naming->inlines);
  if (!execution.command_line.empty() && !execution.build_id.empty())
    run.builds.insert(execution.build_id);
  entry.observation.add(std::move(report));
}

std::vector<Run> RunCollector::finish(const MetricLibrary& metrics) {
  std::vector<Run> runs;
  std::map<std::pair<std::string, std::string>, std::string> ways;
  for (auto& [key, entry] : runs_) {
    Run& run = runs.emplace_back(std::move(entry.run));
    run.arguments = arguments_in(entry.command_line);
    run.values = entry.observation.values(metrics, &run.withheld);
    // Another of its reports may have a better pair of events.
    std::erase_if(run.withheld, [&](const auto& own) { return run.values.contains(own.first); });
    for (const Merged& sum : entry.observation.sums()) {
      const std::string way = way_of(sum.report);
      for (const std::string& event : sum.report.events()) {
        const std::string& first = ways.try_emplace({run.program, event}, way).first->second;
        if (first == way) continue;
        fail(
            "the runs of {} are not alike: {} is {} in some, and {} in others; keep each config's "
            "reports in a folder of their own",
            run.program, event, first, way);
      }
      run.totals.push_back(sum.report);
    }
  }
  return runs;
}

}  // namespace pskit::psprocess
