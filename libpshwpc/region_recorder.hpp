#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "libpshwpc/own_counters.hpp"
#include "libpsmeasure/record/sources/regions/region_memory.hpp"

namespace pskit::api {

// One thread's regions, used only by it. At each begin and end, all since the last one is added to
// the region that the thread was in, so the region memory never holds half of a measurement.
class RegionRecorder {
 public:
  // Throws std::bad_alloc where the region memory is full.
  RegionRecorder(RegionMemory& memory, layout::Thread& thread);

  // These return a code. Only a region's first entry allocates, and so can throw.
  int begin(std::string_view name);
  int end(std::string_view name) noexcept;

  // Brings the region memory up to date.
  void settle() noexcept { move_to(current_); }

  // Outermost first.
  std::vector<std::string> open_regions() const;
  // For a forked child: it enters its parent's regions, and counts no call.
  void inherit(const std::vector<std::string>& regions);
  void close_counters() noexcept { counters_.close(); }

 private:
  struct Entry {
    layout::Node* node = nullptr;
    Entry* parent = nullptr;
    size_t depth = 0;
    std::string name;
    Entry* last_entered = nullptr;
    std::unordered_map<std::string_view, Entry*> children{};
  };

  Entry* child_named(std::string_view name);
  Entry* add_entry(Entry* parent, std::string_view name);
  void move_to(Entry* next) noexcept;
  void add_to(layout::Node& node, uint64_t time) noexcept;
  void dump_counts(layout::Offset next) noexcept;
  int refuse(int code) noexcept;

  RegionMemory& memory_;
  layout::Thread& thread_;
  OwnCounters counters_;
  std::deque<Entry> entries_;
  Entry* current_ = nullptr;
  layout::Change* log_ = nullptr;
  std::vector<Reading> before_;
  std::vector<Reading> now_;
  uint64_t time_before_ = 0;
};

}  // namespace pskit::api
