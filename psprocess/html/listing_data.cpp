#include "psprocess/html/listing_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// docs/html.md gives these limits.
constexpr size_t kMostFunctions = 300;
constexpr size_t kMostSourceLines = 30000;
constexpr size_t kMostInstructions = 30000;
constexpr size_t kMostInstructionsOfFunction = 3000;
constexpr size_t kLongestLine = 300;
constexpr uint64_t kSourceContext = 8;
constexpr size_t kAssemblyContext = 6;

std::string source_line(const SourceFile* source, uint64_t line) {
  if (source == nullptr || line - 1 >= source->lines.size()) return "";
  const std::string& text = source->lines[line - 1];
  if (text.size() <= kLongestLine) return text;
  size_t end = kLongestLine;
  const auto is_inside_character = [&] { return (text[end] & 0xc0) == 0x80; };
  while (end > 0 && is_inside_character()) --end;
  return text.substr(0, end) + " [...]";
}

std::set<uint64_t> lines_near_samples(const ListedFile& file) {
  std::set<uint64_t> lines;
  if (file.source == nullptr) return lines;
  for (const auto& [line, samples] : file.samples_by_line) {
    if (line == 0 || line > file.source->lines.size()) continue;
    const uint64_t last = std::min<uint64_t>(line + kSourceContext, file.source->lines.size());
    for (uint64_t near = line - std::min(line - 1, kSourceContext); near <= last; ++near)
      lines.insert(near);
  }
  return lines;
}

// All of a short function; of a long one, those around the hottest.
std::set<size_t> instructions_to_keep(const std::vector<ListedInstruction>& code) {
  const bool is_short = code.size() <= kMostInstructionsOfFunction;
  std::vector<size_t> wanted;
  for (size_t i = 0; i < code.size(); ++i) {
    if (is_short || code[i].samples[0] > 0) wanted.push_back(i);
  }
  if (is_short) return {wanted.begin(), wanted.end()};
  std::ranges::stable_sort(wanted, std::greater(), [&](size_t i) { return code[i].samples[0]; });
  std::set<size_t> kept;
  for (const size_t i : wanted) {
    if (kept.size() + 2 * kAssemblyContext >= kMostInstructionsOfFunction) break;
    const size_t last = std::min(i + kAssemblyContext, code.size() - 1);
    for (size_t near = i - std::min(i, kAssemblyContext); near <= last; ++near) kept.insert(near);
  }
  return kept;
}

class ListingWriter {
 public:
  ListingWriter(const Lister& lister, bool includes_source, StringTable& strings)
      : lister_(lister), includes_source_(includes_source), strings_(strings) {}

  // What the user asked for by name is exempt from the limits of the page.
  Json json_of(const Row& function, bool was_requested) {
    const bool with_instructions = was_requested || instructions_ < kMostInstructions;
    const Listing listing = lister_.listing_of(function, with_instructions);
    Json files = Json::array();
    for (const ListedFile& file : listing.files) files.push_back(file_json(file, was_requested));
    return {{"function", strings_.id_of(function.function)},
            {"module", strings_.id_of(function.module)},
            {"files", files},
            {"instructions", instruction_rows(listing.instructions)},
            {"instruction_count", listing.instructions.size()},
            {"why_no_instructions",
             strings_.id_of(with_instructions ? listing.why_no_instructions : kNoRoom)}};
  }

 private:
  static constexpr const char* kNoRoom =
      "Left out, to keep the page small; --annotate=FUNCTION puts it in.";

  Json file_json(const ListedFile& file, bool was_requested) {
    std::string warning = includes_source_ ? file.warning : "";
    if (file.name == kUnknownName) warning = "This code has no line information.";
    std::set<uint64_t> lines = includes_source_ ? lines_near_samples(file) : std::set<uint64_t>();
    if (!was_requested && !lines.empty() && source_lines_ + lines.size() > kMostSourceLines) {
      lines.clear();
      warning = kNoRoom;
    }
    source_lines_ += lines.size();
    std::vector<uint64_t> rows;
    for (const uint64_t line : lines)
      rows.insert(rows.end(), {line, strings_.id_of(source_line(file.source, line))});
    return {
        {"name", strings_.id_of(file.name)}, {"warning", strings_.id_of(warning)}, {"text", rows}};
  }

  std::vector<uint64_t> instruction_rows(const std::vector<ListedInstruction>& code) {
    std::vector<uint64_t> rows;
    for (const size_t index : instructions_to_keep(code)) {
      const ListedInstruction& own = code[index];
      const SourceFile* source =
          includes_source_ && own.line != 0 ? lister_.sources().find(own.file) : nullptr;
      // An address is text, as JavaScript's numbers have only 53 bits.
      rows.insert(rows.end(),
                  {index, strings_.id_of(fmt::format("{:x}", own.address)),
                   strings_.id_of(expand_tabs(own.text)), strings_.id_of(own.file), own.line,
                   strings_.id_of(source_line(source, own.line)), own.samples[0]});
      ++instructions_;
    }
    return rows;
  }

  const Lister& lister_;
  bool includes_source_;
  StringTable& strings_;
  size_t source_lines_ = 0;
  size_t instructions_ = 0;
};

}  // namespace

Json listing_data(const Analysis& analysis, const Part& part, const ViewOptions& options,
                  StringTable& strings) {
  const std::span<const Row> functions = part.table(Key::kFunction).rows;
  const auto& name = options.sections.function;
  const std::vector<Row> requested = name ? functions_called(*name, functions) : std::vector<Row>();

  const Join own = alone(part);
  const Lister lister = analysis.lister_of(own);
  ListingWriter writer(lister, options.includes_source, strings);
  Json listings = Json::array();
  for (const Row& function : requested) listings.push_back(writer.json_of(function, true));
  for (size_t i = 0; i < std::min(functions.size(), kMostFunctions); ++i) {
    const auto is_this = [&](const Place& other) { return other == functions[i]; };
    if (std::ranges::none_of(requested, is_this))
      listings.push_back(writer.json_of(functions[i], false));
  }
  return listings;
}

}  // namespace pskit::psprocess
