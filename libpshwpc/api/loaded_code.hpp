// What the dynamic loader knows of the calling process's code.
#pragma once

#include <cstdint>

#include "libpshwpc/guests/board.hpp"

namespace pskit::api {

// Puts the segment that holds `address` on the board. Null for code of no loaded object, and where
// there is no room.
board::Mapping* describe_code_at(uintptr_t address, Board& board) noexcept;

// Changes whenever an object is loaded or unloaded.
uint64_t loader_generation() noexcept;

}  // namespace pskit::api
