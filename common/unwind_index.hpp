#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace pskit {

// Where functions start, in order, from the bytes and the address of .eh_frame_hdr. Even a
// stripped file has one.
std::vector<uint64_t> function_starts(std::string_view index, uint64_t address);

}  // namespace pskit
