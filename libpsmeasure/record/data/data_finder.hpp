#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/data/binary_layout.hpp"
#include "libpsmeasure/record/data/heap_maps.hpp"
#include "libpsmeasure/record/data/shared_lines.hpp"
#include "libpsmeasure/record/processes/process_tracker.hpp"
#include "libpsreport/model/data_object.hpp"

namespace pskit {

// A DataObject, as it is known while the program runs. All processes of one program share it.
struct TrackedObject {
  DataKind kind = DataKind::kUnknown;
  std::string name{};
  std::string program{};             // of a site: the executable
  std::vector<CodeLocation> site{};  // innermost first
  mutable uint64_t bytes = 0;
  mutable uint64_t largest_block = 0;

  bool operator<(const TrackedObject& other) const {
    return std::tie(kind, name, program, site) <
           std::tie(other.kind, other.name, other.program, other.site);
  }
};

struct TouchedData {
  const TrackedObject* object = nullptr;  // null where data is not recorded
  std::optional<SharedWrite> write{};
};

// Finds the object that a sample touched: first its address, as the plan says, and then whose that
// is. It looks among the variables of the loaded binaries, and then in the process's heap map,
// which also has its stacks and mapped files. For a process with no map, those two come from /proc.
//
// Like the tracker, it is for the one thread that drains the records, in their order.
class DataFinder {
 public:
  // Throws where Capstone, or the memory for the heap maps, cannot be had.
  DataFinder(const Plan& plan, const ModuleTable& modules, ProcessTracker& processes);

  // Null unless the plan follows the heap.
  const HeapMaps* heap_maps() const { return heap_ ? &*heap_ : nullptr; }

  void follow_exec(const Record& record);
  TouchedData touched_by(const Record& record, const SampleRecord& sample,
                         const TrackedThread& thread);
  // For the simulator, which reads the heap map itself.
  const TrackedObject* at_site(pid_t pid, size_t map_number, unsigned site);
  const TrackedObject* outside_heap(pid_t pid, uint64_t address);
  const TrackedObject* object_of_kind(DataKind kind) { return intern({kind}); }

  // After each round of records. It frees the maps of processes that have ended.
  void tidy();
  // Brings the sizes up to date, and gives the largest sites of each program. Those with no samples
  // tell psprocess which functions allocate for many callers.
  std::vector<const TrackedObject*> largest_sites();

 private:
  struct Moment {
    pid_t pid;
    uint64_t time;
    uint64_t stack_pointer;
  };
  struct ListedMappings {
    uint64_t time = 0;
    std::vector<Mapping> mappings;
  };

  const TrackedObject* intern(TrackedObject object);
  BinaryLayout& layout_of(uint32_t module);
  TouchedData infer(const Record& record, const SampleRecord& sample, const TrackedThread& thread);
  const TrackedObject* object_at(const Moment& moment, uint64_t address);
  const TrackedObject* in_binaries(pid_t pid, uint64_t address);
  const TrackedObject* in_listed_mappings(const Moment& moment, uint64_t address);
  void add_next_site(pid_t pid, size_t map_number);
  void read_sizes(size_t map_number);

  std::vector<DataSource> sources_;  // by event
  const ModuleTable& modules_;
  ProcessTracker& processes_;
  std::optional<HeapMaps> heap_;
  std::set<TrackedObject> objects_;
  std::map<uint32_t, BinaryLayout> layouts_;
  std::map<size_t, std::vector<const TrackedObject*>> sites_;  // by map, from kFirstSite on
  std::map<pid_t, ListedMappings> listed_;
  SharedLines shared_lines_;
  uint64_t next_tidying_ = 0;
};

}  // namespace pskit
