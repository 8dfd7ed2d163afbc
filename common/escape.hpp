// Keeps users' bytes (paths, symbols, arguments) from acting as anything but text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pskit {

bool is_utf8(std::string_view text);

// Writes control characters, and bytes that are not UTF-8, as \xNN. The result is safe on a
// terminal and legal in XML.
std::string printable(std::string_view text);
void append_printable(std::string_view text, std::string& result);

// One word of a shell command.
std::string shell_quote(std::string_view word);

// The words, each quoted for a shell.
std::string shell_command(std::vector<std::string> words);

}  // namespace pskit
