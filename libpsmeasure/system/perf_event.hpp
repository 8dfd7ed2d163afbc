// perf_event_open, and the calls on its descriptors.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "common/unique_fd.hpp"

namespace pskit {

// An event as perf_event_open knows it.
struct Encoding {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t config1 = 0;
  uint64_t config2 = 0;
  bool in_user = true;
  bool in_kernel = false;
  uint8_t precise_ip = 0;            // it applies only to sampling
  bool is_for_one_core_pmu = false;  // its name gave the PMU, so other kinds of core leave it out
  bool operator==(const Encoding&) const = default;

  bool is_software() const { return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT; }
  bool is_clock() const {
    return type == PERF_TYPE_SOFTWARE &&
           (config == PERF_COUNT_SW_TASK_CLOCK || config == PERF_COUNT_SW_CPU_CLOCK);
  }
};

// A counter's value, and the nanoseconds for which it was wanted and for which it counted.
struct Reading {
  uint64_t value = 0;
  uint64_t enabled = 0;
  uint64_t running = 0;

  Reading& operator+=(const Reading& other) {
    value += other.value;
    enabled += other.enabled;
    running += other.running;
    return *this;
  }
};

// The kernel silently lengthens a clock's period to this.
inline constexpr uint64_t kMinClockPeriodNs = 10000;
inline constexpr Encoding kNoEvent{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY};
// PERF_FORMAT_LOST, of Linux 6.0.
inline constexpr uint64_t kReadLostRecords = 1U << 4U;

enum class Start { kNow, kAtExec, kWhenEnabled };

perf_event_attr counting_attr(const Encoding& encoding, Start start);
// Fits the optional features of `attr` to this kernel and PMU. Sets errno on failure.
UniqueFd open_perf_event(perf_event_attr& attr, pid_t tid, int cpu, int group = -1);
// Throws on failure, with the cause and the fix.
UniqueFd require_perf_event(perf_event_attr& attr, pid_t tid, int cpu);

// Moves a descriptor above those that a program expects to get, or closes without a look.
UniqueFd out_of_the_way(UniqueFd fd);

uint64_t id_of(int fd);
void enable(int fd);
// `lost` is set where the event was opened with kReadLostRecords.
Reading read_counter(int fd, std::optional<uint64_t>* lost = nullptr);
// Empty unless all that are open were opened so.
std::optional<uint64_t> records_lost_by(const std::vector<UniqueFd>& fds);

}  // namespace pskit
