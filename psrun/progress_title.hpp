#pragma once

#include <string>

namespace pskit::psrun {

// Shows progress in the terminal's title. The screen is the program's: psrun cannot know where its
// cursor is, so anything written there could break into a line or overwrite one.
class ProgressTitle {
 public:
  ProgressTitle() = default;
  ProgressTitle(const ProgressTitle&) = delete;
  ProgressTitle& operator=(const ProgressTitle&) = delete;
  // Gives the terminal its title back.
  ~ProgressTitle();

  // Whether standard error is a terminal that has a title, with this job in its foreground.
  static bool is_possible();
  void show(const std::string& text);

 private:
  bool is_shown_ = false;
};

}  // namespace pskit::psrun
