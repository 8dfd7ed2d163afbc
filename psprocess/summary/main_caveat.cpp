#include "psprocess/summary/main_caveat.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "psprocess/analysis/advice.hpp"

namespace pskit::psprocess {
namespace {

// The worst first.
enum class Gravity {
  kRunWentWrong,
  kNotComparable,
  kMuchIsMissing,
  kTooFewSamples,
  kOtherEvent,
  kSomeIsMissing,
  kEstimated,
  kNone
};

// A gap of this share can change which function comes first.
constexpr double kLargeGap = 0.2;

// Its amount is of the profile's own event.
bool is_gap(CaveatKind kind) {
  using enum CaveatKind;
  constexpr std::array kGaps = {kLost,      kUnfocusable, kOtherDomain, kLastPeriods,
                                kUnsampled, kUntimedGap,  kTruncated,   kUnnamed};
  return std::ranges::find(kGaps, kind) != kGaps.end();
}

bool is_in_no_sample(CaveatKind kind) {
  using enum CaveatKind;
  return kind == kOtherDomain || kind == kLastPeriods || kind == kUnsampled;
}

double share_missing(const Caveat& caveat, const Report& report) {
  using enum CaveatKind;
  if (report.profile() == nullptr) return 0;
  const auto samples = static_cast<double>(report.profile()->total_samples(0));
  const auto amount = static_cast<double>(caveat.amount);
  if (caveat.kind == kTruncated || caveat.kind == kUnnamed) return amount / std::max(samples, 1.0);
  const bool is_in_samples = caveat.kind == kLost || caveat.kind == kUnfocusable;
  const double more =
      is_in_samples ? amount : amount / static_cast<double>(report.profile()->columns[0].period);
  return more / std::max(samples + more, 1.0);
}

Gravity gravity_of(const Caveat& caveat, const Report& report) {
  using enum CaveatKind;
  if (is_gap(caveat.kind)) {
    const double share = share_missing(caveat, report);
    return share >= kLargeGap ? Gravity::kMuchIsMissing
           : share >= 0.02    ? Gravity::kSomeIsMissing
                              : Gravity::kNone;
  }
  switch (caveat.kind) {
    case kFailed:
    case kKilled:
    case kIncomplete:
    case kNoAgent:
    case kRegionsFull:
    case kRegionsDamaged:
      return Gravity::kRunWentWrong;
    case kThrottled:
    case kLostRecords:
    case kSharedLoss:
      return Gravity::kMuchIsMissing;
    case kSubstituted:
      return report.method.is_simulated() ? Gravity::kNone : Gravity::kOtherEvent;
    case kUnavailable:
    case kRefusedMarks:
    case kMissedCalls:
      return Gravity::kSomeIsMissing;
    case kSimulated:
    case kMultiplexed:
    case kThinnedTimes:
    case kSkid:
    case kCoarsenedStacks:
      return Gravity::kEstimated;
    default:
      return Gravity::kNone;
  }
}

std::string text_of(const Caveat& caveat, const Report& report) {
  if (caveat.kind == CaveatKind::kFailed)
    return fmt::format(
        "The program ended with exit status {}, so it may not have done all its work.",
        caveat.amount);
  if (caveat.kind == CaveatKind::kUnnamed) {
    const std::vector<std::string> notes = mapping_notes(report);
    const auto cause = std::ranges::find_if(
        notes, [](const std::string& note) { return contains(note, "no names"); });
    return cause != notes.end() ? *cause : "";
  }
  if (caveat.kind != CaveatKind::kUnavailable) return sentence_for(caveat, report);
  Caveats all;
  for (const Caveat& other : report.caveats.of_kind(caveat.kind)) all.add(other);
  return sentences_for(all, report).front();
}

// How it stands to the summary's other figures, which are means of runs and shares of samples.
std::string bearing_of(const Caveat& caveat, const Part& part, const Analysis& analysis) {
  const size_t runs = part.merged.runs.size();
  std::string text =
      runs > 1 && is_gap(caveat.kind) ? fmt::format(" That is the sum of {} runs.", runs) : "";
  if (caveat.kind == CaveatKind::kOtherDomain && !analysis.comparison)
    text += " Shares are of the rest.";
  return text;
}

// Where the hottest code has no names or no lines, the advice on its module says why.
std::string naming_advice(const Part& part) {
  if (part.own_code.rows.empty()) return "";
  const Row& top = part.own_code.rows.front();
  if (top.line > 0 || top.labels->category == Category::kMpi ||
      top.labels->category == Category::kOpenMp)
    return "";
  for (const std::string& note : mapping_notes(part.report())) {
    if (note.starts_with(top.module)) return note;
  }
  return "";
}

}  // namespace

std::string main_caveat(const Analysis& analysis) {
  Gravity worst = Gravity::kNone;
  std::string text;
  const auto weigh = [&](Gravity gravity, const std::string& own) {
    if (gravity >= worst || own.empty()) return;
    worst = gravity;
    text = own;
  };
  constexpr std::string_view kWarning = "WARNING: ";
  for (const std::string& note :
       analysis.comparison ? analysis.comparison->notes : std::vector<std::string>()) {
    if (note.starts_with(kWarning)) weigh(Gravity::kNotComparable, note.substr(kWarning.size()));
  }
  for (const Part& part : analysis.parts) {
    const std::optional<std::string> waiting = waiting_warning(part.merged);
    for (const Caveat& caveat : caveats_of(part.report())) {
      // The waiting is more than all the CPU time, sampled or not.
      if (waiting && is_in_no_sample(caveat.kind)) continue;
      const std::string own = text_of(caveat, part.report());
      weigh(gravity_of(caveat, part.report()),
            own.empty() ? own : own + bearing_of(caveat, part, analysis));
    }
    weigh(Gravity::kMuchIsMissing, waiting.value_or(""));
    weigh(Gravity::kTooFewSamples, sample_warning(part.merged).value_or(""));
    weigh(Gravity::kSomeIsMissing, naming_advice(part));
  }
  return text;
}

}  // namespace pskit::psprocess
