#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <string_view>

namespace pskit {

// A POSIX extended regular expression, as `grep -E` takes it. Copies share it.
class Pattern {
 public:
  // Throws where it is malformed. `option` is for the message.
  Pattern(std::string_view option, std::string text);

  const std::string& text() const { return text_; }
  bool is_found_in(const std::string& subject) const;

 private:
  std::string text_;
  std::shared_ptr<regex_t> compiled_;
};

}  // namespace pskit
