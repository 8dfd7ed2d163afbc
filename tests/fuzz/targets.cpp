// A libFuzzer target for each parser that the project wrote. FUZZ_TARGET names the one to run.
// Refusing the input with an Error is right; anything else that is thrown, or found, is a bug.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"
#include "libpsmeasure/record/sources/simulated/callgrind_reader.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "libpsreport/xml/report_writer.hpp"
#include "psprocess/analyse.hpp"
#include "psprocess/analysis/metric_file.hpp"

namespace pskit {
namespace {

std::string as_file(std::string_view input) {
  static const UniqueFd file(::memfd_create("input", 0));
  if (::ftruncate(file.get(), 0) != 0 || ::pwrite(file.get(), input.data(), input.size(), 0) < 0)
    std::abort();
  return fmt::format("/proc/self/fd/{}", file.get());
}

template <typename Action>
bool is_accepted(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void fuzz_config(std::string_view input) {
  static const ConfigSearch search = ConfigSearch::installed_only();
  const std::string path = as_file(input);
  is_accepted([&] { hash_of(read_config(path, search)); });
  is_accepted([&] { psprocess::read_budget(path); });
  is_accepted([&] { psprocess::read_metric_file(path); });
}

// What is read must be readable again once written, and must survive every view.
void fuzz_report(std::string_view input) {
  using namespace psprocess;
  std::string written;
  if (!is_accepted([&] { written = reports_to_xml(reports_in(input, "input"), {}); })) return;
  reports_in(written, "output");

  static const MetricLibrary metrics;
  const std::vector<InputFile> files = {{as_file(input)}};
  Options options;
  options.format = &format_named("html");
  if (input.size() % 5 == 0) options.window.from = input.size() * 100000;
  options.view.sections.by = {Key::kThread};
  options.baseline = {files.front().path};
  Symbolizer symbolizer(options.mapping);
  SourceFiles sources({}, "");
  Analysis analysis{metrics, symbolizer, sources};
  if (!is_accepted([&] { analyse(files, files, options, analysis); })) return;
  for (int pass = 0; pass < 3; ++pass) {
    for (const char* name : {"text", "json", "csv", "folded", "pprof", "callgrind"}) {
      is_accepted([&] { format_named(name).write(analysis, options.view); });
    }
    analysis.comparison.reset();
    for (Part& part : analysis.parts) part.spread.reset();
    if (pass != 1) continue;
    options.view = {{60, std::nullopt}, {input.size() % 2 == 0, true, false, {}}};
    if (input.size() % 3 == 0) options.view.sections.by = {Key::kRegion};
  }
}

void fuzz_formula(std::string_view input) {
  is_accepted([&] {
    const Formula formula(input);
    formula.evaluate(std::vector<double>(formula.names().size(), 2));
  });
  is_accepted([&] { parse_threshold(input); });
  is_accepted([&] { papi_weights("DERIVED_POSTFIX", input, 3); });
}

void fuzz_callgrind(std::string_view input) {
  std::istringstream dump{std::string(input)};
  CallgrindTotals totals({parse_sum("Ir"), parse_sum("Dr + Dw - D1mr")});
  is_accepted([&] {
    totals.add(dump);
    totals.total(1);
  });
  explain_valgrind_log(input);
}

// Each record is a byte of length, in words, and then its bytes.
void fuzz_records(std::string_view input) {
  Pipeline pipeline(static_cast<Split>(input.size() % 3), {PlannedEvent{}}, 1);
  pipeline.add_first_thread(0, 0);
  while (!input.empty()) {
    const std::string_view bytes =
        input.substr(1, size_t{8} * static_cast<unsigned char>(input[0]));
    input.remove_prefix(1 + bytes.size());
    auto record = decode_record(bytes, {{0, 0}});
    // Naming the kernel would read kallsyms for each input.
    if (auto* sample = record ? std::get_if<SampleRecord>(&record->what) : nullptr)
      sample->in_kernel = false;
    if (record) pipeline.add(*record);
    if (input.size() % 5 == 0) pipeline.tasks().take_ended();
  }
  Caveats caveats;
  for (auto& [key, task] : pipeline.tasks().open()) {
    Results results = pipeline.results_of(task, true);
    link_profile(results.samples, *results.modules, caveats);
  }
}

}  // namespace
}  // namespace pskit

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace pskit;
  static const auto target = std::map<std::string, void (*)(std::string_view)>{
      {"config", fuzz_config},
      {"report", fuzz_report},
      {"formula", fuzz_formula},
      {"callgrind", fuzz_callgrind},
      {"records", fuzz_records}}.at(environment_value("FUZZ_TARGET").value_or(""));
  target({data, size});
  return 0;
}
