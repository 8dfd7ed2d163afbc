#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {

// Every report in a document, raw or processed, ours or PerfSuite's. `name` is for messages.
std::vector<Report> read_reports(int fd, const std::string& name);

std::vector<Report> read_reports(const ByteSource& source, const std::string& name);

// Whether a document with this root holds counts or profiles.
bool is_report_element(std::string_view name);
// A guess from the first bytes of a regular file.
bool starts_like_a_report(const std::string& path);

}  // namespace pskit
