#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

#include "libpsmeasure/plan/events/route.hpp"
#include "libpsreport/model/profile.hpp"

namespace pskit {

// Sums callgrind's dumps, made with --dump-instr=yes, --dump-line=no and no compression.
class CallgrindTotals {
 public:
  using ByAddress = std::map<uint64_t, uint64_t>;
  // Code outside any object's text, such as PLT stubs. Its addresses are run-time ones.
  static constexpr const char* kNoObject = "???";

  // Each event is a sum of callgrind's counters.
  explicit CallgrindTotals(std::vector<std::vector<Term>> events)
      : events_(std::move(events)), by_object_(events_.size()) {}

  struct Dump {
    std::string trigger;  // "Program termination", "--dump-before=FUNCTION", or a client's
    std::string command;
    bool is_whole = false;  // it has its closing line
  };
  // Throws on a line that callgrind would not write.
  Dump add(std::istream& dump);

  void add(const CallgrindTotals& other);

  // Link-time addresses, by the object's path.
  const std::map<std::string, ByAddress>& by_object(size_t event) const {
    return by_object_[event];
  }
  uint64_t total(size_t event) const;
  // What ran of each function of an object, under the name that Valgrind read as it was loaded.
  std::vector<Symbol> functions_of(const std::string& object) const;

 private:
  struct Extent {
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    void add(const Extent& other);
  };

  void add_costs(const std::string& line, const std::string& object,
                 const std::vector<std::string>& counters);

  std::vector<std::vector<Term>> events_;
  std::vector<std::map<std::string, ByAddress>> by_object_;
  std::map<std::string, std::map<std::string, Extent>> extents_;  // by object and function
};

}  // namespace pskit
