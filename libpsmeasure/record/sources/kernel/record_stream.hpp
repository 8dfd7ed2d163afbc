#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <vector>

#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"
#include "libpsmeasure/system/ring.hpp"

namespace pskit {

// Merges the records of many rings into one sequence in order of time. A library mapped on one CPU
// is then known before the sample that another CPU takes in it.
class RecordStream {
 public:
  // Before any event is added: makes the rings large enough for copies of stacks.
  void make_room_for_stacks();
  // The most that a sample may copy.
  size_t stack_bytes() const;

  // Events are added first. `cpu` is the event's: those of one CPU share a ring.
  void add(int event_fd, pid_t tid, int cpu);
  void add(int event_fd, pid_t tid, int cpu, size_t index);
  // A thread writes its final readings from whichever CPU it ends on. A ring is safe for only one
  // writer at a time, so each counter gets its own.
  void add_counter(int event_fd, pid_t tid, int cpu, size_t index);
  // Otherwise the descriptors become readable only when a ring is filling up.
  void wake_at_every_record() { wakes_at_every_record_ = true; }
  // Makes the rings, as large as the limits allow.
  void open();

  std::vector<int> descriptors() const;
  // Passes on the records made before this call. Later ones wait for the next.
  void drain(const std::function<void(const Record&)>& consume);

 private:
  struct Writer {
    int fd;
    pid_t tid;
    int cpu;
    bool has_own_ring = false;
    int ring_key() const { return has_own_ring ? -fd : cpu; }
  };

  bool try_to_open(size_t ring_bytes);

  std::vector<Writer> writers_;
  EventIndex index_;
  size_t stack_ring_bytes_ = 0;
  std::vector<std::unique_ptr<Ring>> rings_;
  std::vector<Record> waiting_;
  bool wakes_at_every_record_ = false;
};

}  // namespace pskit
