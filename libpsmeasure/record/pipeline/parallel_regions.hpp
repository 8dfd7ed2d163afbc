#pragma once

#include <sys/types.h>

#include <map>
#include <optional>

#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/record/unwind/unwinder.hpp"
#include "libpsreport/model/caveat.hpp"

namespace pskit {

// Tells which OpenMP region a waiting worker belongs to.
//
// A worker that has left a region's body waits in the runtime, with no frame of the program on its
// stack. Such a stack is given the body's first instruction as a frame, whose line is the pragma's.
//
// gcc's runtime still holds the body's address in a register while it waits at the barrier, which
// is the call right after that of the body. Its later waits are for the next region, and get no
// frame. Other runtimes keep nothing on the stack, so there the region is inferred: it is the one
// that the process was last sampled in, unless its master thread has been seen outside it since.
class ParallelRegions {
 public:
  ParallelRegions(const ModuleTable& modules, Unwinder& unwinder)
      : modules_(modules), unwinder_(unwinder) {}

  // Takes the stacks of all threads, in order of time.
  void follow(const Record& record, const Snapshot& snapshot, const AddressSpace& space,
              Backtrace& trace);
  void forget(pid_t pid) { teams_.erase(pid); }

  Caveats caveats() const;

 private:
  enum class Code { kUnseen, kProgram, kSystem, kRuntime };

  struct Team {
    pid_t master = 0;
    std::optional<CodeLocation> body{};
  };

  Code code_in(uint32_t module);
  std::optional<CodeLocation> body_awaited(const Team& team, const Snapshot& snapshot,
                                           const AddressSpace& space, const Backtrace& trace,
                                           size_t thread_start);

  const ModuleTable& modules_;
  Unwinder& unwinder_;
  std::vector<Code> codes_;  // by module
  std::map<pid_t, Team> teams_;
  std::map<uint32_t, uint64_t> body_calls_;  // by runtime: where its workers call a body
  bool has_inferred_ = false;
};

}  // namespace pskit
