#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

std::optional<std::string> Launch::variable(const std::string& name) const {
  for (const std::string& entry : environment) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Launch::set_variable(const std::string& name, const std::string& value) {
  std::erase_if(environment,
                [&](const std::string& entry) { return entry.starts_with(name + "="); });
  environment.push_back(name + "=" + value);
}

}  // namespace pskit
