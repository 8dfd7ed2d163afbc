#include "libpshwpc/codes.hpp"

#include <pthread.h>

#include "common/console.hpp"
#include "common/files.hpp"
#include "libpshwpc/lock.hpp"

namespace pskit::api {
namespace {

template <typename Print>
void print_safely(const Print& print) noexcept {
  int cancel_state = 0;
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  {
    const HarmlessWrites harmless;
    try {
      print();
    } catch (const std::exception&) {
      write_all(STDERR_FILENO, "libpshwpc: out of memory\n");
    }
  }
  ::pthread_setcancelstate(cancel_state, nullptr);
}

}  // namespace

void tell(std::string_view message) noexcept {
  print_safely([&] { print_message("libpshwpc", message); });
}

void print_code(int code, std::string_view message) noexcept {
  print_safely([&] {
    write_all(STDERR_FILENO,
              fmt::format("{}{}{}\n", message, message.empty() ? "" : ": ", ps_strerror(code)));
  });
}

}  // namespace pskit::api

const char* ps_strerror(int code) {
  switch (code) {
    case PS_SUCCESS:
      return "success";
    case PS_ERROR_NULL_POINTER:
      return "an argument is a null pointer";
    case PS_ERROR_NOT_INITIALIZED:
      return "the library is not initialized; call ps_hwpc_init first";
    case PS_ERROR_NOT_STARTED:
      return "this thread is not being measured; call ps_hwpc_start first";
    case PS_ERROR_ALREADY_STARTED:
      return "this thread is being measured already";
    case PS_ERROR_UNBALANCED:
      return "the region to end is not this thread's innermost open region";
    case PS_ERROR_BAD_NAME:
      return "a region's name must have 1 to 1024 bytes";
    case PS_ERROR_TOO_DEEP:
      return "regions nest at most 256 deep";
    case PS_ERROR_CONFIG:
      return "the config, or a PS_HWPC_ variable, is wrong; standard error has the details";
    case PS_ERROR_CANNOT_MEASURE:
      return "the config cannot be measured here; standard error has the details";
    case PS_ERROR_NEEDS_PSRUN:
      return "the config's events must be simulated here, and simulation needs psrun";
    case PS_ERROR_UNAVAILABLE:
      return "an event has no count; its report gives the reason";
    case PS_ERROR_CANNOT_WRITE:
      return "the report cannot be written; standard error has the details";
    case PS_ERROR_NO_MEMORY:
      return "out of memory";
    case PS_ERROR_BUSY:
      return "the library was called from within itself, as by a signal handler";
    case PS_ERROR_OTHER_RELEASE:
      return "psrun and libpshwpc are of releases that cannot work together";
    default:
      return "not a code of libpshwpc";
  }
}

void ps_perror(int code, const char* message) {
  pskit::api::print_code(code, message != nullptr ? message : "");
}
