#include "libpsreport/model/caveat_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// What follows the names of the events that share it; empty for the other kinds.
std::string predicate_of(const Caveat& caveat) {
  if (caveat.kind == CaveatKind::kUnavailable) return "unavailable: " + caveat.reason;
  if (caveat.kind != CaveatKind::kSubstituted) return "";
  return fmt::format("replaced by {}: {}", caveat.replacement, caveat.reason);
}

std::string unsampled_sentence(const Caveat& caveat, const Report& report, const Column& column) {
  const auto amount = static_cast<double>(caveat.amount);
  const double share = amount / static_cast<double>(column.total.value().value);
  if (!is_notable(caveat.amount, column)) return "";
  if (caveat.kind == CaveatKind::kOtherDomain) {
    return fmt::format(
        "{} of {} time ({:.0f}% of the CPU time) was not sampled; `psrun -d all` samples it.",
        amount_of(column.event, caveat.amount), report.method.domain == "user" ? "system" : "user",
        100 * share);
  }
  std::string text = fmt::format("{:.0f}% of {} ({}) is in no sample", 100 * share, caveat.event,
                                 amount_of(column.event, caveat.amount));
  if (caveat.kind == CaveatKind::kUnsampled) {
    // These may be its cause, and are told already.
    if (report.caveats.for_column(caveat.event).amount_of(CaveatKind::kThrottled) > 0 ||
        report.caveats.has(CaveatKind::kNoAgent) || report.execution.incomplete) {
      return "";
    }
    return text + ", and is unexplained.";
  }
  text +=
      ". Each thread's last, unfinished period escapes sampling, so short threads and processes "
      "are under-counted";
  const uint64_t lower =
      std::max(column.period / 10, lowest_useful_threshold(column.event, report.method.engine));
  if (lower < column.period) {
    text += fmt::format("; a lower threshold, such as -t {}, sees more of them", lower);
  }
  if (report.method.engine == EngineKind::kTimer) {
    text += ". Timers also miss threads shorter than the kernel's tick";
  }
  return text + ".";
}

std::string part_sentence(const Report& report) {
  const TimeSpan part = report.execution.part.value_or(TimeSpan{});
  return fmt::format(
      "PART: this covers only the time from {} s to {} s of the run.{}{}", seconds_text(part.from),
      seconds_text(part.to),
      report.caveats.amount_of(CaveatKind::kLost) > 0 ? " Lost samples may be of any time." : "",
      report.regions.empty() && !report.has_calls()
          ? ""
          : " The figures that the library gives are the whole run's.");
}

// For a caveat about the samples of one column.
std::string sampling_sentence(const Caveat& caveat, const Report& report) {
  const Profile* profile = report.profile();
  const std::vector<std::string> events = report.events();
  const auto index = static_cast<size_t>(std::ranges::find(events, caveat.event) - events.begin());
  if (profile == nullptr || index == events.size()) return "";
  const Column& column = profile->columns[index];
  const std::string share = fmt::format("{} in {}", counted(caveat.amount, "sample"),
                                        with_commas(profile->total_samples(index)));
  switch (caveat.kind) {
    case CaveatKind::kFiltered: {
      const uint64_t kept = profile->total_samples(index);
      const uint64_t all = checked_sum(kept, caveat.amount);
      return fmt::format(
          "FILTERED: {} kept {:.1f}% of {} ({} of {}), and shares are of that.{}", caveat.reason,
          100 * static_cast<double>(kept) / static_cast<double>(std::max<uint64_t>(all, 1)),
          caveat.event, with_commas(kept), counted(all, "sample"),
          profile->callgraph == Callgraph::kNone
              ? " With no call stacks, only the sampled function can match."
              : "");
    }
    case CaveatKind::kUnfocusable:
      return fmt::format(
          "--focus left out {} whose outermost callers are missing, and might have matched.",
          counted(caveat.amount, "sample"));
    case CaveatKind::kLost:
      return fmt::format("LOST: {} of {} did not fit the buffer; raise the threshold.",
                         counted(caveat.amount, "sample"), caveat.event);
    case CaveatKind::kSharedLoss:
      return fmt::format(
          "LOST: which threads lost samples of {} is unknown, so the run's first report counts "
          "them for the others; raise the threshold.",
          caveat.event);
    case CaveatKind::kThrottled:
      return fmt::format(
          "THROTTLED: the kernel paused the sampling of {} {}, so hot code is under-counted; raise "
          "the threshold.",
          caveat.event, counted(caveat.amount, "time"));
    case CaveatKind::kMultiplexed:
      return fmt::format("MULTIPLEXED: {} had a counter, and was sampled, for {:.1f}% of the time.",
                         caveat.event, 100 * column.total.value().measured_fraction);
    case CaveatKind::kTruncated:
      return fmt::format(
          "{} outermost callers of {} are missing: the stack was deeper than what is copied, or "
          "passed through code with no {}.",
          is_warning(caveat, report) ? "TRUNCATED: the" : "The", share,
          profile->callgraph == Callgraph::kFramePointers ? "frame pointer" : "unwind table");
    case CaveatKind::kCoarsenedStacks:
      return fmt::format(
          "COARSENED: there were too many distinct stacks to keep, so the rarest, those of {}, "
          "have {} in place of their inner callers. Self cost is exact; the inclusive cost of "
          "those callers is too low. A higher threshold gives fewer stacks.",
          share, kCoarsenedName);
    case CaveatKind::kCoarsenedThreads:
      return fmt::format(
          "COARSENED: there were too many threads and processes to keep apart, so the lightest, "
          "with {}, are shown together as {}. psrun -f or -p keeps them apart.",
          share, kCoarsenedName);
    case CaveatKind::kUntimedGap:
      return fmt::format("Of the whole run's {}, {} is in no sample; some may be in this part.",
                         caveat.event, amount_of(column.event, caveat.amount));
    case CaveatKind::kOtherDomain:
    case CaveatKind::kLastPeriods:
    case CaveatKind::kUnsampled:
      return unsampled_sentence(caveat, report, column);
    default:
      return "";
  }
}

}  // namespace

bool is_warning(const Caveat& caveat, const Report& report) {
  // Nearly any run has a few cut stacks, in the dynamic loader or in hand-written code.
  constexpr uint64_t kNotableOneIn = 50;
  const Profile* profile = report.profile();
  if (caveat.kind == CaveatKind::kInferredRegions) return false;
  if (caveat.kind != CaveatKind::kTruncated || profile == nullptr) return !caveat.is_remark;
  const auto is_of_it = [&](const Column& column) { return column.event.name == caveat.event; };
  const auto index = static_cast<size_t>(std::ranges::find_if(profile->columns, is_of_it) -
                                         profile->columns.begin());
  return index < profile->columns.size() && caveat.amount > 1 &&
         caveat.amount >= profile->total_samples(index) / kNotableOneIn;
}

std::string sentence_for(const Caveat& caveat, const Report& report) {
  switch (caveat.kind) {
    case CaveatKind::kSimulated:
      return "SIMULATED: the numbers come from Valgrind's model of this CPU, not from its "
             "counters, and give no times or rates.";
    case CaveatKind::kPart:
      return part_sentence(report);
    case CaveatKind::kThinnedTimes:
      return "SCALED: there were too many samples for each to keep its time, so these "
             "are scaled up from the random share that did.";
    case CaveatKind::kSubstituted:
    case CaveatKind::kUnavailable:
      return caveat.event + ": " + predicate_of(caveat);
    case CaveatKind::kNote:
      return caveat.reason;
    case CaveatKind::kSkid:
      return fmt::format(
          "SKID: a sample of {} can land any number of instructions after its cause, since {}. "
          "Trust loops and functions more than single lines.",
          caveat.event, caveat.reason);
    case CaveatKind::kInferredRegions:
      return "The region of some waiting OpenMP workers is inferred: it is the one that their "
             "process was last sampled in, which can be wrong for regions shorter than a few "
             "periods.";
    case CaveatKind::kRefusedMarks:
      return fmt::format(
          "The library refused {} to begin or end a region; check the codes it returns.",
          counted(caveat.amount, "call"));
    case CaveatKind::kMissedCalls:
      return fmt::format(
          "The call counts miss {}, made while the library was at work or had no room.",
          counted(caveat.amount, "call"));
    case CaveatKind::kRegionsFull:
      return "The memory for regions and call counts ran out, so some are missing; check `ulimit "
             "-v` and `ulimit -f`.";
    case CaveatKind::kRegionsDamaged:
      return "The program overwrote the library's memory, so regions and call counts may be wrong "
             "or missing.";
    case CaveatKind::kLostRecords:
      return fmt::format(
          "LOST: {} of threads, processes and libraries did not fit the buffer, so some cost may "
          "be in the wrong module or report.",
          counted(caveat.amount, "record"));
    case CaveatKind::kKilled:
      return fmt::format(
          "The program was killed by signal {} ({}); the report covers the run until then.",
          caveat.amount, ::strsignal(static_cast<int>(caveat.amount)));
    case CaveatKind::kIncomplete:
    case CaveatKind::kNoAgent:
      return "INCOMPLETE: " + caveat.reason;
    case CaveatKind::kMultiplexed:
      if (report.profile() != nullptr) break;
      return "MULTIPLEXED: the events took turns on the counters, so counts are estimates, scaled "
             "up from part of the run.";
    default:
      break;
  }
  return sampling_sentence(caveat, report);
}

std::vector<std::string> sentences_for(const Caveats& caveats, const Report& report) {
  std::vector<std::string> sentences;
  for (const Caveat& caveat : caveats) {
    const std::string predicate = predicate_of(caveat);
    if (predicate.empty()) {
      add_once(sentences, sentence_for(caveat, report));
      continue;
    }
    std::vector<std::string> events;
    for (const Caveat& other : caveats) {
      if (other.reason == caveat.reason && predicate_of(other) == predicate) {
        events.push_back(other.event);
      }
    }
    add_once(sentences, abridged_list(events) + ": " + predicate);
  }
  std::erase(sentences, "");
  return sentences;
}

std::vector<std::string> notes_on(const Report& report) {
  return sentences_for(caveats_of(report), report);
}

}  // namespace pskit
