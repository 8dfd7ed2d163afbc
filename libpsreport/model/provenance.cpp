#include "libpsreport/model/provenance.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#include "common/environment.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr) return found->pw_name;
  return environment_value("USER").value_or(std::to_string(::getuid()));
}

}  // namespace

Provenance current_provenance(const std::string& generator) {
  utsname system{};
  ::uname(&system);
  return {generator, report_date(std::time(nullptr)), system.nodename, system.domainname,
          user_name()};
}

std::string report_date(std::time_t time) {
  std::array<char, 64> buffer{};
  ::ctime_r(&time, buffer.data());
  return std::string(trim(buffer.data()));
}

}  // namespace pskit
