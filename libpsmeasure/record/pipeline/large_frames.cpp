#include "libpsmeasure/record/pipeline/large_frames.hpp"

#include <algorithm>

namespace pskit {
namespace {

constexpr uint64_t kLivePageBytes = 4096;
constexpr size_t kMostLivePages = 32;
constexpr size_t kMostPrograms = 4096;
// Looking takes at most one part in this many of the time, after a first burst.
constexpr uint64_t kRestPerLook = 50;
constexpr uint64_t kBurstNs = 200000000;
// A look that took longer was kept waiting for a CPU.
constexpr uint64_t kLongestLookNs = 1000000;

}  // namespace

void LargeFrames::complete(const Record& record, const Snapshot& snapshot,
                           const AddressSpace& space, Backtrace& trace) {
  const Program program{record.pid, trace.frames.back().module};
  const bool lacks_root = trace.ends_at_main && !frames_above_main_.contains(program);
  const bool is_short = snapshot.stack.size() < kStackSnapshotBytes;
  const uint64_t start = monotonic_time();
  if ((lacks_root || is_short || on_missing_pages_) && rested_at_ < start + kBurstNs) {
    // The id may have passed to a process that is none of this run's.
    if (has_lived_since(record.pid, record.time))
      look_at_live_stack(record, snapshot, space, trace);
    rested_at_ = std::max(rested_at_, start) +
                 std::min(monotonic_time() - start, kLongestLookNs) * kRestPerLook;
  }
  const auto root = frames_above_main_.find(program);
  if (!trace.ends_at_main || root == frames_above_main_.end() ||
      trace.frames.size() + root->second.size() > kMaxStackDepth) {
    return;
  }
  trace.frames.insert(trace.frames.end(), root->second.begin(), root->second.end());
  trace.is_truncated = false;
}

void LargeFrames::look_at_live_stack(const Record& record, const Snapshot& snapshot,
                                     const AddressSpace& space, const Backtrace& trace) {
  if (!on_missing_pages_) memory_of(record.pid, snapshot.stack_start(), kStackSnapshotBytes);

  std::map<uint64_t, std::string> pages;
  Snapshot live = snapshot;
  live.read_missing = [&](uint64_t address) -> std::optional<uint64_t> {
    const uint64_t page = address - address % kLivePageBytes;
    if (!pages.contains(page)) {
      if (pages.size() == kMostLivePages) return std::nullopt;
      pages[page] = memory_of(record.pid, page, kLivePageBytes);
    }
    return word_in(pages[page], address - page);
  };
  const Backtrace now = unwinder_.unwind(live, space);

  std::vector<uint64_t> missing;
  for (const auto& [page, bytes] : pages) {
    if (!bytes.empty()) missing.push_back(page);
  }
  if (on_missing_pages_) on_missing_pages_(record.tid, missing);

  const auto [own, above] = std::ranges::mismatch(trace.frames, now.frames);
  if (!trace.ends_at_main || now.is_truncated || own != trace.frames.end()) return;
  if (frames_above_main_.size() == kMostPrograms) frames_above_main_.clear();
  frames_above_main_.try_emplace({record.pid, trace.frames.back().module}, above, now.frames.end());
}

}  // namespace pskit
