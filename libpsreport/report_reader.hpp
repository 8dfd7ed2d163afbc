#pragma once

#include <string>
#include <vector>

#include "libpsreport/report.hpp"

namespace pskit {

// Every report in a document, raw or processed, ours or PerfSuite's. `name` is for messages.
std::vector<Report> read_reports(int fd, const std::string& name);

}  // namespace pskit
