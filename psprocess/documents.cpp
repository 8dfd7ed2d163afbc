#include "psprocess/documents.hpp"

#include <algorithm>

#include "common/atomic_file.hpp"
#include "common/console.hpp"
#include "common/escape.hpp"
#include "common/lists.hpp"
#include "libpsreport/model/file_names.hpp"
#include "libpsreport/xml/report_writer.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/inputs/reading.hpp"

namespace pskit::psprocess {

std::string one_document(const std::vector<InputFile>& files, const Options& options,
                         Symbolizer& symbolizer) {
  std::vector<Report> reports;
  read_inputs(files, options.keeps_going,
              [&](Report report) { reports.push_back(std::move(report)); });
  std::ranges::stable_sort(reports, [](const Report& a, const Report& b) {
    return comes_before(a.execution, b.execution);
  });
  // PerfSuite's format has no document for raw and processed profiles together.
  if (options.action == Action::kProcessToXml || std::ranges::any_of(reports, is_processed)) {
    std::vector<std::string> notes;
    for (Report& report : reports) {
      symbolizer.name_samples(report);
      for (const std::string& note : mapping_notes(report)) add_once(notes, note);
    }
    // Nobody reads the XML itself, and names that it lacks are gone for good.
    for (const std::string& note : notes) print_message("psprocess", note);
  }
  return reports_to_xml(reports, current_provenance("psprocess"));
}

std::string extract_reports(const std::vector<InputFile>& files, const Options& options) {
  const Provenance provenance = current_provenance("psprocess");
  std::string names;
  read_inputs(files, options.keeps_going, [&](const Report& report) {
    const std::string name = default_report_name(options.output.value_or(""), report.execution,
                                                 report.execution.thread != 0, ".xml");
    names += printable(create_under_free_name(name, reports_to_xml({report}, provenance))) + "\n";
  });
  return names;
}

}  // namespace pskit::psprocess
