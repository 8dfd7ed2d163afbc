#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "libpsmeasure/record/records/records.hpp"

namespace pskit {

// Finds the processes of a run that use the CPU with no agent in them, and why it is not there. An
// agent that never started cannot say so, and the cause shows only while the process lives. So this
// looks through /proc, now and then, at those that have run and sent nothing.
class AbsentAgents {
 public:
  // `agent` is its entry in LD_PRELOAD, and `address` the value of PSKIT_CHANNEL_VARIABLE.
  AbsentAgents(std::string agent, std::string address, uint64_t period_ns);

  void follow(const Record& record);
  // Does nothing if the last look was recent.
  void look(pid_t first, bool includes_children);

  // What a report misses: the whole run's, or else one process's. Empty where these processes
  // were too small a part of the run to matter.
  std::optional<std::string> describe(std::optional<pid_t> only) const;

 private:
  struct Absence {
    std::string name;
    std::string cause;
    uint64_t cpu_ns = 0;  // when it was last seen
  };
  struct Process {
    uint64_t accounted_ns = 0;  // of its CPU time: what was sampled, or used with an agent
    uint64_t cpu_ns = 0;
    bool was_heard = false;  // since the last look
  };

  void look_at(pid_t pid, Process& process);
  std::optional<std::string> cause_in(pid_t pid) const;

  std::string agent_;
  std::string address_;
  std::string channel_inode_;  // as a line of /proc/PID/maps has it
  uint64_t period_ns_;
  uint64_t sampled_ns_ = 0;
  uint64_t next_look_ = 0;
  uint64_t cpu_ns_ = 0;  // of the known processes, before the last look
  std::map<pid_t, Process> processes_;
  std::map<pid_t, Absence> absences_;
};

}  // namespace pskit
