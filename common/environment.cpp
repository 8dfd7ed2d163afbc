#include "common/environment.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string temporary_directory() {
  const auto chosen = environment_value("TMPDIR");
  return chosen && is_directory(*chosen) ? real_path(*chosen) : "/tmp";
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
  const std::string prefix = directory_of(directory_of(real_path("/proc/self/exe")));
  const std::string beside = prefix + "/share/pskit/xml";
  return (is_directory(beside) ? beside : PSKIT_XML_DIR) + "/" + relative_path;
}

}  // namespace pskit
