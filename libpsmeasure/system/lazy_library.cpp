#include "libpsmeasure/system/lazy_library.hpp"

#include <dlfcn.h>

#include "common/error.hpp"

namespace pskit {

bool is_loaded(const char* library) {
  return ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

void* lazy_function(const char* library, const char* name) {
  void* handle = ::dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
  // As if it were linked, a preloaded function comes first.
  void* function = handle != nullptr ? ::dlsym(RTLD_DEFAULT, name) : nullptr;
  if (function == nullptr)
    fail("cannot load {} from {}: {}; install that library", name, library, ::dlerror());
  return function;
}

}  // namespace pskit
