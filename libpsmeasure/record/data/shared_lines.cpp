#include "libpsmeasure/record/data/shared_lines.hpp"

#include "libpsreport/model/data_object.hpp"

namespace pskit {
namespace {

// Data that one thread fills and another goes on with is handed over once, and later.
constexpr unsigned kHandoversOfSharedLine = 2;
constexpr uint64_t kLongestHandoverNs = 100000000;
constexpr size_t kMostWatchedLines = 32768;
constexpr size_t kMostSharedLines = 4096;

}  // namespace

bool SharedLines::add_write(pid_t pid, pid_t tid, uint64_t address, uint64_t time) {
  const auto is_shared = [](const Line& line) { return line.handovers == kHandoversOfSharedLine; };
  if (lines_.size() == kMostWatchedLines)
    std::erase_if(lines_, [&](const auto& entry) { return !is_shared(entry.second); });
  Line& line = lines_[{pid, address / kSharedLineBytes}];
  if (is_shared(line)) return true;
  if (time > line.last_time + kLongestHandoverNs || shared_ == kMostSharedLines) {
    line.handovers = 0;
  } else if (line.last_writer != tid) {
    ++line.handovers;
  }
  line.last_writer = tid;
  line.last_time = time;
  if (is_shared(line)) ++shared_;
  return is_shared(line);
}

}  // namespace pskit
