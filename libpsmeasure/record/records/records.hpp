// What happens in a measured program, as the kernel or the timer's agent tells it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/clock.hpp"
#include "libpsmeasure/record/records/snapshot.hpp"
#include "libpsmeasure/system/perf_event.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

struct SampleRecord {
  size_t event = 0;  // its place among the sampled events
  uint64_t address = 0;
  bool in_kernel = false;
  uint64_t samples = 1;
  std::shared_ptr<const Snapshot> snapshot{};  // where callers or data are recorded
  uint64_t data_address = 0;                   // where the kernel gives one
};

// A new process or thread.
struct ThreadStart {
  pid_t parent_pid = 0;
  pid_t parent_tid = 0;
  // From 1, among the threads that its process has created since its last exec. 0 where the records
  // come in that order.
  unsigned place = 0;
};

struct ThreadName {
  std::string name;
  bool by_exec = false;
  std::vector<std::string> arguments{};  // after an exec, where /proc would show another's
};

struct ThreadEnd {};
// A thread takes a CPU, or leaves it for this state.
struct ContextSwitch {
  ThreadState state = ThreadState::kRunning;
};

// All its threads at once, for a source that cannot see each of them end.
struct ProcessEnd {};

// Of a thread that has ended.
struct FinalReading {
  size_t counter = 0;
  Reading reading;
};

struct FinalUsage {
  ResourceUsage usage;
  bool of_process = false;  // else of the thread
};

// Samples that did not fit a buffer. The kernel does not tell whose they were.
struct Loss {
  uint64_t samples = 0;
  size_t event = 0;
};

// The kernel's word that a ring had no room for some records, of whichever kinds and events.
struct RingOverflow {
  uint64_t records = 0;
};

struct Throttling {
  size_t event = 0;
};

struct Record {
  uint64_t time = 0;  // CLOCK_MONOTONIC, in nanoseconds
  pid_t pid = 0;
  pid_t tid = 0;
  std::variant<SampleRecord, Mapping, ThreadStart, ThreadName, ThreadEnd, ProcessEnd, FinalReading,
               FinalUsage, Loss, RingOverflow, Throttling, ContextSwitch>
      what;
};

using RecordConsumer = std::function<void(const Record&)>;

}  // namespace pskit
