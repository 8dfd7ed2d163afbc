#include "common/environment.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// Of the tool, or the shared library, that this code is part of.
std::string running_prefix() {
  Dl_info info{};
  void* found = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&running_prefix), &info, &found, RTLD_DL_LINKMAP);
  const std::string library = found != nullptr ? static_cast<link_map*>(found)->l_name : "";
  std::string prefix =
      directory_of(directory_of(real_path(library.empty() ? "/proc/self/exe" : library)));
  // A library may lie two deep: in lib/x86_64-linux-gnu, or in a build tree.
  return library.empty() || is_directory(prefix + "/share/pskit") ? prefix : directory_of(prefix);
}

}  // namespace

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool is_measuring_off() {
  return equals_ignoring_case(environment_value("PS_HWPC").value_or(""), "off");
}

std::string temporary_directory() {
  const auto chosen = environment_value("TMPDIR");
  return chosen && is_directory(*chosen) ? real_path(*chosen) : "/tmp";
}

std::vector<std::string> preset_directories() {
  std::vector<std::string> directories;
  for (std::string directory = real_path(".");; directory = directory_of(directory)) {
    directories.push_back(normal_path(directory + "/.pskit"));
    if (directory == directory_of(directory)) break;
  }
  for (std::string& directory : split(environment_value("PS_HWPC_PATH").value_or(""), ':')) {
    if (!directory.empty()) directories.push_back(std::move(directory));
  }
  if (const auto own = environment_value("XDG_CONFIG_HOME")) {
    directories.push_back(*own + "/pskit");
  } else if (const auto home = environment_value("HOME")) {
    directories.push_back(*home + "/.config/pskit");
  }
  return directories;
}

std::optional<std::string> find_in_path(const std::string& name) {
  for (const std::string& directory :
       split(environment_value("PATH").value_or("/bin:/usr/bin"), ':')) {
    const std::string path = fmt::format("{}/{}", directory.empty() ? "." : directory, name);
    if (is_regular_file(path) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string installed_xml(const std::string& relative_path) {
  const std::string beside = running_prefix() + "/share/pskit/xml";
  return (is_directory(beside) ? beside : PSKIT_XML_DIR) + "/" + relative_path;
}

std::optional<std::string> installed_helper(const std::string& relative_path) {
  for (const std::string& directory :
       {running_prefix() + "/lib/pskit", std::string(PSKIT_AGENT_DIR)}) {
    std::string path = fmt::format("{}/{}", directory, relative_path);
    if (is_regular_file(path)) return path;
  }
  return std::nullopt;
}

std::string installed_agent(const std::string& kind) {
  if (const auto path = installed_helper(kind + "-agent.so")) return *path;
  fail("the {} agent is missing from {}; reinstall pskit", kind, PSKIT_AGENT_DIR);
}

std::optional<std::string> installed_tool(const std::string& name) {
  const std::string path = directory_of(real_path("/proc/self/exe")) + "/" + name;
  return is_regular_file(path) ? std::optional(path) : std::nullopt;
}

}  // namespace pskit
