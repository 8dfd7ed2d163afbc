#pragma once

#include <string>
#include <string_view>

namespace pskit {

// What a measuring tool prints for --version: its own, and those of its libraries.
std::string version_text(std::string_view tool);

}  // namespace pskit
