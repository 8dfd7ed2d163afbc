#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/processes/module_table.hpp"
#include "libpsmeasure/record/records/records.hpp"

namespace pskit {

// Who a process is. An exec changes all but the first two, so the last exec wins.
struct TrackedProcess {
  uint64_t serial = 0;  // its first thread's
  pid_t pid = 0;
  std::string comm{};  // the kernel's name for it, cut at 15 bytes
  std::string executable{};
  std::string build_id{};  // of the executable, where the source tells it
  std::string
      arguments{};  // quoted for a shell, and cut at 4 KB; empty where /proc was read too late

  void set_arguments(std::vector<std::string> words);
  std::string name() const;
  std::string command_line() const { return arguments.empty() ? name() : arguments; }
};

struct TrackedThread {
  uint64_t serial = 0;  // in order of creation within the run, in which a tid may be used again
  pid_t tid = 0;        // 0 where a source cannot tell the threads of a process apart
  unsigned number = 0;  // in order of creation within the process
  std::string name;     // its latest
  std::shared_ptr<const TrackedProcess> process;
};

// Keeps a picture of the measured processes: their threads, their names, and what code is mapped
// where. A sample is only a pid, a tid and an address, and by the time that a report is written its
// process may have unloaded that code, become another program, or ended. So the picture is built
// from records, in order of time, and is always that of the latest record's moment.
//
// Records can be lost, and some sources never send some kinds. A thread whose start was not seen
// therefore starts with its first record.
//
// Only the thread that drains the records may use it, or read a TrackedThread or a TrackedProcess.
// Those stay valid for as long as they are held, and go on getting their new names.
class ProcessTracker {
 public:
  using Thread = std::shared_ptr<const TrackedThread>;

  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_start(const Thread& thread, uint64_t time) = 0;
    virtual void on_end(const TrackedThread& thread, uint64_t time) = 0;
  };

  ProcessTracker(ModuleTable& modules, Listener& listener)
      : modules_(modules), listener_(listener) {}

  // For records of this machine's own processes: no record holds a command line, but /proc does.
  // It also has the files that are not at their paths.
  void read_command_lines() { reads_command_lines_ = true; }

  void follow(const Record& record);
  // Adds the code in /proc that no record has told of. False where it has looked too recently.
  bool look_for_new_code(pid_t pid, uint64_t time);

  Thread live_thread(const Record& record) { return thread_of(record); }
  // The thread of a record that trails its end, as final readings do; else null.
  Thread ended_thread(const Record& record) const;
  // Empty for a process that is not alive.
  const AddressSpace& address_space(pid_t pid) const;
  std::string executable_of(pid_t pid) const;
  std::vector<pid_t> live_processes() const;
  std::vector<pid_t> live_threads(pid_t pid) const;
  // For a source that is not told of ends: whether this pid is dead, or by now another process's.
  bool has_gone(pid_t pid) const;

 private:
  struct Process {
    std::shared_ptr<TrackedProcess> identity;
    uint64_t first_seen = 0;
    pid_t parent = 0;
    AddressSpace space;
    std::optional<uint32_t> executable;  // its module
    std::shared_ptr<JitMap> jit_map;
    std::optional<uint32_t> jit_module;                       // once it has any such code
    std::map<pid_t, std::shared_ptr<TrackedThread>> threads;  // the live ones
    unsigned next_number = 0;
    unsigned last_number_before_exec = 0;
    uint64_t next_look_at_code = 0;
    uint64_t next_look_at_arguments = 0;
  };
  struct EndedThread {
    Thread thread;
    uint64_t time = 0;
  };

  Process& process_of(const Record& record);
  const std::shared_ptr<TrackedThread>& thread_of(const Record& record, unsigned place = 0);
  void end_thread(pid_t pid, pid_t tid, uint64_t time);
  void map(Process& process, const Mapping& mapping, const Sighting& sighting);
  bool map_moved_code(Process& process, const Mapping& fileless, CodeLocation own,
                      const Sighting& sighting);
  uint32_t jit_module_of(Process& process);
  void read_arguments(Process& process, uint64_t time) const;

  void on(const Record& record, const SampleRecord& sample);
  void on(const Record& record, const Mapping& mapping);
  void on(const Record& record, const ThreadStart& start);
  void on(const Record& record, const ThreadName& renamed);
  void on(const Record& record, const ThreadEnd& end);
  void on(const Record& record, const ProcessEnd& end);
  template <typename Other>
  void on(const Record& /*record*/, const Other& /*other*/) {}

  ModuleTable& modules_;
  Listener& listener_;
  bool reads_command_lines_ = false;
  uint64_t threads_started_ = 0;
  std::unordered_map<pid_t, Process> processes_;
  std::unordered_map<pid_t, EndedThread> ended_threads_;
  uint64_t next_forgetting_ = 0;
};

}  // namespace pskit
