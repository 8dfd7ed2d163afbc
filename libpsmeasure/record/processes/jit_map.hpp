#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/processes/mapped_file.hpp"

namespace pskit {

// The names that one process's JIT compiler gives its code, in /tmp/perf-PID.map. That is the /tmp
// and the pid that the process itself sees.
//
// A compiler uses addresses again, and the map has no times. So it is read as it grows, which dates
// each line to between two readings, and a sample gets the name that its address had at that
// moment. Where two names are possible, it gets none. A forked child has its parent's code, and so
// the lines that the parent wrote before the fork.
//
// A report has one name for an address. So each later use of an address is a layer, whose number
// goes into the bits above those of a user's address.
//
// One thread samples, while another may describe.
class JitMap {
 public:
  // `parent` is null, unless the process has just been forked from that one.
  JitMap(Sighting start, std::shared_ptr<JitMap> parent);

  // While the process lives: finds out where its map will be.
  void find_file(KeptFiles& kept);
  // The address, with the layer of the code that was there at that time.
  uint64_t date(uint64_t address, uint64_t time);
  // Settles the layers that had to wait for the map, and returns the symbols that hold the rest.
  std::vector<Symbol> name(std::vector<uint64_t>& dated, Caveats& caveats);

 private:
  struct Line {
    Symbol symbol;
    uint64_t layer = 0;
    uint64_t earliest = 0;  // that it can have been written
    uint64_t latest = 0;
  };

  void read_up_to(uint64_t time);
  void read_new_lines();
  void add(Line line);
  // In the order in which they were written.
  std::vector<const Line*> lines_over(uint64_t start, uint64_t size) const;

  Sighting start_;
  std::shared_ptr<JitMap> parent_;
  size_t ancestors_ = 0;
  std::shared_ptr<std::mutex> mutex_;  // one for a family
  bool has_found_file_ = false;
  UniqueFd directory_;  // where its /tmp is not ours
  std::string path_;
  int64_t not_before_;  // an older map is another process's
  uint64_t read_at_ = 0;
  uint64_t bytes_read_ = 0;
  std::string last_line_;
  std::vector<Line> lines_;
  std::unordered_map<uint64_t, std::vector<size_t>> lines_by_page_;
};

}  // namespace pskit
