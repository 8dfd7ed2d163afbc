#include "psprocess/views/style.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/escape.hpp"
#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit::psprocess {
namespace {

constexpr std::string_view kGap = "...";

bool is_inside_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

}  // namespace

std::optional<size_t> terminal_columns() {
  constexpr size_t kUsualColumns = 100;
  constexpr size_t kFewestColumns = 60;
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col == 0 ? kUsualColumns : std::max<size_t>(size.ws_col, kFewestColumns);
}

std::string_view Style::label_of(std::string_view function) const {
  return labels != nullptr ? labels->label_of(function) : function;
}

std::string Style::function(std::string_view name) const { return printable(label_of(name)); }

std::string shortened(const std::string& text, size_t width) {
  if (text.size() <= width) return text;
  // The end of a path or of a qualified name says the most.
  const size_t kept = std::max(width, kGap.size() + 4) - kGap.size();
  size_t head = kept / 4;
  size_t tail = text.size() - std::min(text.size(), kept - head);
  while (head > 0 && is_inside_character(text[head])) --head;
  while (tail < text.size() && is_inside_character(text[tail])) ++tail;
  return text.substr(0, head).append(kGap).append(text.substr(tail));
}

std::string shortened_command(const std::string& command, size_t width) {
  if (command.size() <= width) return command;
  // What tells one run of a compiler from the next is a file, amid dozens of options.
  const std::vector<std::string> all = words(command);
  std::string text;
  for (const bool keeps_only_files : {false, true}) {
    std::vector<std::string> kept;
    for (const std::string& word : all) {
      const std::string name = base_name(word);
      const bool is_wanted = !word.starts_with('-') && !name.starts_with('.') &&
                             (!keeps_only_files || contains(name, "."));
      if (kept.empty() || is_wanted) add_once(kept, name);
    }
    text = join(kept, " ") + " " + std::string(kGap);
    if (text.size() <= width) break;
  }
  return clipped(text, {std::max(width, 2 * kGap.size()), std::nullopt});
}

std::string paragraphs(const std::string& title, const std::vector<std::string>& sentences,
                       const Style& style) {
  if (sentences.empty()) return "";
  std::string text = heading(title);
  for (const std::string& sentence : sentences) {
    text +=
        "* " + (style.columns ? wrap(printable(sentence), 2, *style.columns) : printable(sentence));
    text += '\n';
  }
  return text;
}

std::string colored(const std::string& text, Color color, const Style& style) {
  constexpr std::array kCodes = {"", "1", "2", "33", "1;31", "32"};
  if (!style.uses_color || color == Color::kPlain) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(color)], text);
}

std::string clipped(const std::string& line, const Style& style) {
  if (!style.columns || line.size() <= *style.columns) return line;
  size_t end = *style.columns - kGap.size();
  while (end > 0 && is_inside_character(line[end])) --end;
  return line.substr(0, end).append(kGap);
}

double percent(uint64_t part, uint64_t total) {
  return total == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(total);
}

size_t digits_for(uint64_t total) { return std::max<size_t>(8, std::to_string(total).size()); }

std::string rows_left_out(size_t count) {
  return "(" + with_commas(count) + " more; -t 0 shows all)";
}

}  // namespace pskit::psprocess
