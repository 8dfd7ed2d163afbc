#include "libpshwpc/region_recorder.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>

#include "common/clock.hpp"
#include "libpshwpc/include/pshwpc.h"
#include "libpsmeasure/record/sources/simulated/client_requests.hpp"

namespace pskit::api {

RegionRecorder::RegionRecorder(RegionMemory& memory, layout::Thread& thread)
    : memory_(memory),
      thread_(thread),
      counters_(memory.counters(), memory.requests().has_two_kinds),
      before_(memory.counters().size()),
      now_(memory.counters().size()) {
  if (memory.requests().logs_changes) {
    log_ = memory.take_log();
    if (log_ == nullptr) throw std::bad_alloc();
    thread.log.set(memory.offset_of(log_));
  }
  current_ = add_entry(nullptr, "");
  counters_.read(before_.data());
  time_before_ = monotonic_time();
  thread.counter_error.set(static_cast<uint64_t>(counters_.error()));
}

int RegionRecorder::begin(std::string_view name) {
  Entry* entry = current_->last_entered;
  if (entry == nullptr || entry->name != name) {
    if (name.empty() || name.size() > layout::kMaxNameBytes) return refuse(PS_ERROR_BAD_NAME);
    if (current_->depth == kMaxRegionDepth) return refuse(PS_ERROR_TOO_DEEP);
    entry = current_->last_entered = child_named(name);
  }
  entry->node->calls.add(1);
  move_to(entry);
  return PS_SUCCESS;
}

int RegionRecorder::end(std::string_view name) noexcept {
  if (current_->parent == nullptr || current_->name != name) return refuse(PS_ERROR_UNBALANCED);
  move_to(current_->parent);
  return PS_SUCCESS;
}

std::vector<std::string> RegionRecorder::open_regions() const {
  std::vector<std::string> names;
  for (const Entry* entry = current_; entry->parent != nullptr; entry = entry->parent) {
    names.insert(names.begin(), entry->name);
  }
  return names;
}

void RegionRecorder::inherit(const std::vector<std::string>& regions) {
  for (const std::string& name : regions) move_to(child_named(name));
}

RegionRecorder::Entry* RegionRecorder::child_named(std::string_view name) {
  const auto found = current_->children.find(name);
  return found != current_->children.end() ? found->second : add_entry(current_, name);
}

RegionRecorder::Entry* RegionRecorder::add_entry(Entry* parent, std::string_view name) {
  const size_t sum_bytes = now_.size() * sizeof(layout::Sum);
  auto* node = memory_.allocate<layout::Node>(sum_bytes + name.size());
  if (node == nullptr) throw std::bad_alloc();
  Entry& entry = entries_.emplace_back(
      Entry{node, parent, parent != nullptr ? parent->depth + 1 : 0, std::string(name)});
  if (parent != nullptr) {
    parent->children.emplace(entry.name, &entry);
    node->parent = memory_.offset_of(parent->node);
  }
  node->previous = thread_.newest_node.get();
  node->name_bytes = name.size();
  // The page faults come now, and not inside the region.
  std::memset(layout::after<char>(node), 0, sum_bytes);
  std::ranges::copy(name, layout::after<char>(node) + sum_bytes);
  thread_.newest_node.set(memory_.offset_of(node));
  return &entry;
}

void RegionRecorder::move_to(Entry* next) noexcept {
  const layout::Offset offset = memory_.offset_of(next->node);
  if (memory_.requests().is_simulated) {
    if (memory_.requests().dumps_counts) dump_counts(offset);
  } else {
    counters_.read(now_.data());
    const uint64_t time = monotonic_time();
    add_to(*current_->node, time);
    if (log_ != nullptr) {
      const uint64_t length = thread_.log_length.get();
      log_[length % layout::kLogEntries].time.set(time);
      log_[length % layout::kLogEntries].node.set(offset);
      thread_.log_length.set(length + 1);
    }
  }
  current_ = next;
  thread_.current_node.set(offset);
}

void RegionRecorder::add_to(layout::Node& node, uint64_t time) noexcept {
  if (counters_.error() != 0) thread_.counter_error.set(static_cast<uint64_t>(counters_.error()));
  auto* sums = layout::after<layout::Sum>(&node);
  for (size_t i = 0; i < now_.size(); ++i) {
    sums[i].value.add(now_[i].value - before_[i].value);
    sums[i].enabled.add(now_[i].enabled - before_[i].enabled);
    sums[i].running.add(now_[i].running - before_[i].running);
  }
  before_.swap(now_);
  node.nanoseconds.add(time - std::exchange(time_before_, time));
}

// The simulator counts these instructions too, so they are few.
void RegionRecorder::dump_counts(layout::Offset next) noexcept {
  std::array<char, 64> label{};
  char* end = std::ranges::copy(std::string_view(layout::kDumpLabel), label.data()).out;
  for (const layout::Offset node : {memory_.offset_of(current_->node), next}) {
    *end++ = ' ';
    end = std::to_chars(end, end + std::numeric_limits<layout::Offset>::digits10 + 1, node).ptr;
  }
  if (!dump_thread_counts(label.data())) thread_.is_uncounted.set(1);
}

int RegionRecorder::refuse(int code) noexcept {
  thread_.refused_marks.add(1);
  return code;
}

}  // namespace pskit::api
