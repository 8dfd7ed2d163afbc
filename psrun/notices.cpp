#include "psrun/notices.hpp"

#include "common/console.hpp"
#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/lists.hpp"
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

// Equal for caveats that differ only in their figures.
std::string topic_of(const Caveat& caveat) {
  std::string reason = caveat.reason;
  if (caveat.kind == CaveatKind::kIncomplete || caveat.kind == CaveatKind::kNoAgent)
    std::erase_if(reason, [](char c) { return c >= '0' && c <= '9'; });
  return fmt::format("{}\n{}\n{}", name_of(caveat.kind), caveat.event, reason);
}

// From the caveat of the simulation itself, and those of the events that it stands in for.
std::string simulation_notice(const std::vector<Caveat>& caveats) {
  std::vector<std::string> events;
  std::vector<std::string> reasons;
  for (const Caveat& caveat : caveats) {
    if (caveat.kind != CaveatKind::kSubstituted) continue;
    events.push_back(caveat.event);
    add_once(reasons, caveat.reason);
  }
  return fmt::format(
      "SIMULATED: {}Valgrind's model of this CPU gives {}. That is many times slower, so use a "
      "small input{}.",
      events.empty() ? "" : join(reasons, "; ") + ", so ",
      events.empty() ? "the numbers" : abridged_list(events),
      ProgressTitle::is_possible() ? "; the terminal's title shows the progress" : "");
}

}  // namespace

Notices::Notices(const Options& options, const Execution& run)
    : options_(options), is_silent_(options.is_quiet || run.rank.value_or(0) != 0) {}

void Notices::before_run(const Report& blank) {
  if (is_silent_) return;
  Caveats loud;
  std::vector<Caveat> simulated;
  for (const Caveat& caveat : caveats_of(blank)) {
    if (!topics_.try_emplace(topic_of(caveat)).second || !is_warning(caveat, blank)) continue;
    if (caveat.kind == CaveatKind::kSimulated) {
      simulated.insert(simulated.begin(), caveat);
    } else if (caveat.kind == CaveatKind::kSubstituted && caveat.replacement == "simulation") {
      simulated.push_back(caveat);
    } else {
      loud.add(caveat);
    }
  }
  if (!simulated.empty()) print_message("psrun", simulation_notice(simulated));
  for (const std::string& line : sentences_for(loud, blank)) print_message("psrun", line);
}

void Notices::remember(const std::vector<TaskReport>& ended) {
  for (size_t i = 0; !is_silent_ && i < ended.size(); ++i) {
    const Report& report = ended[i].report;
    for (const Caveat& caveat : caveats_of(report)) {
      if (!is_warning(caveat, report)) continue;
      const auto known = topics_.find(topic_of(caveat));
      if (known != topics_.end() && known->second.reports == 0) continue;
      if (known == topics_.end() && waiting_.size() > kMostCaveats) continue;
      std::string sentence = sentence_for(caveat, report);
      if (sentence.empty()) continue;
      Told& told = topics_[topic_of(caveat)];
      if (told.reports++ == 0) waiting_.push_back(&told);
      if (told.reports > 1 && caveat.amount <= told.amount) continue;
      told.amount = caveat.amount;
      told.sentence = std::move(sentence);
    }
  }
}

void Notices::after_runs(const ReportStore& store, const ReportNames& names, const Execution& run) {
  if (is_silent_) return;
  for (size_t i = 0; i < std::min(waiting_.size(), kMostCaveats); ++i) {
    const Told& told = *waiting_[i];
    const bool is_worst = told.reports > 1 && told.amount > 0;
    print_message("psrun", is_worst ? fmt::format("{} That is the worst of {} such reports.",
                                                  told.sentence, with_commas(told.reports))
                                    : told.sentence);
  }
  if (waiting_.size() > kMostCaveats) print_message("psrun", "The reports hold more notes.");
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
