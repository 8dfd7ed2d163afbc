#include "libpshwpc/report_files.hpp"

#include <algorithm>

#include "common/atomic_file.hpp"
#include "common/environment.hpp"
#include "libpshwpc/codes.hpp"
#include "libpshwpc/lock.hpp"
#include "libpsmeasure/record/output/execution.hpp"
#include "libpsmeasure/record/output/report_names.hpp"
#include "libpsmeasure/record/output/reports.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit::api {

void add_counts(const Plan& plan, const std::vector<CountOrReason>& by_event, Results& results) {
  for (size_t i = 0; i < plan.events.size(); ++i) {
    const bool is_absent_total =
        plan.mode == Mode::kProfile && !std::holds_alternative<Count>(by_event[i]);
    if (!is_absent_total) results.add_count(i, plan.events[i].route.event, by_event[i]);
  }
}

Report make_report(const Setup& setup, Results results, const MeasuredSpan& span) {
  Report blank = setup.blank;
  blank.annotation = environment_value("PS_HWPC_ANNOTATION").value_or("");
  Execution& run = blank.execution;
  run.pid = ::getpid();
  run.thread = span.thread;
  set_start(run, span.started);
  run.wall_seconds = static_cast<double>(span.nanoseconds) / 1e9;
  run.cpu_seconds = span.cpu;
  return report_of(std::move(results), std::move(blank), setup.plan);
}

CpuTime cpu_time_of(int who) {
  rusage usage{};
  ::getrusage(who, &usage);
  return usage_from(usage).cpu;
}

std::string ReportFiles::write(const Setup& setup, const std::string& output,
                               const Report& report) {
  const HarmlessWrites harmless;
  return failing_with(PS_ERROR_CANNOT_WRITE, [&] {
    const Execution& run = report.execution;
    Document document(setup.format, "libpshwpc");
    document.add(report);
    const std::string content = document.text();
    const ReportNames names(output, setup.format, run.thread != 0 ? Split::kByThread : Split::kNone,
                            run.rank);
    std::string name = names.of_report(run);
    if (!names.exact()) {
      // A program may write under one name for ever, so the search goes on from where it was.
      uses_of_name_ = name == std::exchange(last_name_, name) ? uses_of_name_ + 1 : 1;
      return create_under_free_name(name, content, std::max(uses_of_name_, 2U));
    }
    // Threads and forked children would replace each other's reports.
    if (!is_special_file(name)) {
      if (run.thread != 0) name = with_number(name, static_cast<unsigned>(run.thread));
      if (run.pid != setup.blank.execution.pid)
        name = with_number(name, static_cast<unsigned>(run.pid));
    }
    replace_file(name, content);
    return name;
  });
}

}  // namespace pskit::api
