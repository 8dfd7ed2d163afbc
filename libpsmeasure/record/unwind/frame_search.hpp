#pragma once

#include "libpsmeasure/record/processes/address_space.hpp"
#include "libpsmeasure/record/records/snapshot.hpp"

namespace pskit {

// The frame pointer of an x86-64 function that keeps one, where only the stack pointer is known, as
// the kernel tells it of a blocked thread. The snapshot must be able to read the function's code.
//
// The prologue says how much room the locals take, and old return addresses lie only among those.
// So the function's own is the first above them that follows a call. In a frame of varying size it
// may lie anywhere, and only a direct call to this very function is believed.
std::optional<uint64_t> find_frame_pointer(uint64_t function, uint64_t pc, uint64_t stack_pointer,
                                           const Snapshot& snapshot, const AddressSpace& space);

}  // namespace pskit
