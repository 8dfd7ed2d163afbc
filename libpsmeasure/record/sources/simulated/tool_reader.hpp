#pragma once

#include <map>
#include <vector>

#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/simulated/tool_channel.hpp"

namespace pskit {

// Books the simulator's records in a pipeline, whose tasks have a counter for each event.
class ToolReader {
 public:
  // `region_of` gives the path of a node of the region memory.
  ToolReader(const Plan& plan, Pipeline& pipeline,
             std::function<std::string(uint64_t node)> region_of);

  // A bit for each counter that the events need.
  uint32_t wanted_counters() const;
  void add(pid_t pid, const ToolRecord& record);
  // Those that have started, and not ended.
  std::vector<pid_t> processes() const;
  void end_process(pid_t pid);

 private:
  struct Call {
    uint32_t caller = kEmptyStack;
    CodeLocation code;
  };
  struct Sender {
    std::vector<Call> calls;  // by stack
    std::vector<ScopeRecord> scopes;
    std::vector<CountRecord> counts;  // since the last commit; `data` points to a TrackedObject
  };
  struct Share {
    size_t event;
    int64_t weight;
  };

  void start_process(pid_t pid, const ToolRecord& record);
  void add_call(pid_t pid, const CallRecord& call);
  void commit(pid_t pid);
  // The counts have one scope, stack and object, and are sorted by address.
  void book(pid_t pid, const Sender& sender, std::span<const CountRecord> counts);
  const TrackedObject* object_of(pid_t pid, const CountRecord& count);
  CodeLocation locate(pid_t pid, uint64_t address);
  Record record_of(pid_t pid, uint64_t tid) const;

  size_t events_;
  bool is_profile_;
  std::vector<std::vector<Share>> shares_;  // by counter: the events that it is part of
  Pipeline& pipeline_;
  std::function<std::string(uint64_t)> region_of_;
  std::map<pid_t, Sender> senders_;
};

}  // namespace pskit
