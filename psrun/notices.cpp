#include "psrun/notices.hpp"

#include "common/console.hpp"
#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "psrun/progress_title.hpp"

namespace pskit::psrun {
namespace {

constexpr size_t kMostCaveats = 8;
constexpr size_t kMostNamedFiles = 4;

std::string as_operands(std::vector<std::string> files) {
  for (std::string& file : files) {
    if (file.starts_with('-')) file.insert(0, "./");
  }
  return shell_command(std::move(files));
}

}  // namespace

Notices::Notices(const Options& options, const Execution& run)
    : options_(options), is_silent_(options.is_quiet || run.rank.value_or(0) != 0) {}

void Notices::before_run(const Report& blank) {
  if (is_silent_) return;
  for (const std::string& line : notes_on(blank)) {
    if (is_new(line)) print_message("psrun", line);
  }
  const std::string warning =
      fmt::format("Simulation makes the program many times slower; use a small input.{}",
                  ProgressTitle::is_possible() ? " The terminal's title shows its progress." : "");
  if (blank.method.is_simulated() && is_new(warning)) print_message("psrun", warning);
}

void Notices::remember(const std::vector<TaskReport>& ended) {
  for (const TaskReport& task : ended) {
    for (const std::string& line : notes_on(task.report)) {
      if (!is_silent_ && waiting_.size() <= kMostCaveats && is_new(line)) waiting_.push_back(line);
    }
  }
}

void Notices::after_runs(const ReportStore& store, const ReportNames& names, const Execution& run) {
  if (is_silent_) return;
  if (waiting_.size() > kMostCaveats) waiting_.back() = "The reports hold more notes.";
  for (const std::string& line : waiting_) print_message("psrun", line);
  if (!store.resource_files().empty()) {
    print_message("psrun", "wrote " + abridged_list(store.resource_files()));
  }
  const std::vector<std::string>& files = store.report_files();
  if (files.empty()) return;
  if (options_.against) {
    const std::string folders =
        as_operands({options_.output + kBaselineFolder, options_.output + kCurrentFolder});
    return print_message("psrun",
                         "wrote the reports of both; next: psprocess --baseline " + folders);
  }
  const bool are_many = files.size() > kMostNamedFiles;
  std::string line = "wrote " + (are_many ? counted(files.size(), "report") : join(files, ", "));
  if (run.rank) line += " for rank 0";
  if (options_.format == Format::kXml) {
    line += "; next: psprocess " + (are_many || run.rank ? names.pattern(run) : as_operands(files));
  }
  print_message("psrun", line);
}

}  // namespace pskit::psrun
