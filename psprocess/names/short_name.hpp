#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pskit::psprocess {

// What stands for the part of a name that is left out.
inline constexpr std::string_view kEllipsis = "...";

// A demangled name of C++ or Rust, in the forms that people would write. None has a return type,
// default template arguments or inline namespaces. A name of any other language has one form.
struct ShortName {
  explicit ShortName(std::string_view name);

  // The shortest first: with no template arguments, with ever more, and then with its parameters.
  std::vector<std::string> forms;
  size_t forms_without_parameters = 1;
  std::string own;  // without its scopes
};

}  // namespace pskit::psprocess
