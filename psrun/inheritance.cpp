#include "psrun/inheritance.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace pskit::psrun {

Inheritance::Inheritance() {
  for (char** entry = environ; *entry != nullptr; ++entry) environment_.emplace_back(*entry);

  // A notice must not land in a file that happened to get a closed stream's number.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  }

  // Sampling takes descriptors for each CPU and event.
  ::getrlimit(RLIMIT_NOFILE, &open_files_);
  const rlimit most{open_files_.rlim_max, open_files_.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &most);
}

SignalQueue& Inheritance::signals() { return signals_ ? *signals_ : signals_.emplace(); }

void Inheritance::hand_down() const {
  ::setrlimit(RLIMIT_NOFILE, &open_files_);
  if (signals_) signals_->restore_inherited_state();
}

}  // namespace pskit::psrun
