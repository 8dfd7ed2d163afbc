#pragma once

#include <span>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpshwpc/user_page.hpp"
#include "libpsmeasure/record/sources/regions/layout.hpp"
#include "libpsmeasure/system/ring.hpp"

namespace pskit::api {

// Counters, open on the calling thread, and read only by it. Software events are one group, and so
// are hardware events where they fit the counters, so each kind costs at most one system call.
class OwnCounters {
 public:
  OwnCounters(std::span<const layout::Counter> counters, bool has_two_kinds_of_core);

  // The errno with which perf events failed, or 0. Their readings then mean nothing.
  int error() const { return error_; }

  // One for each counter. It takes no lock, allocates nothing, and leaves errno alone.
  void read(Reading* readings) noexcept;

  // In a forked child, where the events would go on counting the parent.
  void close() noexcept { groups_.clear(); }

 private:
  struct Member {
    size_t counter;
    UniqueFd fd;
    PerfMemory page;
  };
  struct CounterGroup {
    std::vector<Member> members;
    bool has_pages = false;
    uint64_t untimed_reads = 0;
  };

  int open_group(const std::vector<size_t>& counters);
  void open_hardware(const std::vector<size_t>& hardware, bool has_two_kinds_of_core);
  bool is_running(CounterGroup& group);
  bool read_pages(CounterGroup& group, Reading* readings) const noexcept;
  void read_from_kernel(CounterGroup& group, Reading* readings) noexcept;
  void read_usage(Reading* readings) const noexcept;

  std::vector<layout::Counter> counters_;
  std::vector<CounterGroup> groups_;
  std::vector<size_t> usage_counters_;
  std::vector<uint64_t> buffer_;
  bool needs_rusage_ = false;
  Times times_ = Times::kExact;
  int error_ = 0;
};

}  // namespace pskit::api
