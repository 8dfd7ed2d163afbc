#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/times_xml.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {

// Passes on each report of a document as it ends: raw or processed, ours or PerfSuite's. A profile
// has one column. `name` is for messages.
void read_reports(const ByteSource& source, const std::string& name,
                  const std::function<void(Report)>& consume, Times times = Times::kRead);
std::vector<Report> reports_in(std::string_view document, const std::string& name);

// Whether a document with this root holds counts or profiles.
bool is_report_element(std::string_view name);
// A guess from the first bytes of a regular file.
bool starts_like_a_report(const std::string& path);

}  // namespace pskit
