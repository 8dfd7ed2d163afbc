#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pskit::psprocess {

struct SourceFile {
  std::string path;  // where it was found
  int64_t modified = 0;
  std::vector<std::string> lines;
};

// Finds and reads the source files that debug information names, each once.
class SourceFiles {
 public:
  // A tree that has moved is sought under `directories`, by ever shorter ends of a file's path.
  SourceFiles(std::vector<std::string> directories, std::string sysroot)
      : directories_(std::move(directories)), sysroot_(std::move(sysroot)) {}

  // Null where there is no such readable, regular file.
  const SourceFile* find(const std::string& recorded_path);

 private:
  std::vector<std::string> candidates(const std::string& recorded_path) const;

  std::vector<std::string> directories_;
  std::string sysroot_;
  std::map<std::string, std::optional<SourceFile>> files_;
};

}  // namespace pskit::psprocess
