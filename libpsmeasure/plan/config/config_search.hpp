#pragma once

#include <map>
#include <string>
#include <vector>

namespace pskit {

// Finds a config by path or by name.
class ConfigSearch {
 public:
  // A path; then .pskit/ here and above, PS_HWPC_PATH, the user's own, and the installed presets.
  static ConfigSearch everywhere();
  static ConfigSearch installed_only();

  // `name` may leave out ".xml". Throws, with a suggestion, where there is no such config.
  std::string find(const std::string& name) const;
  // Beside the including file, else as a preset. A preset may include the one that it hides.
  std::string find_included(const std::string& name, const std::string& including_file) const;

  // Name to path. Where two directories hold one name, the first wins.
  std::map<std::string, std::string> presets() const;

 private:
  ConfigSearch(std::vector<std::string> directories, bool accepts_paths)
      : directories_(std::move(directories)), accepts_paths_(accepts_paths) {}

  std::vector<std::string> preset_paths(const std::string& name) const;
  [[noreturn]] void fail_to_find(const std::string& name) const;

  std::vector<std::string> directories_;
  bool accepts_paths_;
};

}  // namespace pskit
