#pragma once

#include "psprocess/summary/summary.hpp"

namespace pskit::psprocess {

// The phrases that the sentences share.
struct Wording {
  const Analysis& analysis;
  const Question& question;
  const FunctionLabels& labels;

  // "CPU time", "simulated level 2 demand misses"
  std::string cost_of(const Part& part) const;
  std::string function(const Place& place) const;
  // "solve at solver.c:40"
  std::string function_and_line(const Place& place) const;
  // Adds the text of that line, where it can be had, and has not changed since the build.
  void quote(const Place& place, std::vector<Sentence>& sentences) const;
};

// "solver.c:40"
std::string line_text(const Place& place);
// "62%"; a share is never rounded to all or to nothing.
std::string share_text(uint64_t part, uint64_t whole);
inline double share_of(uint64_t part, uint64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}
// "a, b and c"
std::string listed(std::vector<std::string> items);

}  // namespace pskit::psprocess
