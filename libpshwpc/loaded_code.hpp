// What the dynamic loader knows of the calling process's code.
#pragma once

#include <cstdint>

#include "libpsmeasure/record/sources/regions/region_memory.hpp"

namespace pskit::api {

// Puts the segment that holds `address` on the region memory. Null for code of no loaded object,
// and where there is no room.
layout::Mapping* describe_code_at(uintptr_t address, RegionMemory& memory) noexcept;

// Around a fork. A child would inherit the loader's lock from a thread that was looking, and wait
// for it for ever.
void stop_looking_at_code() noexcept;
void resume_looking_at_code() noexcept;

}  // namespace pskit::api
