#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

enum class Format { kXml, kText };

// Throws, naming the choices.
Format parse_format(const std::string& text);

std::string reports_in_format(const std::vector<Report>& reports, Format format,
                              const std::string& generator);

}  // namespace pskit
