#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/sources/regions/layout.hpp"
#include "libpsmeasure/record/sources/simulated/callgrind_reader.hpp"

namespace pskit {

// The private directory into which callgrind writes, and what has been read from it.
//
// Left alone, callgrind gives a forked child its parent's counts, and forgets all at an exec. So it
// is told to dump, and start from zero, before either. It numbers those dumps afresh after each
// exec, so each is read as soon as it is closed, before another can take its name.
//
// A thread that changes region asks for a dump of its own counts, and labels it with both regions.
class DumpDirectory {
 public:
  DumpDirectory(std::vector<std::vector<Term>> events, bool by_process, bool by_region);
  DumpDirectory(const DumpDirectory&) = delete;
  DumpDirectory& operator=(const DumpDirectory&) = delete;
  ~DumpDirectory();

  const std::string& path() const { return path_; }
  std::vector<std::string> valgrind_options() const;

  int descriptor() const { return watch_.get(); }
  void read_closed_dumps();
  // After the program has ended.
  void read_the_rest();

  struct Process {
    CallgrindTotals totals;
    std::map<layout::Offset, CallgrindTotals> by_region{};
    std::map<std::string, layout::Offset> open_regions{};  // by Valgrind's name for the thread
    std::string command{};
    bool has_ended = false;
    bool has_dump = false;
    std::optional<std::string> failure{};
    std::vector<std::string> changes{};  // in what it does, from what it would do alone
  };
  // Unless kept by process, all counts are in the totals of pid 0.
  std::map<pid_t, Process>& processes() { return processes_; }
  bool saw_fork() const { return saw_fork_; }
  // Threads then dump one by one, so a fork repeats the others' counts, and an exec loses them.
  bool saw_fork_or_exec_beside_threads() const { return saw_second_thread_ && saw_fork_or_exec_; }
  uint64_t overwritten_dumps() const { return overwritten_; }

 private:
  Process& process(pid_t pid);
  void read_file_named(const std::string& name);

  std::vector<std::vector<Term>> events_;
  bool by_process_;
  bool by_region_;
  std::string path_;
  UniqueFd watch_;
  std::map<pid_t, Process> processes_;
  bool saw_fork_ = false;
  bool saw_fork_or_exec_ = false;
  bool saw_second_thread_ = false;
  uint64_t overwritten_ = 0;
};

}  // namespace pskit
