#include "libpsmeasure/plan/events/versions.hpp"

#include <fmt/format.h>

#include "libpsmeasure/plan/events/papi_library.hpp"
#include "libpsmeasure/plan/events/pfm_library.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {

std::string version_text(std::string_view tool) {
  return fmt::format("{} ({})\nPAPI {}, libpfm {}, libxml2 {}\n", tool, PACKAGE_STRING,
                     papi::absence() ? "missing" : papi::version(), pfm::version(),
                     libxml2_version());
}

}  // namespace pskit
