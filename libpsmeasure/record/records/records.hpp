// What happens in a measured program, as the kernel or the timer's agent tells it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "libpsmeasure/record/records/engine.hpp"
#include "libpsmeasure/record/records/snapshot.hpp"

namespace pskit {

struct Hit {
  size_t event = 0;  // its place among the sampled events
  uint64_t address = 0;
  bool in_kernel = false;
  uint64_t samples = 1;
  std::shared_ptr<const Snapshot> snapshot{};  // where callers are recorded
};

struct Mapping {
  uint64_t start = 0;
  uint64_t length = 0;
  uint64_t file_offset = 0;
  std::string path;
  std::string build_id;
};

// A new process or thread.
struct Birth {
  pid_t parent_pid = 0;
  pid_t parent_tid = 0;
};

struct Naming {
  std::string name;
  bool by_exec = false;
};

struct ThreadEnd {};
// All its threads at once, for a source that cannot see each of them end.
struct ProcessEnd {};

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

// Of a thread that has ended.
struct FinalReading {
  size_t counter = 0;
  Reading reading;
};

struct FinalUsage {
  ResourceUsage usage;
  bool of_process = false;  // else of the thread
};

struct Loss {
  uint64_t records = 0;
};

struct Throttling {
  size_t event = 0;
};

struct Record {
  uint64_t time = 0;  // CLOCK_MONOTONIC, in nanoseconds
  pid_t pid = 0;
  pid_t tid = 0;
  std::variant<Hit, Mapping, Birth, Naming, ThreadEnd, ProcessEnd, FinalReading, FinalUsage, Loss,
               Throttling>
      what;
};

inline uint64_t monotonic_time() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<uint64_t>(now.count());
}

}  // namespace pskit
