#include "psrun/program.hpp"

#include <md5.h>
#include <unistd.h>

#include <array>

#include "common/environment.hpp"
#include "common/escape.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit::psrun {
namespace {

std::string cause_and_fix(const std::string& path, int error) {
  if (error == ENOENT && !contains(path, "/")) {
    return exists(path) ? "it is not in PATH; write " + shell_quote("./" + path)
                        : "there is no such command in PATH";
  }
  if (is_directory(path)) return "it is a directory";
  if (error == ENOENT && exists(path)) return "the interpreter or loader that it names is missing";
  if (error == EACCES && exists(path)) return "it is not executable; try chmod +x";
  return errno_text(error);
}

}  // namespace

CannotExecute::CannotExecute(const std::string& path, int error)
    : Error(fmt::format("cannot run {}: {}", path, cause_and_fix(path, error))), error_(error) {}

std::string find_program(const std::string& name) {
  if (!contains(name, "/")) {
    const auto found = find_in_path(name);
    if (!found) throw CannotExecute(name, ENOENT);
    return *found;
  }
  if (::access(name.c_str(), X_OK) != 0) throw CannotExecute(name, errno);
  if (!is_regular_file(name)) throw CannotExecute(name, EACCES);
  return name;
}

std::string md5_of(const std::string& path) {
  std::array<char, MD5_DIGEST_STRING_LENGTH> digest{};
  if (::MD5File(path.c_str(), digest.data()) == nullptr) {
    fail("cannot read {} for --md5: {}", path, errno_text());
  }
  return digest.data();
}

}  // namespace pskit::psrun
