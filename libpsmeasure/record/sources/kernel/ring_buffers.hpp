#pragma once

#include <sys/types.h>

#include <memory>
#include <vector>

#include "libpsmeasure/record/sources/kernel/record_stream.hpp"
#include "libpsmeasure/system/ring.hpp"

namespace pskit {

// The rings to which a set of events write: it sizes them within the limits on locked memory,
// connects the events, and drains them into one stream.
class RingBuffers {
 public:
  enum class Use {
    kSamples,
    kStacks,        // samples with copies of stacks, which need far more room
    kThreadStarts,  // each record wakes the reader; otherwise only a ring that is filling up does
    kOwnThread,     // the samples of one thread, drained from inside its process
  };

  explicit RingBuffers(Use use = Use::kSamples);

  // The most that a sample may copy. `period_ns` is 0 for an event that is no clock.
  size_t stack_bytes(uint64_t period_ns = 0) const;

  // Events are added first. `cpu` is the event's: those of one CPU share a ring.
  void add(int event_fd, pid_t tid, int cpu);
  void add(int event_fd, pid_t tid, int cpu, size_t index);
  // A thread writes its final readings from whichever CPU it ends on. A ring is safe for only one
  // writer at a time, so each counter gets its own.
  void add_counter(int event_fd, pid_t tid, int cpu, size_t index);
  // Makes the rings, as large as the limits allow.
  void open();

  std::vector<int> descriptors() const;
  // Passes on the records made before this call. Later ones may wait for the next.
  void drain(const RecordConsumer& consume);

 private:
  struct Writer {
    int fd;
    pid_t tid;
    int cpu;
    bool has_own_ring = false;
    int ring_key() const { return has_own_ring ? -fd : cpu; }
  };

  size_t roomy_reading_ring_bytes() const;
  bool try_to_open(size_t ring_bytes, size_t reading_ring_bytes);

  Use use_;
  size_t stack_ring_bytes_;
  std::vector<Writer> writers_;
  std::vector<std::unique_ptr<Ring>> rings_;
  RecordStream stream_;
};

}  // namespace pskit
