#include "common/pattern.hpp"

#include <array>
#include <utility>

#include "common/error.hpp"

namespace pskit {

Pattern::Pattern(std::string_view option, std::string text) : text_(std::move(text)) {
  if (text_.empty()) fail("{}: the pattern is empty; give a name, or a part of one", option);
  auto compiled = std::make_unique<regex_t>();
  if (const int code = ::regcomp(compiled.get(), text_.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    ::regerror(code, compiled.get(), cause.data(), cause.size());
    fail("{}: '{}' is not a regular expression ({}); put a \\ before each of ()[]*+?{{|", option,
         text_, cause.data());
  }
  compiled_.reset(compiled.release(), [](regex_t* own) {
    ::regfree(own);
    delete own;
  });
}

bool Pattern::is_found_in(const std::string& subject) const {
  return ::regexec(compiled_.get(), subject.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace pskit
