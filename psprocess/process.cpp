#include "psprocess/process.hpp"

#include "common/atomic_file.hpp"
#include "common/console.hpp"
#include "common/error.hpp"
#include "common/lists.hpp"
#include "libpsreport/report_writer.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/merge.hpp"
#include "psprocess/inputs.hpp"
#include "psprocess/symbols/symbolizer.hpp"
#include "psprocess/views/text_view.hpp"

namespace pskit::psprocess {
namespace {

void check_output(const std::string& output, const Options& options) {
  for (const auto& read : {options.inputs, options.mapping.executables}) {
    for (const std::string& path : read) {
      if (is_same_file(output, path)) fail("-o would replace the input {}; choose another", path);
    }
  }
  require_writable(output);
}

std::string as_xml(const Options& options, Symbolizer& symbolizer) {
  std::vector<Report> reports;
  std::vector<std::string> notes;
  read_inputs(options.inputs, [&](Report report) {
    symbolizer.name_samples(report);
    for (const std::string& note : mapping_notes(report)) add_once(notes, note);
    reports.push_back(std::move(report));
  });
  // Nobody reads the XML itself, and it is final.
  for (const std::string& note : notes) print_message("psprocess", note);
  return reports_to_xml(reports, current_provenance("psprocess"));
}

std::string as_text(const Options& options, Symbolizer& symbolizer) {
  Merger merger;
  read_inputs(options.inputs, [&](Report report) { merger.add(std::move(report)); });
  const MetricLibrary metrics;
  SourceFiles sources(options.source_directories, options.mapping.sysroot);
  Analysis analysis{{}, metrics, symbolizer, sources};
  for (Merged& sum : merger.finish()) {
    Part& part = analysis.parts.emplace_back(Part{std::move(sum)});
    part.modules = symbolizer.name_samples(part.merged.report);
  }
  return text_view(analysis, options.sections, options.style);
}

}  // namespace

void process(const Options& options) {
  if (options.output) check_output(*options.output, options);
  Symbolizer symbolizer(options.mapping);
  const std::string result =
      options.format == Format::kXml ? as_xml(options, symbolizer) : as_text(options, symbolizer);
  symbolizer.require_executables_used();
  if (options.output) {
    replace_file(*options.output, result);
  } else {
    print_output(result);
  }
}

}  // namespace pskit::psprocess
