#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pskit::psprocess {

// Short names for a set of functions, of which no two are equal.
//
// Each has as many of its template arguments as read well, and more, or its parameters, only where
// that tells it from another. One that is too long loses its scopes before its own name. Where
// nothing that fits would tell two apart, each ends in a mark made from its whole name, as "#3fa2".
class FunctionLabels {
 public:
  FunctionLabels(const std::set<std::string_view>& functions, size_t width);

  // A function that is not of the set stays as it is.
  std::string_view label_of(std::string_view function) const;

 private:
  // The best first, for each function whose own name is not its best.
  std::map<std::string, std::vector<std::string>, std::less<>> candidates_;
  std::vector<std::string> shortest_forms_;  // of all the functions
};

// Whether the function can have that label, in any set and at any width.
bool can_be_labelled(std::string_view function, std::string_view label);

}  // namespace pskit::psprocess
