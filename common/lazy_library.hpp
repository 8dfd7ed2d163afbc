// libxml2, libelf, libdw, PAPI, libpfm4 and Capstone are loaded when they are first called. Linking
// them would slow the start of every program that uses libpshwpc, though most runs need none. The
// loader finds them as if they were linked: configure puts their folders in the run path.
#pragma once

#include <optional>
#include <string>

namespace pskit {

// Whether the process has the library already, or another release of it, which has `function` too.
bool is_loaded(const char* library, const char* function);

// Loads it. On failure, returns the loader's reason.
std::optional<std::string> load_failure(const char* library);

// Throws, naming the library, where it cannot be loaded.
void* lazy_function(const char* library, const char* name);

}  // namespace pskit

// LIBRARY is XML, ELF, DW, PAPI, PFM or CAPSTONE, whose file names configure finds. The library's
// header is needed.
#define LAZY(LIBRARY, function)                                         \
  ([] {                                                                 \
    static auto* const found = reinterpret_cast<decltype(&(function))>( \
        ::pskit::lazy_function(PSKIT_##LIBRARY##_SONAME, #function));   \
    return found;                                                       \
  }())
