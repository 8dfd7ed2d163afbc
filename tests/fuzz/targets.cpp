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
#include "libpsmeasure/record/sources/simulated/tool_reader.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "libpsmeasure/record/sources/timer/channel_reader.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "libpsreport/xml/report_writer.hpp"
#include "psprocess/analyse.hpp"
#include "psprocess/analysis/metric_file.hpp"
#include "psprocess/names/compilers_names.hpp"
#include "psprocess/symbols/line_table.hpp"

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
  if (input.size() % 2 == 0) options.baseline = {files.front().path};
  options.lens = {.credits_own_code = input.size() % 7 == 0,
                  .finds_categories = input.size() % 3 == 0,
                  .folds_functions = true};
  if (input.size() % 11 == 0) options.lens.focus.ignore.emplace_back("--ignore", "sort");
  Symbolizer symbolizer(options.mapping);
  SourceFiles sources({}, "");
  Analysis analysis{metrics, symbolizer, sources};
  if (!is_accepted([&] {
        analyse(files, options.baseline.empty() ? std::vector<InputFile>() : files, options,
                analysis);
      }))
    return;
  for (int pass = 0; pass < 3; ++pass) {
    for (const char* name : {"text", "html", "json", "csv", "folded", "pprof", "callgrind"}) {
      is_accepted([&] { format_named(name).write(analysis, options.view); });
    }
    analysis.comparison.reset();
    for (Part& part : analysis.parts) part.spread.reset();
    if (pass != 1) continue;
    options.view.style.columns = 60;
    options.view.sections = {input.size() % 2 == 0, input.size() % 4 < 2, false, {}};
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

void finish(Pipeline& pipeline) {
  Caveats caveats;
  for (auto& [key, task] : pipeline.tasks().open()) {
    Results results = pipeline.results_of(task, true);
    link_profile(results.samples, *results.modules, caveats);
  }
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
  finish(pipeline);
}

// No process has such a pid.
constexpr pid_t kNoPid = 1 << 23;

// Each packet is a byte for its sender, a byte of length in words, and its records.
void fuzz_simulator(std::string_view input) {
  Plan plan;
  plan.mode = input.size() % 4 == 0 ? Mode::kCount : Mode::kProfile;
  plan.simulator.counters = {"Ir", "Dr", "Dw"};
  plan.events.resize(2, {.threshold = 1, .callgraph = Callgraph::kDwarf});
  plan.events[0].route.terms = parse_sum("Ir");
  plan.events[1].route.terms = parse_sum("Dr - Dw");
  Pipeline pipeline(static_cast<Split>(input.size() % 3),
                    plan.mode == Mode::kProfile ? plan.events : std::vector<PlannedEvent>(), 2);
  pipeline.add_first_thread(kNoPid, kNoPid);
  ToolReader reader(plan, pipeline, [](uint64_t node) { return std::to_string(node); });
  const std::string mark(reinterpret_cast<const char*>(&kPacketMark), sizeof kPacketMark);
  while (input.size() > 2) {
    const pid_t pid = kNoPid + (input[0] & 1);
    const std::string_view bytes =
        input.substr(2, size_t{8} * static_cast<unsigned char>(input[1]));
    input.remove_prefix(2 + bytes.size());
    const auto add = [&](const ToolRecord& record) { reader.add(pid, record); };
    if (!is_accepted([&] { read_records(mark + std::string(bytes), add); })) return;
    if (input.size() % 5 == 0) pipeline.tasks().take_ended();
  }
  finish(pipeline);
}

// Each slot is a byte for its kind, its thread and its periods, and then its payload. The program
// can also scribble on the channel's head, and on a copy of its stack.
void fuzz_agent(std::string_view input) {
  constexpr size_t kSlotBytes = 3 + kSlotTextBytes;
  PlannedEvent event{.threshold = 1000, .callgraph = Callgraph::kDwarf};
  event.route.event.unit = Unit::kMicroseconds;
  event.route.usage = Usage::kCpuTime;
  ChannelReader reader(&event, Sharing::kPrivate);
  Pipeline pipeline(static_cast<Split>(input.size() % 3), {event}, 0);
  pipeline.add_first_thread(kNoPid, kNoPid);
  Channel* channel = reader.channel();
  const auto add = [&](const Record& record) { pipeline.add(record); };
  std::memcpy(stack_copy(channel, 0), input.data(), std::min(input.size(), sizeof(StackCopy)));
  for (; input.size() >= kSlotBytes; input.remove_prefix(kSlotBytes)) {
    const auto kind = static_cast<unsigned char>(input[0]);
    if (kind == 255) std::memcpy(&channel->head, &input[3], 4 * sizeof(uint64_t));
    if (kind == 255) break;
    Slot* slot =
        claim_slot(channel, static_cast<SlotKind>(kind % 16), static_cast<unsigned char>(input[2]));
    const TaskIds ids{kNoPid + (input[1] & 2), kNoPid + (input[1] & 3)};
    if (slot != nullptr && kind < 128) fill_slot(slot, ids, &input[3], kSlotTextBytes);
    if (input.size() % 5 == 0) reader.drain(false, add);
  }
  reader.drain(true, add);
  finish(pipeline);
}

// Each line is a function. No two may share a label, and each label leads back to its own.
void fuzz_names(std::string_view input) {
  using namespace psprocess;
  const std::vector<std::string> lines = split(input.substr(0, 2000), '\n');
  const std::set<std::string_view> names(lines.begin(), lines.end());
  const FunctionLabels labels(names, 36);
  std::set<std::string_view> seen;
  for (const std::string_view name : names) {
    OwnCode().category_of("/app", source_name_of(name), name);
    const std::string_view label = labels.label_of(name);
    if (!seen.insert(label).second || !can_be_labelled(name, label)) std::abort();
  }
}

// The input is a line table, and its own sections of strings.
void fuzz_lines(std::string_view input) {
  using namespace psprocess;
  LineTable table({ByteCursor(input, input.size() % 7 == 0), input, input}, 0, "unit",
                  {{nullptr, 0x1000, 0x100000, 0}});
  for (uint64_t address = 0xff0; address < 0x1100; ++address) table.place_of(address);
}

}  // namespace
}  // namespace pskit

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace pskit;
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"config", fuzz_config},       {"report", fuzz_report},       {"formula", fuzz_formula},
          {"callgrind", fuzz_callgrind}, {"simulator", fuzz_simulator}, {"agent", fuzz_agent},
          {"names", fuzz_names},         {"records", fuzz_records},     {"lines", fuzz_lines}}
          .at(environment_value("FUZZ_TARGET").value_or(""));
  target({data, size});
  return 0;
}
