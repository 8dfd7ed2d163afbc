#include "psprocess/views/listing_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit::psprocess {
namespace {

constexpr uint64_t kSourceContext = 3;
constexpr size_t kAssemblyContext = 6;
// A function of no more instructions than this is shown whole.
constexpr size_t kShortFunction = 80;
constexpr double kHotPercent = 1;

// The margin of one function's listing. Its shares are of that function.
class Margin {
 public:
  Margin(const Listing& listing, const Style& style)
      : total_(listing.function.samples), digits_(digits_for(total_)), style_(style) {}

  bool is_hot(uint64_t samples) const {
    return samples > 0 && percent(samples, total_) >= style_.least_percent.value_or(kHotPercent);
  }

  std::string header(std::string_view rest) const {
    return fmt::format("{:>{}} {:>8}  {}\n", "Samples", digits_, "Share", rest);
  }

  std::string row(uint64_t samples, const std::string& text) {
    shown_ += samples;
    const double share = percent(samples, total_);
    const std::string line =
        clipped(samples == 0
                    ? fmt::format("{:{}}  {}", "", digits_ + 9, printable(text))
                    : fmt::format("{:>{}} {:>7.2f}%  {}", samples, digits_, share, printable(text)),
                style_);
    return colored(line,
                   share >= 20  ? Color::kHot
                   : share >= 5 ? Color::kWarm
                                : Color::kPlain,
                   style_) +
           "\n";
  }

  std::string aside(const std::string& text) const {
    return colored(clipped(fmt::format("{:{}}  {}", "", digits_ + 9, printable(text)), style_),
                   Color::kFaint, style_) +
           "\n";
  }

  std::string remainder() {
    return shown_ < total_ ? row(total_ - shown_, "(elsewhere; -t 0 shows all)") : "";
  }

 private:
  uint64_t total_;
  size_t digits_;
  const Style& style_;
  uint64_t shown_ = 0;
};

std::string title(std::string_view kind, const Listing& listing, uint64_t total,
                  const Style& style) {
  const SourceLine& function = listing.function;
  return heading(fmt::format(
             "{} of {}", kind,
             shortened(printable(function.function), style.columns.value_or(SIZE_MAX) - 12))) +
         fmt::format("{}, {:.2f}% of the profile, in {}\n", counted(function.samples, "sample"),
                     percent(function.samples, total), printable(function.module));
}

std::string source_line(const SourceFile* source, uint64_t line) {
  return source != nullptr && line - 1 < source->lines.size() ? source->lines[line - 1] : "";
}

std::string file_text(const ListedFile& file, Margin& margin) {
  std::set<uint64_t> shown;
  for (const auto& [line, samples] : file.samples_by_line) {
    if (!margin.is_hot(samples)) continue;
    shown.insert(line);
    if (file.source == nullptr || line == 0) continue;
    const uint64_t last = std::min<uint64_t>(line + kSourceContext, file.source->lines.size());
    for (uint64_t near = line - std::min(line - 1, kSourceContext); near <= last; ++near)
      shown.insert(near);
  }
  if (shown.empty()) return "";
  std::string text = "\n" + printable(file.name) + "\n";
  if (!file.warning.empty()) text += "Warning: " + printable(file.warning) + "\n";
  text += margin.header(" Line");
  for (const uint64_t line : shown) {
    if (file.source != nullptr && line != *shown.begin() && !shown.contains(line - 1))
      text += margin.aside("  ...");
    const auto found = file.samples_by_line.find(line);
    text += margin.row(
        found != file.samples_by_line.end() ? found->second : 0,
        line == 0 ? "    ?" : fmt::format("{:>5}  {}", line, source_line(file.source, line)));
  }
  return text;
}

std::vector<bool> instructions_to_show(const std::vector<Instruction>& code, const Margin& margin,
                                       const Style& style) {
  std::vector<bool> shown(code.size(), code.size() <= kShortFunction || style.least_percent == 0.0);
  const auto hottest = std::ranges::max_element(code, {}, &Instruction::samples);
  for (size_t i = 0; i < code.size(); ++i) {
    if (!margin.is_hot(code[i].samples) && &code[i] != &*hottest) continue;
    for (size_t near = i - std::min(i, kAssemblyContext);
         near <= i + kAssemblyContext && near < code.size(); ++near) {
      shown[near] = true;
    }
  }
  return shown;
}

}  // namespace

std::string source_text(const Listing& listing, uint64_t total, const Style& style) {
  Margin margin(listing, style);
  std::string text = title("Source", listing, total, style);
  for (const ListedFile& file : listing.files) text += file_text(file, margin);
  return text + margin.remainder();
}

std::string assembly_text(const Listing& listing, uint64_t total, SourceFiles& sources,
                          const Style& style) {
  std::string text = title("Assembly", listing, total, style);
  const std::vector<Instruction>& code = listing.instructions;
  if (code.empty()) return text + printable(listing.why_no_instructions) + "\n";
  for (const ListedFile& file : listing.files) {
    if (file.source != nullptr && !file.warning.empty())
      text += "Warning: " + printable(file.warning) + "\n";
  }
  Margin margin(listing, style);
  text += "\n" + margin.header(" Address");
  const std::vector<bool> shown = instructions_to_show(code, margin, style);
  for (size_t i = 0; i < code.size(); ++i) {
    if (!shown[i]) continue;
    const Instruction& own = code[i];
    const bool follows_gap = i > 0 && !shown[i - 1];
    if (follows_gap) text += margin.aside("     ...");
    if (own.line != 0 &&
        (i == 0 || follows_gap || own.line != code[i - 1].line || own.file != code[i - 1].file)) {
      text += margin.aside(fmt::format("{}:{}  {}", base_name(own.file), own.line,
                                       trim(source_line(sources.find(own.file), own.line))));
    }
    text += margin.row(own.samples, fmt::format("{:>8x}:  {}", own.address, expand_tabs(own.text)));
  }
  return text + margin.remainder();
}

}  // namespace pskit::psprocess
