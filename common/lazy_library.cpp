#include "common/lazy_library.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "common/error.hpp"

namespace pskit {

bool is_loaded(const char* library, const char* function) {
  return ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != nullptr ||
         ::dlsym(RTLD_DEFAULT, function) != nullptr;
}

std::optional<std::string> load_failure(const char* library) {
  if (::dlopen(library, RTLD_LAZY | RTLD_GLOBAL) != nullptr) return std::nullopt;
  return ::dlerror();
}

void* lazy_function(const char* library, const char* name) {
  if (const auto reason = load_failure(library)) {
    // The loader gives its cause only in words.
    fail("cannot load {}; {}", *reason,
         reason->ends_with(errno_text(EMFILE))
             ? "raise `ulimit -n`"
             : "install it, or add its folder to LD_LIBRARY_PATH");
  }
  // As if it were linked, a preloaded function comes first.
  void* function = ::dlsym(RTLD_DEFAULT, name);
  if (function == nullptr) fail("{} lacks {}; rebuild pskit against it", library, name);
  return function;
}

}  // namespace pskit
