#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "libpsmeasure/record/processes/module_table.hpp"
#include "libpsmeasure/system/scheduling.hpp"

namespace pskit {

struct Wait {
  WaitCause cause = WaitCause::kNone;
  std::string target{};  // the path, or "pipe:[4711]", where the call has one
};

// Tells why a thread is blocked, from its system call. Locks, conditions, barriers and joins all
// wait in futex(), so there the innermost functions decide, and else the arguments.
class WaitCauses {
 public:
  explicit WaitCauses(const ModuleTable& modules) : modules_(modules) {}

  // `directory` is the thread's in /proc, and `stack` has the innermost frame first.
  Wait wait_in(const BlockingCall& call, const std::string& directory,
               std::span<const CodeLocation> stack);

 private:
  struct WaitingFunction {
    uint64_t end;
    WaitCause cause;
  };
  struct Binary {
    std::optional<ElfFile> file;
    std::map<uint64_t, WaitingFunction> functions{};  // by start
  };

  WaitCause cause_of_futex(const BlockingCall& call, const std::string& directory,
                           std::span<const CodeLocation> stack);
  std::optional<WaitCause> cause_of_function(CodeLocation code);
  Wait wait_on(WaitCause cause, std::string target);

  const ModuleTable& modules_;
  std::map<uint32_t, Binary> binaries_;
  std::set<std::string> targets_;
};

}  // namespace pskit
