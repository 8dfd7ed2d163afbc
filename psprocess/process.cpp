#include "psprocess/process.hpp"

#include <malloc.h>

#include "common/atomic_file.hpp"
#include "common/console.hpp"
#include "common/error.hpp"
#include "common/lists.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "psprocess/analyse.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/metric_file.hpp"
#include "psprocess/documents.hpp"
#include "psprocess/views/resource_text.hpp"

namespace pskit::psprocess {
namespace {

// A document from an earlier run of the same command is in the scanned directory, but no input.
void check_output(const Options& options, std::vector<InputFile>& files,
                  const std::vector<InputFile>& baseline) {
  const std::string& output = *options.output;
  if (exists(output)) {
    std::erase_if(files, [&](const InputFile& file) {
      return file.was_scanned && is_same_file(output, file.path) &&
             contains(start_of_file(output), "generator=\"psprocess\"");
    });
    std::vector<std::string> read = options.mapping.executables;
    append(read, options.metric_files);
    if (options.budget) read.push_back(*options.budget);
    for (const InputFile& file : files) read.push_back(file.path);
    for (const InputFile& file : baseline) read.push_back(file.path);
    for (const std::string& path : read) {
      if (is_same_file(output, path)) fail("-o would replace the input {}; choose another", path);
    }
  }
  require_writable(output);
}

void deliver(const Options& options, const std::function<void(const ByteSink&)>& produce) {
  if (options.output) {
    replace_file(*options.output, produce);
  } else {
    produce(print_output);
  }
}

std::vector<Metric> chosen_metrics(const Options& options) {
  std::vector<Metric> metrics;
  for (const std::string& path : options.metric_files) append(metrics, read_metric_file(path));
  return metrics;
}

// Takes those of `psrun -r` that were named out of the inputs, and gives their text.
std::string take_resource_reports(std::vector<InputFile>& files, const Options& options) {
  std::vector<std::string> texts;
  std::erase_if(files, [&](const InputFile& file) {
    if (file.was_scanned || !file.path.ends_with(".xml") ||
        root_element_of(start_of_file(file.path)) != "resourcereport")
      return false;
    if (options.format->name == "text") {
      texts.push_back(resource_text(parse_typed_xml_file(file.path)));
    } else {
      print_message("psprocess", file.path + " is left out: only text shows a resource report");
    }
    return true;
  });
  return join(texts, "\n");
}

// Other tools show no notes, or hide them.
void print_notes(const Analysis& analysis) {
  for (const Part& part : analysis.parts) {
    if (part.profile() == nullptr)
      print_message("psprocess", "the counting reports are left out of this format");
    for (const auto& notes : {notes_on(part.report()), mapping_notes(part.report())}) {
      for (const std::string& note : notes) print_message("psprocess", note);
    }
  }
}

}  // namespace

int process(Options options) {
  if (options.inputs.empty() && options.patterns.empty()) {
    options.inputs = {newest_report()};
    print_message("psprocess",
                  fmt::format("reading {}, the newest report here", options.inputs[0]));
  }
  options.view.inputs = options.inputs;
  std::ranges::sort(options.view.inputs);
  std::vector<InputFile> files = input_files(options.inputs, options.patterns);
  const std::string resources = take_resource_reports(files, options);
  if (files.empty() && !resources.empty()) {
    if (options.output) check_output(options, files = input_files(options.inputs, {}), {});
    deliver(options, [&](const ByteSink& write) { write(resources); });
    return 0;
  }
  if (options.action == Action::kExtract) {
    print_output(extract_reports(files, options));
    return 0;
  }
  const std::vector<InputFile> baseline =
      options.baseline.empty() ? std::vector<InputFile>() : input_files(options.baseline, {});
  if (options.output) check_output(options, files, baseline);
  Symbolizer symbolizer(options.mapping);
  if (options.action != Action::kAnalyse) {
    deliver(options,
            [&](const ByteSink& write) { write_one_document(files, options, symbolizer, write); });
    return 0;
  }

  const MetricLibrary metrics(chosen_metrics(options));
  SourceFiles sources(options.source_directories, options.mapping.sysroot);
  Analysis analysis{metrics, symbolizer, sources};
  analyse(files, baseline, options, analysis);
  // Else what the threads have freed would stay in their own heaps, while the output grows this
  // one.
  ::malloc_trim(0);
  const Pieces result = options.format->write(analysis, options.view);
  symbolizer.require_executables_used();
  deliver(options, [&](const ByteSink& write) {
    for (const std::string& piece : result) write(piece);
    if (!resources.empty() && !options.view.is_only_summary) write("\n" + resources);
  });
  if (!options.format->shows_comparisons) print_notes(analysis);

  Outcome worst = Outcome::kKept;
  for (const auto& [outcome, text] : analysis.findings) {
    if (outcome != Outcome::kKept)
      print_message("psprocess", fmt::format("budget {}: {}", name_of(outcome), text));
    worst = std::max(worst, outcome);
  }
  if (worst == Outcome::kBroken) return 1;
  return worst == Outcome::kUndecided && analysis.budget.fails_if_undecided ? 2 : 0;
}

}  // namespace pskit::psprocess
