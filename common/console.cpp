#include "common/console.hpp"

#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {

void print_message(std::string_view tool, std::string_view message) {
  std::string text;
  for (const std::string& line : split(message, '\n')) {
    text += fmt::format("{}: {}\n", tool, printable(line));
  }
  write_all(STDERR_FILENO, text);
}

void print_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail("cannot write to standard output: {}", errno_text());
}

}  // namespace pskit
