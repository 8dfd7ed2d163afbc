// What the headers of Linux 4.18, and so of RHEL 8 and conda-forge, lack. A binary that is built
// with them still uses these where the running kernel has them.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace pskit {

inline constexpr long kPidfdOpenCall = 434;              // SYS_pidfd_open, of Linux 5.3
inline constexpr uint16_t kMappingHasBuildId = 1 << 14;  // PERF_RECORD_MISC_MMAP_BUILD_ID, of 5.12

// One of perf_event_attr's flags, by its place in their word.
class AttrFlag {
 public:
  explicit constexpr AttrFlag(unsigned bit) : mask_(uint64_t{1} << bit) {}

  bool is_set(const perf_event_attr& attr) const { return (word_of(attr) & mask_) != 0; }

  void set(perf_event_attr& attr, bool value) const {
    const uint64_t word = (word_of(attr) & ~mask_) | (value ? mask_ : 0);
    std::memcpy(reinterpret_cast<char*>(&attr) + kOffset, &word, sizeof word);
  }

 private:
  static constexpr size_t kOffset = offsetof(perf_event_attr, read_format) + sizeof(uint64_t);

  static uint64_t word_of(const perf_event_attr& attr) {
    uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(&attr) + kOffset, sizeof word);
    return word;
  }

  uint64_t mask_;
};

inline constexpr AttrFlag kBuildIdFlag{34};        // build_id, of Linux 5.12
inline constexpr AttrFlag kInheritThreadFlag{35};  // inherit_thread, of 5.13

}  // namespace pskit
