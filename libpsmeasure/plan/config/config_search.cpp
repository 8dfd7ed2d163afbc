#include "libpsmeasure/plan/config/config_search.hpp"

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/files.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsreport/xml/report_reader.hpp"

namespace pskit {
namespace {

constexpr std::string_view kExtension = ".xml";

std::string preset_name(const std::string& name) {
  return name.ends_with(kExtension) ? name.substr(0, name.size() - kExtension.size()) : name;
}

std::string with_extension(const std::string& name) { return preset_name(name).append(kExtension); }

// A program called "cache" or "profile" in the working directory must not hide that preset.
bool is_program_with_a_presets_name(const std::string& name) {
  return !contains(name, "/") && !name.ends_with(kExtension) && ::access(name.c_str(), X_OK) == 0;
}

// Teams keep their budgets, metrics and baselines beside their presets.
bool is_for_psprocess(const std::string& path) {
  const std::string root = root_element_of(start_of_file(path));
  return root == "ps_hwpc_budget" || root == "psmetrics" || is_report_element(root);
}

}  // namespace

ConfigSearch ConfigSearch::everywhere() {
  std::vector<std::string> directories = preset_directories();
  directories.push_back(installed_xml("presets"));
  return {directories, true};
}

ConfigSearch ConfigSearch::installed_only() { return {{installed_xml("presets")}, false}; }

std::string ConfigSearch::find(const std::string& name) const {
  const std::vector<std::string> found = preset_paths(name);
  if (accepts_paths_) {
    for (const std::string& path : {name, with_extension(name)}) {
      if (!exists(path) || is_directory(path) || is_program_with_a_presets_name(path)) continue;
      // Nor must the report of `psrun -c profile -o profile.xml`.
      if (found.empty() || !starts_like_a_report(path)) return path;
    }
  }
  if (found.empty()) fail_to_find(name);
  return found.front();
}

std::string ConfigSearch::find_included(const std::string& name,
                                        const std::string& including_file) const {
  const std::string beside =
      name.starts_with('/') ? name : directory_of(including_file) + "/" + name;
  std::vector<std::string> found = preset_paths(name);
  for (const std::string& path : {with_extension(beside), beside}) {
    if (is_regular_file(path)) found.insert(found.begin(), normal_path(path));
  }
  if (found.empty()) fail_to_find(name);
  for (const std::string& path : found) {
    if (!is_same_file(path, including_file)) return path;
  }
  return found.front();
}

std::map<std::string, std::string> ConfigSearch::presets() const {
  std::map<std::string, std::string> found;
  for (const std::string& directory : directories_) {
    for (const std::string& file : list_directory(directory)) {
      const std::string path = fmt::format("{}/{}", directory, file);
      if (file.ends_with(kExtension) && !is_for_psprocess(path))
        found.emplace(preset_name(file), path);
    }
  }
  return found;
}

std::vector<std::string> ConfigSearch::preset_paths(const std::string& name) const {
  std::vector<std::string> found;
  if (name.starts_with('/') || name.starts_with("./") || contains(name, "../")) return found;
  for (const std::string& directory : directories_) {
    std::string path = fmt::format("{}/{}", directory, with_extension(name));
    if (is_regular_file(path)) found.push_back(std::move(path));
  }
  return found;
}

void ConfigSearch::fail_to_find(const std::string& name) const {
  if (accepts_paths_ && is_directory(name)) fail("the config {} is a directory; name a file", name);
  if (accepts_paths_ && contains(name, "/")) fail("the config {} does not exist", name);
  std::vector<std::string> names;
  for (const auto& [preset, path] : presets()) names.push_back(preset);
  if (names.empty()) fail("no presets are installed in {}; reinstall pskit", directories_.back());
  fail("no {} is called '{}'{}", accepts_paths_ ? "file or preset" : "installed preset", name,
       suggestion(preset_name(name), names, "the presets are " + join(names, ", ")));
}

}  // namespace pskit
