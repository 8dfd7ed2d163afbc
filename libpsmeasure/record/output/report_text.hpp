#pragma once

#include <string>

#include "libpsreport/model/report.hpp"

namespace pskit {

// PerfSuite's text format, for scripts: after a line that holds "Index" and a rule of '=', each
// row is "index name count". In a profile, the name is MODULE+ADDRESS.
std::string report_to_text(const Report& report, size_t column);

}  // namespace pskit
