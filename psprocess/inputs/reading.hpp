#pragma once

#include <functional>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/times_xml.hpp"
#include "psprocess/inputs/input_files.hpp"

namespace pskit::psprocess {

// Parses the files on all cores, and passes on their reports, one call at a time. It takes
// each measurement once, raw if it can, and of scanned files it passes over other XML.
// With `keeps_going`, a file that cannot be read gives a warning, and none of its reports.
// `is_quiet` is for a second reading, whose warnings have been given.
void read_inputs(const std::vector<InputFile>& files, bool keeps_going, Times times,
                 const std::function<void(Report)>& consume, bool is_quiet = false);

}  // namespace pskit::psprocess
