// The process's environment variables, and the places that they and the installation define.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"

namespace pskit {

// A variable that is set but empty counts as unset.
std::optional<std::string> environment_value(const char* name);

// A failure to parse names the `origin`: a flag, or a variable.
template <typename Parse>
auto parse_setting(const std::string& origin, const std::string& text, const Parse& parse) {
  try {
    return parse(text);
  } catch (const Error& error) {
    fail("{}: {}", origin, error.what());
  }
}

template <typename Parse>
auto environment_setting(const char* name, const Parse& parse) {
  const auto text = environment_value(name);
  return text ? std::optional(parse_setting(name, *text, parse)) : std::nullopt;
}

// PS_HWPC=off.
bool is_measuring_off();

std::string temporary_directory();

// Where a team keeps its presets and budgets: each .pskit from the working directory up, those of
// PS_HWPC_PATH, and the user's own.
std::vector<std::string> preset_directories();

// The executable file that a shell would run for `name`.
std::optional<std::string> find_in_path(const std::string& name);

// A file or directory of share/xml. It is sought beside the tool or the library first, so they
// work from a build tree and from a moved prefix.
std::string installed_xml(const std::string& relative_path);

// A file of lib/pskit, sought in the same way.
std::optional<std::string> installed_helper(const std::string& relative_path);
// The timer engine's agent. Throws where it is missing.
std::string installed_agent(const std::string& kind = "timer");

// Another of the tools, if it lies beside this one.
std::optional<std::string> installed_tool(const std::string& name);

}  // namespace pskit
