#include "libpshwpc/output/report_names.hpp"

#include <algorithm>

#include "common/atomic_file.hpp"
#include "common/error.hpp"
#include "common/escape.hpp"

namespace pskit {
namespace {

// A host's or a process's name may hold anything.
std::string as_file_name(std::string name) {
  std::ranges::replace(name, '/', '_');
  return name;
}

std::string without_extension(const std::string& path) { return path.substr(0, path.rfind('.')); }

}  // namespace

ReportNames::ReportNames(std::string output, Format format, Split split,
                         std::optional<unsigned> rank)
    : split_(split),
      extension_(format == Format::kText ? ".txt" : ".xml"),
      prefix_(std::move(output)) {
  if (prefix_.ends_with(".xml") || prefix_.ends_with(extension_)) {
    exact_ = rank ? with_number(prefix_, *rank) : prefix_;
    extension_ = prefix_.substr(prefix_.rfind('.'));
    prefix_ = without_extension(prefix_);
  } else if (is_special_file(prefix_)) {
    exact_ = std::exchange(prefix_, "");
  }
}

std::string ReportNames::of_report(const Execution& execution) const {
  if (exact_) return *exact_;
  const bool by_thread = split_ == Split::kByThread;
  return fmt::format("{}{}.{}.{}{}", prefix_for(execution),
                     by_thread ? fmt::format(".{}", execution.thread) : "", execution.pid,
                     as_file_name(execution.hostname), extension_);
}

std::pair<std::string, bool> ReportNames::of_resources(const Execution& execution, bool is_repeated,
                                                       bool is_only_report) const {
  if (exact_ && !is_repeated) {
    if (is_only_report) return {*exact_, true};
    if (!prefix_.empty()) return {without_extension(*exact_) + ".res.xml", true};
  }
  return {fmt::format("{}.{}.{}.res.xml", prefix_for(execution), execution.pid,
                      as_file_name(execution.hostname)),
          false};
}

std::string ReportNames::pattern(const Execution& execution) const {
  const bool names_vary = split_ != Split::kNone && (prefix_.empty() || prefix_.ends_with('/'));
  if (!names_vary) return shell_quote(prefix_for(execution)) + ".*" + extension_;
  return (prefix_.empty() ? "./" : shell_quote(prefix_)) + "*.*.*" + extension_;
}

std::string ReportNames::prefix_for(const Execution& execution) const {
  if (!prefix_.empty() && !prefix_.ends_with('/')) return prefix_;
  constexpr size_t kLongestName = 128;  // leaves room for the rest
  const std::string name = as_file_name(execution.command).substr(0, kLongestName);
  return prefix_ + (name.empty() ? "unnamed" : name);
}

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
