#include "psprocess/analysis/source_files.hpp"

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kMaxSourceBytes = size_t{64} << 20U;

std::optional<SourceFile> read_source(const std::string& path) {
  const auto stamp = is_regular_file(path) ? stamp_of(path) : std::nullopt;
  // Files of /proc claim to be empty, and some never end.
  if (!stamp || stamp->size == 0) return std::nullopt;
  try {
    SourceFile file{path, stamp->modified, split(read_file(path, kMaxSourceBytes), '\n')};
    if (!file.lines.empty() && file.lines.back().empty()) file.lines.pop_back();
    for (std::string& line : file.lines) {
      line = expand_tabs(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
    }
    return file;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

const SourceFile* SourceFiles::find(const std::string& recorded_path) {
  const auto [entry, is_new] = files_.try_emplace(recorded_path);
  if (is_new) {
    for (const std::string& path : candidates(recorded_path)) {
      entry->second = read_source(path);
      if (entry->second) break;
    }
  }
  return entry->second ? &*entry->second : nullptr;
}

std::vector<std::string> SourceFiles::candidates(const std::string& recorded_path) const {
  std::vector<std::string> paths;
  const std::string rooted = "/" + recorded_path;
  for (size_t slash = 0; slash != std::string::npos; slash = rooted.find('/', slash + 1)) {
    for (const std::string& directory : directories_) {
      paths.push_back(normal_path(directory + rooted.substr(slash)));
    }
  }
  if (!sysroot_.empty()) paths.push_back(normal_path(sysroot_ + rooted));
  paths.push_back(recorded_path);
  return paths;
}

}  // namespace pskit::psprocess
