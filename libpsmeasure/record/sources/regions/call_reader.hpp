#pragma once

#include "libpsmeasure/record/pipeline/sample_book.hpp"
#include "libpsmeasure/record/sources/regions/region_memory.hpp"

namespace pskit {

// Adds up the call counts of threads, which may be of different processes.
class CallSums {
 public:
  // False where the thread's records are damaged.
  bool add(const RegionMemory& memory, const layout::Thread& thread);
  Profile describe(Caveats& caveats);

 private:
  bool map_code(const RegionMemory& memory, const layout::Thread& thread, AddressSpace& space);

  ModuleTable modules_;
  SampleBook book_{empty_call_counts()};
  uint64_t total_ = 0;
};

}  // namespace pskit
