#include "libpsmeasure/record/output/report_names.hpp"

#include "common/atomic_file.hpp"

#include "common/escape.hpp"

namespace pskit {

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
  return default_report_name(prefix_, execution, split_ == Split::kByThread, extension_);
}

std::pair<std::string, bool> ReportNames::of_resources(const Execution& execution, bool is_repeated,
                                                       bool is_only_report) const {
  if (exact_ && !is_repeated) {
    if (is_only_report) return {*exact_, true};
    if (!prefix_.empty()) return {without_extension(*exact_) + ".res.xml", true};
  }
  return {default_report_name(prefix_, execution, false, ".res.xml"), false};
}

std::string ReportNames::pattern(const Execution& execution) const {
  const bool names_vary = split_ != Split::kNone && (prefix_.empty() || prefix_.ends_with('/'));
  if (!names_vary) return shell_quote(report_prefix(prefix_, execution)) + ".*" + extension_;
  return (prefix_.empty() ? "./" : shell_quote(prefix_)) + "*.*.*" + extension_;
}

}  // namespace pskit
