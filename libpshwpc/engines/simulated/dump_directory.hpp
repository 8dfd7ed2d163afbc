#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpshwpc/engines/simulated/callgrind_reader.hpp"

namespace pskit {

// The private directory into which callgrind writes, and what has been read from it.
//
// Left alone, callgrind gives a forked child its parent's counts, and forgets all at an exec. So it
// is told to dump, and start from zero, before either. It numbers those dumps afresh after each
// exec, so each is read as soon as it is closed, before another can take its name.
class DumpDirectory {
 public:
  DumpDirectory(std::vector<std::vector<Term>> events, bool by_process);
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
    std::string command{};
    bool has_ended = false;
    bool has_dump = false;
    std::optional<std::string> failure{};
  };
  // Unless kept by process, all counts are in the totals of pid 0.
  std::map<pid_t, Process>& processes() { return processes_; }
  bool saw_fork() const { return saw_fork_; }
  uint64_t overwritten_dumps() const { return overwritten_; }

 private:
  Process& process(pid_t pid);
  void read_file_named(const std::string& name);

  std::vector<std::vector<Term>> events_;
  bool by_process_;
  std::string path_;
  UniqueFd watch_;
  std::map<pid_t, Process> processes_;
  bool saw_fork_ = false;
  uint64_t overwritten_ = 0;
};

}  // namespace pskit
