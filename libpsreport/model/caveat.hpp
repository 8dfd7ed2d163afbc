// What keeps a number from being taken for something else, as data. So merging adds caveats up, and
// budgets decide from them. caveat_text.hpp words them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

// In the order in which they are told. Each comment says what `amount` counts. A kind that is
// "found" is not stored: caveats_of() finds it in the rest of the report.
enum class CaveatKind {
  kSimulated,         // found
  kPart,              // found; only a part of the run is covered
  kFiltered,          // samples that psprocess was told to leave out, by the options in `reason`
  kUnfocusable,       // samples that --focus left out, and whose missing callers might have matched
  kSubstituted,       // `replacement` was measured in place of `event`
  kUnavailable,       // `event` was not measured
  kNote,              // of the method; it leaves no gap in any number
  kSkid,              // samples of `event` land after their cause, for `reason`
  kInferredRegions,   // the OpenMP regions of some waiting workers are
  kRefusedMarks,      // calls to begin or end a region
  kMissedCalls,       // calls that the exact counts lack
  kRegionsFull,       // the memory for regions and call counts ran out
  kRegionsDamaged,    // the program overwrote that memory
  kFailed,            // found; the exit status
  kKilled,            // found; the signal
  kIncomplete,        // found
  kNoAgent,           // some processes were not sampled, for `reason`
  kLost,              // samples that did not fit a buffer
  kSharedLoss,        // reports whose own part of those is unknown, and is in the run's first
  kLostRecords,       // records of threads, mappings and final counts that did not fit
  kThrottled,         // times that the kernel paused sampling
  kMultiplexed,       // found
  kTruncated,         // found; samples whose outermost callers are missing
  kCoarsenedStacks,   // found; samples
  kCoarsenedThreads,  // found; samples. A sum, which has no threads, stores it
  kThinnedTimes,      // the samples are scaled up from those that kept their times
  kUntimedGap,        // of the event: what the whole run has in no sample, beside a part of it
  kOtherDomain,       // of the event: what fell in the domain that was not sampled
  kLastPeriods,       // of the event: what threads did in their last, unfinished periods
  kUnsampled,         // found; of the event: the rest that is in no sample, with no known cause
  kUnnamed,           // found; samples whose function is unknown
};

std::string_view name_of(CaveatKind kind);
std::optional<CaveatKind> caveat_kind_named(std::string_view name);

struct Caveat {
  CaveatKind kind = CaveatKind::kNote;
  std::string event{};  // empty where it concerns them all
  uint64_t amount = 0;
  std::string reason{};  // for a note, all of its text
  std::string replacement{};
  size_t place = 0;  // of an unavailable event among the config's, from 1; 0 where it is unknown
  bool is_remark = false;  // a note that asks for no action
  auto operator<=>(const Caveat&) const = default;
};

Caveat note(std::string text);
Caveat remark(std::string text);
Caveat unavailable(std::string event, std::string reason);
Caveat substituted(std::string requested, std::string used, std::string reason);

// In the order of their kinds, and within a kind as they came.
class Caveats {
 public:
  Caveats() = default;
  Caveats(std::initializer_list<Caveat> caveats);

  // One that differs from another only in its amount is added to that one.
  void add(Caveat caveat);
  void add(const Caveats& more);
  // The same, unless its amount is 0.
  void add_amount(CaveatKind kind, const std::string& event, uint64_t amount);
  void remove(CaveatKind kind);

  std::vector<Caveat> of_kind(CaveatKind kind) const;
  bool has(CaveatKind kind) const { return !of_kind(kind).empty(); }
  uint64_t amount_of(CaveatKind kind) const;
  // Without those that count the samples of other events.
  Caveats for_column(const std::string& event) const;

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  bool operator==(const Caveats&) const = default;

 private:
  std::vector<Caveat> all_;
};

}  // namespace pskit
