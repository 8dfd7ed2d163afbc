#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsmeasure/record/pipeline/results.hpp"
#include "libpsmeasure/record/sources/regions/region_memory.hpp"
#include "libpsmeasure/record/sources/regions/thread_events.hpp"

namespace pskit {

// A copy of one thread's regions as they stand. Nothing on the region memory is trusted.
class RegionTree {
 public:
  RegionTree(const RegionMemory& memory, const layout::Thread& thread);

  bool is_damaged() const { return is_damaged_; }
  // The path of the innermost region that the thread has begun and not ended; empty for none.
  const std::string& open_region() const { return open_region_; }
  // Inside regions and outside, by counter.
  std::vector<Reading> whole_readings() const;

  // Why a count is absent goes into `absent`.
  std::vector<Region> regions(const ThreadEvents& events, const SimulatedCounts& simulated,
                              Caveats& absent) const;

 private:
  struct Node {
    layout::Offset offset = 0;
    std::vector<std::string> path;
    std::vector<size_t> children;
    uint64_t calls = 0;
    bool is_unread = false;  // the thread is in its first pass through it, or died there
    uint64_t own_nanoseconds = 0;
    uint64_t nanoseconds = 0;
    std::vector<Reading> own_readings;
    std::vector<Reading> readings;
  };

  bool copy_nodes(const RegionMemory& memory, const layout::Thread& thread);
  void add_counts(size_t event, const ThreadEvents& events, const SimulatedCounts& simulated,
                  std::vector<Region>& regions, Caveats& absent) const;

  std::vector<Node> nodes_;  // each after its parent
  size_t counter_count_;
  bool has_times_;
  bool has_simulated_counts_;
  int counter_error_;
  bool is_damaged_ = false;
  std::string open_region_;
};

// As region_path() gives it; empty for a thread's first node, and for one that is damaged.
std::string path_of_node(const RegionMemory& memory, layout::Offset offset);

}  // namespace pskit
