#pragma once

#include <sys/types.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/record/data/heap_map.h"
#include "libpsmeasure/system/shared_memory.hpp"

namespace pskit {

// Which site owned an address at a time of monotonic_time(). Empty where it has changed hands
// since, and the log no longer reaches back far enough to tell.
std::optional<unsigned> heap_site_at_time(const HeapMap& map, uint64_t address, uint64_t time);

// The heap maps of a run's processes, which heap_map.h describes. For one thread at a time.
class HeapMaps {
 public:
  // Throws where the memory is refused.
  HeapMaps();

  // The value of PSKIT_HEAP_VARIABLE.
  const std::string& address() const { return memory_->address(); }

  // The number of the map that the process had at that time, if it had one.
  std::optional<size_t> number_for(pid_t pid, uint64_t time) const;
  // Null where it is not in use.
  const HeapMap* map(size_t number);
  // The maps that the process had until then are of its earlier program.
  void follow_exec(pid_t pid, uint64_t time);

  // Those whose processes had ended before the last call, and so have no samples to come.
  std::vector<size_t> find_ended();
  void release(size_t number);

  // What the agents could not follow, as sentences.
  std::vector<std::string> gaps() const;

 private:
  struct Unmapper {
    void operator()(const HeapMap* map) const;
  };
  struct Known {
    std::unique_ptr<const HeapMap, Unmapper> map;
    bool is_replaced = false;
    bool has_ended = false;
  };

  HeapDirectory& directory() const { return *reinterpret_cast<HeapDirectory*>(memory_->data()); }
  pid_t pid_of(size_t number) const;

  std::unique_ptr<SharedMemory> memory_;
  std::array<Known, kHeapMaps> known_;
};

}  // namespace pskit
