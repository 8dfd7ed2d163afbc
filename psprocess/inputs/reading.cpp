#include "psprocess/inputs/reading.hpp"

#include <unistd.h>

#include <chrono>
#include <unordered_set>

#include "common/console.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "libpsreport/xml/xml_parser.hpp"
#include "psprocess/inputs/in_parallel.hpp"
#include "psprocess/inputs/unpacker.hpp"

namespace pskit::psprocess {
namespace {

// Equal for a raw report and its processed form, and for no two measurements.
std::string measurement_of(const Report& report) {
  const Execution& run = report.execution;
  std::string key =
      fmt::format("{} {} {} {} {} {} {:.6f} {}", run.run, run.hostname, run.rank.value_or(0),
                  run.pid, run.thread, run.date, run.wall_seconds.value_or(0), report.annotation);
  if (const Profile* profile = report.profile()) {
    const Column& column = profile->columns.front();
    return fmt::format("{} {} {} {}", key, column.event.name, column.period,
                       profile->total_samples(0));
  }
  for (const EventCount& entry : report.counts()->events)
    key += fmt::format(" {} {}", entry.event.name, entry.count.value);
  return key;
}

struct Parsed {
  std::vector<Report> reports{};
  std::string failure{};
  bool is_put_off = false;
};

// `take_early`, if given, gets the reports of a large document as they come.
Parsed parse(const InputFile& file, bool puts_off_processed, Times times,
             const std::function<void(const InputFile&, std::vector<Report>)>& take_early) {
  constexpr size_t kMostWaiting = 64;
  try {
    if (file.path != "-" && !exists(file.path))
      fail("{} does not exist; {}", file.path, newest_reports_in(directory_of(file.path)));
    Unpacker bytes(file.path);
    if (bytes.start().starts_with("\177ELF"))
      fail("{} is a program, not a report; put -e before it", file.path);
    const std::string root = root_element_of(bytes.start());
    if (file.was_scanned && !root.empty() && !is_report_element(root)) return {};
    if (puts_off_processed && root.ends_with("profilereport") && !is_pipe(file)) {
      return {.is_put_off = true};
    }
    Parsed parsed;
    read_reports([&](char* buffer, size_t size) { return bytes.read(buffer, size); }, bytes.name(),
                 [&](Report report) {
                   parsed.reports.push_back(std::move(report));
                   if (!take_early || parsed.reports.size() < kMostWaiting) return;
                   take_early(file, std::exchange(parsed.reports, {}));
                 },
                 times);
    return parsed;
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
}

// A line on the terminal, once reading has lasted long enough to wonder about.
class Progress {
 public:
  explicit Progress(size_t total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void advance() {
    ++done_;
    if (!is_terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + kPeriod;
    is_shown_ = true;
    write_all(STDERR_FILENO, fmt::format("\rpsprocess: read {} of {}", with_commas(done_),
                                         counted(total_, "file")));
  }

  void clear() {
    if (std::exchange(is_shown_, false)) write_all(STDERR_FILENO, "\r\x1b[K");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPeriod{200};

  size_t total_;
  size_t done_ = 0;
  bool is_terminal_ = ::isatty(STDERR_FILENO) == 1;
  bool is_shown_ = false;
  Clock::time_point next_ = Clock::now() + kPeriod;
};

}  // namespace

void read_inputs(const std::vector<InputFile>& files, bool keeps_going, Times times,
                 const std::function<void(Report)>& consume, bool is_quiet) {
  start_libxml2();
  Progress progress(files.size());
  const auto warn = [&](const std::string& text) {
    progress.clear();
    if (!is_quiet) print_message("psprocess", text);
  };
  std::unordered_set<std::string> measurements;
  std::unordered_set<std::string> repeating;  // the files that were pointed out
  std::vector<InputFile> put_off;
  std::mutex consuming;
  const auto take_reports = [&](const InputFile& file, std::vector<Report> reports) {
    const std::lock_guard lock(consuming);
    for (Report& report : reports) {
      if (measurements.insert(measurement_of(report)).second) {
        consume(std::move(report));
      } else if (!file.was_scanned && repeating.insert(file.path).second) {
        warn(file.path + " repeats a measurement of another input; it counts once");
      }
    }
  };
  // A file that is left out must leave nothing behind, so then none is taken before its end.
  std::function<void(const InputFile&, std::vector<Report>)> take_early;
  if (!keeps_going) take_early = take_reports;
  const auto take = [&](const InputFile& file, Parsed parsed) {
    if (parsed.is_put_off) return put_off.push_back(file);
    if (!parsed.failure.empty()) {
      if (!keeps_going)
        fail("{}{}", parsed.failure,
             files.size() > 1 ? "\n--keep-going reads the other files" : "");
      warn("left out: " + parsed.failure);
    }
    take_reports(file, std::move(parsed.reports));
    progress.advance();
  };
  in_parallel(
      files, [&](const InputFile& file) { return parse(file, true, times, take_early); }, take);
  in_parallel(
      std::vector(put_off),
      [&](const InputFile& file) { return parse(file, false, times, take_early); }, take);
  if (measurements.empty())
    fail("no counting or profile report was read; {}", newest_reports_in("."));
}

}  // namespace pskit::psprocess
