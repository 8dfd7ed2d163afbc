#pragma once

#include <sys/types.h>

#include <vector>

#include "libpsmeasure/plan/buffer_sizes.hpp"
#include "libpsmeasure/record/sources/kernel/record_stream.hpp"
#include "libpsmeasure/system/ring.hpp"

namespace pskit {

inline constexpr int kAnyCpu = -1;

// The rings to which a set of events write: it maps them, connects the events, and drains them into
// one stream.
class RingBuffers {
 public:
  enum class Wake { kWhenFilling, kAtEachRecord };

  // A ring for each of the events of the calling thread on any CPU.
  static RingBuffers of_own_thread();
  explicit RingBuffers(BufferSizes sizes = {}, Wake wake = Wake::kWhenFilling)
      : sizes_(std::move(sizes)), wake_(wake) {}

  const BufferSizes& sizes() const { return sizes_; }

  void expect_data_addresses() { stream_.expect_data_addresses(); }
  // Events are added first. `cpu` is the event's: those of one CPU share a ring.
  void add(int event_fd, pid_t tid, int cpu);
  void add(int event_fd, pid_t tid, int cpu, size_t index);
  // A thread writes its final readings from whichever CPU it ends on. A ring is safe for only one
  // writer at a time, so each counter gets its own.
  void add_counter(int event_fd, pid_t tid, int cpu, size_t index);
  // Throws OutOfRoom where the kernel refuses the memory.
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
    int ring_key() const { return has_own_ring || cpu == kAnyCpu ? -fd : cpu; }
  };

  UniqueFd map_ring(const Writer& first);
  void map_own_ring(const Writer& writer);

  BufferSizes sizes_;
  Wake wake_;
  std::vector<Writer> writers_;
  std::vector<Ring> rings_;
  RecordStream stream_;
};

}  // namespace pskit
