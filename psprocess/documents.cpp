#include "psprocess/documents.hpp"

#include <algorithm>

#include "common/atomic_file.hpp"
#include "common/console.hpp"
#include "common/escape.hpp"
#include "common/lists.hpp"
#include "libpsreport/model/file_names.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "libpsreport/xml/report_writer.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/inputs.hpp"
#include "psprocess/inputs/reading.hpp"
#include "psprocess/spool.hpp"

namespace pskit::psprocess {

void write_one_document(const std::vector<InputFile>& files, const Options& options,
                        Symbolizer& symbolizer, const ByteSink& write) {
  const Provenance provenance = current_provenance("psprocess");
  std::vector<std::string> notes;
  const auto named_document = [&](Report& report) {
    symbolizer.name_samples(report);
    for (const std::string& note : mapping_notes(report)) add_once(notes, note);
    return report_to_xml(report, 0, provenance);
  };

  struct Entry {
    ReportOrder order;
    Spool::Extent document;
    bool is_processed;
  };
  std::vector<Entry> entries;
  Spool spool;
  bool has_counts = false;
  Inputs inputs(files, options, options.window.is_given() ? TimeUse::kNeeded : TimeUse::kCopied);
  inputs.use_grid(inputs.survey());
  inputs.read([&](Report report) {
    const bool is_to_name = options.action == Action::kProcessToXml || report.is_processed();
    const Spool::Extent document =
        spool.add(is_to_name ? named_document(report) : report_to_xml(report, 0, provenance));
    entries.push_back({order_of(report.execution), document, report.is_processed()});
    has_counts = has_counts || report.counts() != nullptr;
  });
  symbolizer.require_executables_used();
  const bool are_processed = std::ranges::any_of(entries, &Entry::is_processed);
  if (are_processed && has_counts) refuse_counts_beside_processed_profiles();

  std::ranges::stable_sort(entries, {}, &Entry::order);
  const auto document_at = [&](size_t index) {
    std::string document = spool.text_at(entries[index].document);
    if (entries[index].is_processed == are_processed) return document;
    // PerfSuite's format has no document for raw and processed profiles together.
    return named_document(reports_in(document, "a report").front());
  };
  join_documents(entries.size(), document_at, are_processed, provenance, write);
  // Nobody reads the XML itself, and names that it lacks are gone for good.
  for (const std::string& note : notes) print_message("psprocess", note);
}

std::string extract_reports(const std::vector<InputFile>& files, const Options& options) {
  const Provenance provenance = current_provenance("psprocess");
  std::string names;
  read_inputs(files, options.keeps_going, Times::kRead, [&](const Report& report) {
    const std::string name = default_report_name(options.output.value_or(""), report.execution,
                                                 report.execution.thread != 0, ".xml");
    names += printable(create_under_free_name(name, report_to_xml(report, 0, provenance))) + "\n";
  });
  return names;
}

}  // namespace pskit::psprocess
