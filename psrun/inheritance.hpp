#pragma once

#include <sys/resource.h>

#include <string>
#include <vector>

#include "psrun/signals.hpp"

namespace pskit::psrun {

// Changes psrun's own process as measuring needs, and remembers what the program would have
// inherited without it. Made before anything opens a file or starts a library.
class Inheritance {
 public:
  Inheritance();

  const std::vector<std::string>& environment() const { return environment_; }
  // From the first call on, no signal can end psrun.
  SignalQueue& signals();
  // In a forked child. It allocates nothing.
  void hand_down() const;

 private:
  std::vector<std::string> environment_;
  rlimit open_files_{};
  std::optional<SignalQueue> signals_;
};

}  // namespace pskit::psrun
