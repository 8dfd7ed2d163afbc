#include "psrun/progress_title.hpp"

#include <unistd.h>

#include <utility>

#include "common/environment.hpp"
#include "common/escape.hpp"
#include "common/files.hpp"

namespace pskit::psrun {

ProgressTitle::~ProgressTitle() {
  // A terminal that keeps no stack of titles is left with an empty one.
  if (is_shown_ && is_possible()) write_all(STDERR_FILENO, "\x1b]2;\a\x1b[23;2t");
}

bool ProgressTitle::is_possible() {
  const std::string terminal = environment_value("TERM").value_or("dumb");
  return terminal != "dumb" && terminal != "linux" && ::tcgetpgrp(STDERR_FILENO) == ::getpgrp();
}

void ProgressTitle::show(const std::string& text) {
  if (!is_possible()) return;
  const std::string save = std::exchange(is_shown_, true) ? "" : "\x1b[22;2t";
  write_all(STDERR_FILENO, save + "\x1b]2;" + printable(text) + "\a");
}

}  // namespace pskit::psrun
