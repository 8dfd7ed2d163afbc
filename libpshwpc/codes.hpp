// How failures become the codes of <pshwpc.h>.
#pragma once

#include <new>
#include <string>
#include <string_view>

#include "common/error.hpp"
#include "libpshwpc/include/pshwpc.h"

namespace pskit::api {

class CodedError : public Error {
 public:
  CodedError(int code, const std::string& message) : Error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

// On standard error: a code cannot name a file or a line, and regions' codes often go unread.
void tell(std::string_view message) noexcept;

// The code that `action` returns, or the one for what it throws.
template <typename Action>
int code_of(const Action& action) noexcept {
  try {
    return action();
  } catch (const CodedError& error) {
    tell(error.what());
    return error.code();
  } catch (const std::bad_alloc&) {
    return PS_ERROR_NO_MEMORY;
  } catch (const std::exception& error) {
    tell(error.what());
    return PS_ERROR_CANNOT_MEASURE;
  }
}

// Gives whatever Error `action` throws this code.
template <typename Action>
auto failing_with(int code, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw CodedError(code, error.what());
  }
}

void print_code(int code, std::string_view message) noexcept;

}  // namespace pskit::api
