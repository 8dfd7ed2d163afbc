#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>

namespace pskit {

// Finds the cache lines that threads write by turns. Only samples of those keep their addresses: a
// profile that kept every one would grow with the length of the run.
class SharedLines {
 public:
  // Whether the line of this sampled write is known to be shared by now.
  bool add_write(pid_t pid, pid_t tid, uint64_t address, uint64_t time);

 private:
  struct Line {
    pid_t last_writer = 0;
    uint64_t last_time = 0;
    unsigned handovers = 0;
  };

  std::map<std::pair<pid_t, uint64_t>, Line> lines_;
  size_t shared_ = 0;
};

}  // namespace pskit
