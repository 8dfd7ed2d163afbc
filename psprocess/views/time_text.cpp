#include "psprocess/views/time_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "psprocess/views/text_table.hpp"

namespace pskit::psprocess {
namespace {

std::string main_functions_text(const Phase& phase, const Style& style) {
  constexpr size_t kMost = 3;
  constexpr double kLeastPercent = 5;
  std::vector<std::string> names;
  for (const auto& [place, samples] : phase.functions) {
    const double share = percent(samples, phase.samples);
    if (names.size() == kMost || (share < kLeastPercent && !names.empty())) break;
    names.push_back(fmt::format("{} {:.0f}%", style.function(function_or_module(place)), share));
  }
  return names.empty() ? "(no sample of running code)" : join(names, ", ");
}

std::string time_text(double seconds) { return duration_text(seconds * 1e9); }

// "pipe in read_input  input.c:40, on pipe:[4711]"
std::string wait_text(const WaitSite& site, const Style& style) {
  std::string text =
      fmt::format("{} in {}", name_of(site.cause), style.function(function_or_module(site.place)));
  if (site.place.line > 0)
    text += fmt::format("  {}:{}", base_name(site.place.file), site.place.line);
  return site.target.empty() ? text : fmt::format("{}, on {}", text, site.target);
}

// Threads go by their names, and by as much of their numbers as tells them apart.
class ThreadNames {
 public:
  explicit ThreadNames(const Table& table)
      : has_processes_(std::ranges::any_of(table.rows, [&](const Row& row) {
          return row.labels->task->pid != table.rows.front().labels->task->pid ||
                 row.labels->task->host != table.rows.front().labels->task->host;
        })) {}

  std::string text_of(const Task& task) const {
    const std::string name = task.is_coarsened ? kCoarsenedName : task.thread_name;
    if (!task.thread) return fmt::format("{} {}", name, task.pid);
    if (task.rank)
      return fmt::format("{} {}.{} of rank {}", name, task.pid, *task.thread, *task.rank);
    return has_processes_ ? fmt::format("{} {}.{}", name, task.pid, *task.thread)
                          : fmt::format("{} {}", name, *task.thread);
  }

 private:
  bool has_processes_;
};

std::string threads_text(const Waiting& waiting, const ThreadNames& names, const Style& style) {
  TextTable table("Threads",
                  {"Thread", "Wall", "Running", "Runnable", "Blocked", "Mostly blocked on"});
  double running = 0;
  for (const ThreadTimes& own : waiting.threads) running += own.running;
  for (const ThreadTimes& own : waiting.threads) {
    if (!own.is_idle &&
        !style.shows_row(table.size(), running > 0 ? 100 * own.running / running : 100)) {
      table.leave_out_row();
      continue;
    }
    table.add({own.threads > 1 ? fmt::format("({} idle threads)", with_commas(own.threads))
                               : names.text_of(*own.task),
               time_text(own.wall()), time_text(own.running), time_text(own.runnable),
               time_text(own.blocked), own.main_wait ? wait_text(*own.main_wait, style) : "-"},
              own.is_idle ? Color::kFaint : Color::kPlain);
  }
  return table.text(style) +
         "A runnable thread is queueing for a CPU. An idle one ran for at most 1% of its life.\n";
}

std::string sites_text(const Waiting& waiting, const ThreadNames& names, const Style& style) {
  if (waiting.sites.empty()) return "";
  TextTable table("Waiting", {"Blocked", "Thread", "Cause, and where"});
  // Idle threads may wait for far longer in all, so each kind has its own shares.
  std::array<double, 2> totals{};
  std::array<size_t, 2> shown{};
  for (const WaitSite& site : waiting.sites) totals[site.is_idle ? 1 : 0] += site.seconds;
  for (const WaitSite& site : waiting.sites) {
    const size_t kind = site.is_idle ? 1 : 0;
    if (!style.shows_row(shown[kind]++, 100 * site.seconds / totals[kind], 10)) {
      table.leave_out_row();
      continue;
    }
    table.add({time_text(site.seconds),
               site.threads > 1 ? fmt::format("({} {}threads)", with_commas(site.threads),
                                              site.is_idle ? "idle " : "")
                                : names.text_of(*site.task),
               wait_text(site, style)},
              site.is_idle ? Color::kFaint : Color::kPlain);
  }
  return table.text(style);
}

}  // namespace

std::string phases_text(const Part& part, const Style& style) {
  const TimedSum& times = part.times.value();
  TextTable table("Phases", {"From s", "To s", "CPUs busy", "Samples", "Main functions"});
  for (const Phase& phase : times.phases) {
    table.add({seconds_text(phase.span.from), seconds_text(phase.span.to),
               phase.cpus_busy ? fmt::format("{:.2f}", *phase.cpus_busy) : "-",
               with_commas(phase.samples), main_functions_text(phase, style)});
  }
  const Report& report = part.report();
  const bool lacks_system_time = times.phases.front().cpus_busy && !times.profile.records_states &&
                                 report.method.engine == EngineKind::kKernel &&
                                 report.method.domain == "user";
  return table.text(style) +
         fmt::format(
             "The bounds are those of slices of {} s; --from and --to show any view of a phase.\n",
             seconds_text(times.timeline().slice_ns)) +
         (lacks_system_time ? "CPUs that are busy in the kernel are not sampled, and not counted.\n"
                            : "") +
         (part.merged.runs.size() > 1
              ? "The runs lie on top of each other, and the CPUs are those of the mean run.\n"
              : "");
}

std::vector<std::string> waiting_text(const Waiting& waiting, const Style& style) {
  if (waiting.threads.empty()) return {};
  const ThreadNames names(waiting.table);
  return {threads_text(waiting, names, style), sites_text(waiting, names, style)};
}

}  // namespace pskit::psprocess
