#pragma once

#include <optional>
#include <set>
#include <string>

#include "libpsreport/model/profile.hpp"

namespace pskit::psprocess {

// Adds up alike profiles, raw or named. One that comes alone stays as it is, with its threads.
class ProfileSum {
 public:
  // Leaves it as without_samples() does.
  void take(Profile& more);
  // `described` gives the sum its columns.
  void move_into(Profile& described);

 private:
  std::optional<Profile> sum_;
  std::set<std::string> line_readers_;
  std::set<std::string> advice_;
  std::set<Inlines> inlines_;
  size_t count_ = 0;
};

}  // namespace pskit::psprocess
