#pragma once

#include <string>
#include <vector>

namespace pskit::psprocess {

struct InputFile {
  std::string path;  // "-" for standard input
  // It was found in a directory or by a pattern, so it may be no report, or repeat another.
  bool was_scanned = false;
};

// Or anything else that cannot be read again.
bool is_pipe(const InputFile& file);

// Each file once. Throws where a directory or a pattern gives none.
std::vector<InputFile> input_files(const std::vector<std::string>& operands,
                                   const std::vector<std::string>& patterns);

// Where to find a report: psrun's default names hold a pid, which nobody remembers.
std::string newest_reports_in(const std::string& directory);

// In the working directory. Throws where it has none.
std::string newest_report();

// Of a regular file, plain or gzipped; empty where it cannot be told.
std::string root_element_in(const std::string& path);

}  // namespace pskit::psprocess
