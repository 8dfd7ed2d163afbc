// The executable that psrun is asked to run.
#pragma once

#include <string>

#include "common/error.hpp"

namespace pskit::psrun {

inline constexpr int kOwnFailure = 125;

// It ends psrun with the status that a shell would give.
class CannotExecute : public Error {
 public:
  CannotExecute(const std::string& path, int error);
  int status() const { return error_ == ENOENT ? 127 : 126; }

 private:
  int error_;
};

// The file that a shell would run. Throws CannotExecute.
std::string find_program(const std::string& name);

std::string md5_of(const std::string& path);

}  // namespace pskit::psrun
