#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace pskit {

// The project's one exception. Its message is written for the user: the cause, then the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

inline std::string errno_text(int code = errno) { return std::generic_category().message(code); }

// "; raise `ulimit -n`" where the cause is a limit that a user can raise; else empty.
inline std::string limit_advice(int code = errno) {
  const char* flag = code == EMFILE ? "-n" : code == EFBIG ? "-f" : code == ENOMEM ? "-v" : nullptr;
  return flag != nullptr ? fmt::format("; raise `ulimit {}`", flag) : "";
}

}  // namespace pskit
