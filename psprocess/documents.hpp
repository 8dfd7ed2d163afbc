// The actions that turn XML into XML, keeping each report apart.
#pragma once

#include <string>
#include <vector>

#include "common/atomic_file.hpp"
#include "psprocess/inputs/input_files.hpp"
#include "psprocess/options.hpp"

namespace pskit::psprocess {

// One document: processed for -x, and for --combine as the reports are, where that can be.
// It goes to `write` in pieces, once all are read, so memory does not grow with the reports.
void write_one_document(const std::vector<InputFile>& files, const Options& options,
                        Symbolizer& symbolizer, const ByteSink& write);

// Writes a file for each report, replacing none, and returns their names, one to a line.
std::string extract_reports(const std::vector<InputFile>& files, const Options& options);

}  // namespace pskit::psprocess
