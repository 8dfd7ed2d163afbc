#include "libpsmeasure/record/sources/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {

std::optional<std::string> Launch::variable(const std::string& name) const {
  for (const std::string& entry : environment) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::string Launch::preloadable(const std::string& path, UniqueFd& file) {
  if (path.find_first_of(" :") == std::string::npos) return path;
  file.reset(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return fmt::format("{}/fd/{}", proc_directory(::getpid()), file.get());
}

void Launch::set_variable(const std::string& name, const std::string& value) {
  std::erase_if(environment,
                [&](const std::string& entry) { return entry.starts_with(name + "="); });
  environment.push_back(name + "=" + value);
}

}  // namespace pskit
