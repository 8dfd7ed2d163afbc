#include "psprocess/views/listing_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/views/value_columns.hpp"

namespace pskit::psprocess {
namespace {

constexpr uint64_t kSourceContext = 3;
constexpr size_t kAssemblyContext = 6;
// A function of no more instructions than this is shown whole.
constexpr size_t kShortFunction = 80;
constexpr double kHotPercent = 1;

// The margin of one function's listing: its samples, or with several columns their values. Its
// shares are of that function.
class Margin {
 public:
  Margin(const Listing& listing, const Table& functions, const Style& style)
      : totals_(listing.function.samples),
        style_(style),
        rest_(totals_.begin(), totals_.end()),
        title_(samples_title(functions.columns[0].origin)) {
    if (functions.columns.size() > 1) values_.emplace(functions.columns, totals_);
    blank_.assign(values_ ? values_->names().size() : digits_for(totals_[0]) + 11, ' ');
  }

  double share_of(Samples samples) const { return Table::highest_share(samples, totals_); }

  bool is_hot(Samples samples) const {
    return share_of(samples) > 0 && share_of(samples) >= style_.least_percent.value_or(kHotPercent);
  }

  std::string header(std::string_view rest) const {
    if (!values_) return fmt::format("{:>{}} {:>8}  {}\n", title_, digits(), "Share", rest);
    return fmt::format("{}\n{}{}\n", values_->names().substr(0, blank_.size() - 2),
                       values_->origins(), rest);
  }

  std::string row(Samples samples, const std::string& text) {
    for (size_t i = 0; i < samples.size(); ++i) {
      rest_[i] = samples[i] == kNotMeasured ? kNotMeasured : rest_[i] - samples[i];
    }
    const double share = share_of(samples);
    const Color color = share >= 20 ? Color::kHot : share >= 5 ? Color::kWarm : Color::kPlain;
    return line(share == 0 ? blank_ : figures(samples), text, color);
  }

  std::string aside(const std::string& text) const { return line(blank_, text, Color::kFaint); }

  std::string remainder() const {
    if (share_of(rest_) == 0) return "";
    return Margin(*this).row(rest_, "(elsewhere; -t 0 shows all)");
  }

 private:
  size_t digits() const { return digits_for(totals_[0]); }

  std::string figures(Samples samples) const {
    if (values_) return values_->cells(samples);
    return fmt::format("{:>{}} {:>7.2f}%  ", samples[0], digits(), share_of(samples));
  }

  // However wide the margin is, some of the code shows.
  std::string line(const std::string& margin, const std::string& text, Color color) const {
    constexpr size_t kNarrowestCode = 40;
    Style wide = style_;
    if (wide.columns) wide.columns = std::max(*wide.columns, margin.size() + kNarrowestCode);
    return colored(clipped(margin + printable(text), wide), color, style_) + "\n";
  }

  Samples totals_;
  const Style& style_;
  std::vector<uint64_t> rest_;  // in no row so far
  const char* title_;
  std::optional<ValueColumns> values_;
  std::string blank_;
};

std::string title(std::string_view kind, const Listing& listing, const Table& functions,
                  const Style& style) {
  const Row& function = listing.function;
  std::vector<std::string> shares;
  for (size_t i = 0; i < function.samples.size(); ++i) {
    const double share = percent(function.samples[i], functions.totals[i]);
    shares.push_back(
        functions.columns.size() > 1
            ? fmt::format("{:.2f}% of {}", share, printable(functions.columns[i].name))
            : fmt::format(
                  "{}, {:.2f}% of the profile",
                  counted(function.samples[i],
                          functions.columns[i].origin == Origin::kSimulated ? "event" : "sample"),
                  share));
  }
  return heading(fmt::format("{} of {}", kind, style.function(function.function))) +
         fmt::format("{}, in {}\n", join(shares, ", "), printable(function.module));
}

std::string source_line(const SourceFile* source, uint64_t line) {
  return source != nullptr && line - 1 < source->lines.size() ? source->lines[line - 1] : "";
}

// "data: big 96%, idx 3%", by the first column.
std::string line_data_text(const std::vector<Row>& rows) {
  constexpr size_t kMostObjects = 4;
  uint64_t total = 0;
  for (const Row& row : rows) total += row.samples[0];
  std::vector<std::string> objects;
  for (const Row& row : rows) {
    const double share = percent(row.samples[0], total);
    if (objects.size() < kMostObjects && share >= kHotPercent)
      objects.push_back(fmt::format("{} {:.0f}%", row.labels->data, share));
  }
  return objects.empty() ? "" : "         data: " + join(objects, ", ");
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
        found != file.samples_by_line.end() ? found->second : Samples(),
        line == 0 ? "    ?" : fmt::format("{:>5}  {}", line, source_line(file.source, line)));
    const auto data = file.data_by_line.find(line);
    if (data == file.data_by_line.end() || !margin.is_hot(found->second)) continue;
    if (const std::string objects = line_data_text(data->second); !objects.empty())
      text += margin.aside(objects);
  }
  return text;
}

std::vector<bool> instructions_to_show(const std::vector<ListedInstruction>& code,
                                       const Margin& margin, const Style& style) {
  std::vector<bool> shown(code.size(), code.size() <= kShortFunction || style.least_percent == 0.0);
  const auto hottest = std::ranges::max_element(
      code, {}, [&](const ListedInstruction& own) { return margin.share_of(own.samples); });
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

std::string source_text(const Listing& listing, const Table& functions, const Style& style) {
  Margin margin(listing, functions, style);
  std::string text = title("Source", listing, functions, style);
  for (const ListedFile& file : listing.files) text += file_text(file, margin);
  return text + margin.remainder();
}

std::string assembly_text(const Listing& listing, const Table& functions, SourceFiles& sources,
                          const Style& style) {
  std::string text = title("Assembly", listing, functions, style);
  const std::vector<ListedInstruction>& code = listing.instructions;
  if (code.empty()) return text + printable(listing.why_no_instructions) + "\n";
  for (const ListedFile& file : listing.files) {
    if (file.source != nullptr && !file.warning.empty())
      text += "Warning: " + printable(file.warning) + "\n";
  }
  Margin margin(listing, functions, style);
  text += "\n" + margin.header(" Address");
  const std::vector<bool> shown = instructions_to_show(code, margin, style);
  for (size_t i = 0; i < code.size(); ++i) {
    if (!shown[i]) continue;
    const ListedInstruction& own = code[i];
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
