// Output files that are whole or absent, never partial.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace pskit {

// A device or a FIFO.
bool is_special_file(const std::string& path);

// Throws, naming cause and fix, unless replace_file(path) can be expected to work.
void require_writable(const std::string& path);

// Writes beside `path`, then renames. A symbolic link is followed. A device or a FIFO is written
// to directly, since a rename would destroy it.
void replace_file(const std::string& path, std::string_view content);

// The same for content that memory cannot hold: `produce` passes it to its argument in pieces.
using ByteSink = std::function<void(std::string_view piece)>;
void replace_file(const std::string& path, const std::function<void(const ByteSink&)>& produce);

// As replace_file, but returns false, and changes nothing, if `path` exists.
bool create_file(const std::string& path, std::string_view content);

}  // namespace pskit
