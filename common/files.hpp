// Reading files, and taking paths apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/unique_fd.hpp"

namespace pskit {

// Throws, naming the path.
UniqueFd open_for_reading(const std::string& path);
// Never blocks: a FIFO or a device gives an empty descriptor, as a missing file does.
UniqueFd open_regular_file(const std::string& path);
// Returns 0 only at the end of the input. `name` is for the error message.
size_t read_some(int fd, char* buffer, size_t size, std::string_view name);
std::string read_file(const std::string& path, size_t max_size);
// Up to 512 bytes of a regular file; else empty.
std::string start_of_file(const std::string& path);
// A small file of /proc or /sys, trimmed; empty where it cannot be read.
std::string read_system_file(const std::string& path);
// False, with errno set, on failure.
bool write_all(int fd, std::string_view bytes);

// What tells one version of a file from the next, short of reading it.
struct FileStamp {
  uint64_t size = 0;
  int64_t modified = 0;  // seconds since 1970
  bool operator==(const FileStamp&) const = default;
};
std::optional<FileStamp> stamp_of(const std::string& path);

bool exists(const std::string& path);
bool is_regular_file(const std::string& path);
bool is_directory(const std::string& path);
bool is_same_file(const std::string& a, const std::string& b);
// Sorted names; none where the directory cannot be read.
std::vector<std::string> list_directory(const std::string& path);

std::string base_name(std::string_view path);
// "." for a bare name.
std::string directory_of(std::string_view path);
// Absolute and free of links; unchanged where the file does not exist.
std::string real_path(const std::string& path);
// Removes "." and ".." steps and doubled slashes, without looking at the disk.
std::string normal_path(std::string_view path);

}  // namespace pskit
