// The text that `perf script` prints, which most viewers of timelines read.
#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/views/stack_exports.hpp"

namespace pskit::psprocess {
namespace {

// Viewers run in a browser, and each sample repeats its stack.
constexpr uint64_t kMostListedSamples = 500000;

// Readers split their fields at spaces.
std::string as_word(std::string_view name) {
  std::string word = printable(name);
  std::ranges::replace(word, ' ', '_');
  return word;
}

class SampleLister {
 public:
  SampleLister(const Column& column, uint64_t stride)
      : event_(fmt::format("{} {}:", cost_text(column, stride), as_word(column.event.name))),
        stride_(stride) {}

  void add(const Report& report) {
    const Profile profile = without_addresses(*report.profile());
    std::map<TaskKey, std::map<SliceNumber, std::vector<SampleId>>> threads;
    for (const SampleId id : samples_in_order(profile)) {
      const Labels& labels = profile.labels[profile.samples[id].labels];
      if (labels.slice != 0) threads[labels.thread][labels.slice].push_back(id);
    }
    for (const auto& [thread, slices] : threads) {
      threads_.push_back(thread_text(report.execution, profile, thread));
      for (const auto& [slice, samples] : slices)
        spread_over(profile.timeline.value().span_of(slice), samples, profile);
    }
  }

  std::string text() {
    std::ranges::sort(entries_, std::less());
    std::string text;
    for (const auto& [time, thread, stack] : entries_)
      text += fmt::format("{} [000] {:.6f}: {}\n{}\n", threads_[thread], seconds_in(time), event_,
                          stacks_[stack]);
    return text;
  }

 private:
  struct Entry {
    uint64_t time;
    size_t thread;
    uint32_t stack;
    auto operator<=>(const Entry&) const = default;
  };

  static std::string cost_text(const Column& column, uint64_t samples) {
    return fmt::format("{:.0f}", cost_of(samples, column));
  }

  // Reports keep no thread ids, and the pids of two hosts may be equal, so threads are numbered.
  std::string thread_text(const Execution& run, const Profile& profile, TaskKey key) const {
    std::string name = run.thread_name.empty() ? run.command : run.thread_name;
    int64_t pid = run.pid;
    if (key != 0) {
      const Thread& thread = profile.threads.at(key);
      name = thread.is_coarsened ? kCoarsenedName : thread.name;
      pid = profile.processes.at(thread.process).pid;
    }
    if (run.rank) name = fmt::format("rank{}:{}", *run.rank, name);
    // A line that starts with '#' is a comment.
    if (name.size() < 2 || name.starts_with('#')) name.insert(0, "thread:");
    return fmt::format("{} {}/{}", as_word(name), pid, threads_.size() + 1);
  }

  static std::string stack_text(const Profile& profile, const Sample& sample) {
    const Labels& labels = profile.labels[sample.labels];
    std::string text;
    if (labels.state > ThreadState::kRunning) {
      text = fmt::format("\t0 [{}{}{}] ([state])\n", name_of(labels.state),
                         labels.cause != WaitCause::kNone ? ": " : "", name_of(labels.cause));
    }
    for (StackId at = sample.stack; at != 0; at = profile.stacks[at].caller) {
      const Place place = place_of(profile, profile.stacks[at].location);
      text +=
          fmt::format("\t0 {} ({})\n", printable(function_or_module(place)), as_word(place.module));
    }
    return text;
  }

  void spread_over(TimeSpan span, const std::vector<SampleId>& samples, const Profile& profile) {
    uint64_t total = 0;
    for (const SampleId id : samples) total += profile.value(id, 0);
    uint64_t end = 0;
    for (const SampleId id : samples) {
      end += profile.value(id, 0);
      if (next_ >= end) continue;
      const uint32_t stack = stacks_.intern(stack_text(profile, profile.samples[id]));
      for (; next_ < end; next_ += stride_) {
        const double share = (static_cast<double>(next_) + 0.5) / static_cast<double>(total);
        entries_.push_back(
            {span.from + static_cast<uint64_t>(share * static_cast<double>(span.length())),
             threads_.size() - 1, stack});
      }
    }
    next_ -= total;
  }

  std::string event_;
  uint64_t stride_;
  uint64_t next_ = 0;  // the samples to pass over before one is listed
  std::vector<std::string> threads_;
  Interner<std::string> stacks_;
  std::vector<Entry> entries_;
};

}  // namespace

std::string perf_script_view(const Analysis& analysis, const ViewOptions& /*options*/) {
  const Part& part = only_profile(analysis, "timed stacks");
  const uint64_t stride = part.samples() / (kMostListedSamples + 1) + 1;
  SampleLister lister(part.column(), stride);
  for (const Report& report : part.reports) lister.add(report);
  const Timeline& timeline = part.profile()->timeline.value();
  return fmt::format(
      "# ========\n# From {} s to {} s of the run. Each sample's time is known to a slice of {} s, "
      "and "
      "those of a slice are spread evenly over it.\n{}# ========\n#\n{}",
      seconds_text(timeline.span.from), seconds_text(timeline.span.to),
      seconds_text(timeline.slice_ns),
      stride > 1 ? fmt::format("# One sample in {} is listed.\n", stride) : "", lister.text());
}

}  // namespace pskit::psprocess
