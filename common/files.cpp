#include "common/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

}  // namespace

UniqueFd open_for_reading(const std::string& path) {
  UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) fail("cannot read {}: {}{}", path, errno_text(), limit_advice());
  return fd;
}

UniqueFd open_regular_file(const std::string& path) {
  if (!is_regular_file(path)) return {};
  return UniqueFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

size_t read_some(int fd, char* buffer, size_t size, std::string_view name) {
  for (;;) {
    const ssize_t got = ::read(fd, buffer, size);
    if (got >= 0) return static_cast<size_t>(got);
    if (errno != EINTR) fail("cannot read {}: {}", name, errno_text());
  }
}

std::string read_file(const std::string& path, size_t max_size) {
  const UniqueFd fd = open_for_reading(path);
  std::string content;
  std::array<char, 16384> buffer{};
  while (const size_t got = read_some(fd.get(), buffer.data(), buffer.size(), path)) {
    content.append(buffer.data(), got);
    if (content.size() > max_size) {
      fail("{} is larger than the limit of {}; is it the right file?", path,
           counted(max_size, "byte"));
    }
  }
  return content;
}

std::string start_of_file(const std::string& path) {
  const UniqueFd fd = open_regular_file(path);
  std::array<char, 512> buffer{};
  return {buffer.data(), fd ? read_some(fd.get(), buffer.data(), buffer.size(), path) : 0};
}

std::string read_system_file(const std::string& path) {
  const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 4096> buffer{};
  for (ssize_t got = 0; fd && (got = ::read(fd.get(), buffer.data(), buffer.size())) > 0;) {
    content.append(buffer.data(), static_cast<size_t>(got));
  }
  return std::string(trim(content));
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

std::optional<FileStamp> stamp_of(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return std::nullopt;
  return FileStamp{static_cast<uint64_t>(status->st_size), status->st_mtime};
}

bool exists(const std::string& path) { return status_of(path).has_value(); }

bool is_regular_file(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISREG(status->st_mode);
}

bool is_directory(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_same_file(const std::string& a, const std::string& b) {
  const auto first = status_of(a);
  const auto second = status_of(b);
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string base_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string directory_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved.string();
}

std::string normal_path(std::string_view path) {
  return std::filesystem::path(path).lexically_normal();
}

}  // namespace pskit
