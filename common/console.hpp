// What the tools print.
#pragma once

#include <exception>
#include <string_view>

namespace pskit {

// "TOOL: MESSAGE" on standard error, in one write, so that the lines of parallel ranks stay whole.
void print_message(std::string_view tool, std::string_view message);

// The same for whatever ended the tool.
void print_failure(std::string_view tool, const std::exception& failure);

// Throws if standard output cannot take the text.
void print_output(std::string_view text);

}  // namespace pskit
