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

void print_failure(std::string_view tool, const std::exception& failure) {
  if (dynamic_cast<const Error*>(&failure) != nullptr) {
    print_message(tool, failure.what());
  } else if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) {
    print_message(tool, "out of memory; raise `ulimit -v`, or free some");
  } else {
    print_message(tool, fmt::format("internal error: {}", failure.what()));
  }
}

void print_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail("cannot write to standard output: {}", errno_text());
}

}  // namespace pskit
