// Reading a hardware counter with no system call, by the protocol of <linux/perf_event.h>.
#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <optional>

#include "libpsmeasure/system/perf_event.hpp"

namespace pskit::api {

struct ThisCpu {
#if defined(__x86_64__)
  static constexpr bool kHidesCounters = false;
  static uint64_t counter(uint32_t number) {
    return __builtin_ia32_rdpmc(static_cast<int>(number));
  }
  static uint64_t cycles() { return __builtin_ia32_rdtsc(); }
#else
  // Where kernel.perf_user_access is 0, a running counter looks like one that waits.
  static constexpr bool kHidesCounters = true;
  static uint64_t counter(uint32_t number) {
    constexpr uint32_t kCycleCounter = 31;
    uint64_t value = 0;
    if (number == kCycleCounter) {
      asm volatile("mrs %0, pmccntr_el0" : "=r"(value));
      return value;
    }
    // Each counter is a register of its own, and user code may not select one by number.
#define PSKIT_READ(n)                                         \
  case n:                                                     \
    asm volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(value)); \
    break;
    // clang-format off
    switch (number) {
      PSKIT_READ(0) PSKIT_READ(1) PSKIT_READ(2) PSKIT_READ(3) PSKIT_READ(4) PSKIT_READ(5)
      PSKIT_READ(6) PSKIT_READ(7) PSKIT_READ(8) PSKIT_READ(9) PSKIT_READ(10) PSKIT_READ(11)
      PSKIT_READ(12) PSKIT_READ(13) PSKIT_READ(14) PSKIT_READ(15) PSKIT_READ(16) PSKIT_READ(17)
      PSKIT_READ(18) PSKIT_READ(19) PSKIT_READ(20) PSKIT_READ(21) PSKIT_READ(22) PSKIT_READ(23)
      PSKIT_READ(24) PSKIT_READ(25) PSKIT_READ(26) PSKIT_READ(27) PSKIT_READ(28) PSKIT_READ(29)
      PSKIT_READ(30)
    }
    // clang-format on
#undef PSKIT_READ
    return value;
  }
  static uint64_t cycles() {
    uint64_t value = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
  }
#endif
};

// Since the kernel last wrote the page.
inline uint64_t nanoseconds_since_update(const volatile perf_event_mmap_page& page,
                                         uint64_t cycles) {
  if (page.cap_user_time_short != 0) {
    cycles = page.time_cycles + ((cycles - page.time_cycles) & page.time_mask);
  }
  const uint16_t shift = page.time_shift;
  const uint64_t factor = page.time_mult;
  const uint64_t low = cycles & ((uint64_t{1} << shift) - 1);
  return page.time_offset + (cycles >> shift) * factor + ((low * factor) >> shift);
}

enum class Times {
  kUnwanted,  // the group's leader gives them
  kExact,
  kOnlyTheirRatio  // will do, while the counter has never had to wait
};

// Only for the thread that the event counts. Empty where only read() can tell.
template <typename Cpu = ThisCpu>
std::optional<Reading> read_user_page(const volatile perf_event_mmap_page& page, Times times) {
  for (;;) {
    const uint32_t sequence = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.cap_user_rdpmc == 0) return std::nullopt;
    const uint32_t index = page.index;  // 0 while the event waits for a counter
    if (index == 0 && Cpu::kHidesCounters) return std::nullopt;
    Reading reading{static_cast<uint64_t>(page.offset), page.time_enabled, page.time_running};
    if (page.cap_user_time == 0) {
      const bool has_waited = index == 0 || reading.enabled != reading.running;
      if (times == Times::kExact || has_waited) return std::nullopt;
    } else if (times != Times::kUnwanted) {
      const uint64_t since = nanoseconds_since_update(page, Cpu::cycles());
      reading.enabled += since;
      if (index != 0) reading.running += since;
    }
    if (index != 0) {
      const unsigned unused_bits = 64U - page.pmc_width;
      const auto raw = static_cast<int64_t>(Cpu::counter(index - 1) << unused_bits);
      reading.value += static_cast<uint64_t>(raw >> unused_bits);
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == sequence) return reading;
  }
}

}  // namespace pskit::api
