#include "libpshwpc/events/versions.hpp"

#include <fmt/core.h>

#include "libpshwpc/events/papi_library.hpp"
#include "libpshwpc/events/pfm_library.hpp"
#include "libpsreport/xml_parser.hpp"

namespace pskit {

std::string version_text(std::string_view tool) {
  return fmt::format("{} ({})\nPAPI {}, libpfm {}, libxml2 {}\n", tool, PACKAGE_STRING,
                     papi::version(), pfm::version(), libxml2_version());
}

}  // namespace pskit
