#include "libpsreport/model/file_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/atomic_file.hpp"

namespace pskit {
namespace {

// A host's or a process's name may hold anything.
std::string as_file_name(std::string name) {
  std::ranges::replace(name, '/', '_');
  return name;
}

}  // namespace

std::string report_prefix(const std::string& chosen, const Execution& execution) {
  if (!chosen.empty() && !chosen.ends_with('/')) return chosen;
  constexpr size_t kLongestName = 128;  // leaves room for the rest
  const std::string name = as_file_name(execution.command).substr(0, kLongestName);
  return chosen + (name.empty() ? "unnamed" : name);
}

std::string default_report_name(const std::string& prefix, const Execution& execution,
                                bool by_thread, const std::string& extension) {
  return fmt::format("{}{}.{}.{}{}", report_prefix(prefix, execution),
                     by_thread ? fmt::format(".{}", execution.thread) : "", execution.pid,
                     as_file_name(execution.hostname), extension);
}

std::string without_extension(const std::string& path) { return path.substr(0, path.rfind('.')); }

std::string with_number(const std::string& path, unsigned number) {
  return fmt::format("{}.{}{}", without_extension(path), number, path.substr(path.rfind('.')));
}

std::string create_under_free_name(const std::string& name, const std::string& content,
                                   unsigned first_number) {
  std::string path = name;
  for (unsigned number = first_number; !create_file(path, content); ++number) {
    path = with_number(name, number);
  }
  return path;
}

}  // namespace pskit
