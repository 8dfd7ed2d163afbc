#include "libpsmeasure/record/records/engine.hpp"

namespace pskit {

ResourceUsage& ResourceUsage::operator+=(const ResourceUsage& other) {
  cpu.user += other.cpu.user;
  cpu.system += other.cpu.system;
  minor_faults += other.minor_faults;
  major_faults += other.major_faults;
  context_switches = context_switches && other.context_switches
                         ? std::optional(*context_switches + *other.context_switches)
                         : std::nullopt;
  return *this;
}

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
