// Loaders that put a program's code on huge pages copy it to memory that has no file, at the same
// address. It is still the binary's code, though its mapping no longer says so.
#pragma once

#include <optional>
#include <vector>

#include "libpsmeasure/record/processes/module_table.hpp"

namespace pskit {

struct MovedCode {
  uint64_t start = 0;
  uint64_t length = 0;
  CodeLocation first_byte;
};

// The part of `fileless` that lies where a loaded binary has its code, and begins with the same
// bytes. `task` is the readable_task() of the sighting.
std::optional<MovedCode> find_moved_code(const Mapping& fileless, pid_t task,
                                         const Sighting& sighting, ModuleTable& modules);

}  // namespace pskit
