#include "psprocess/symbols/symbolizer.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/stack_sums.hpp"
#include "psprocess/analysis/line_sums.hpp"

namespace pskit::psprocess {
namespace {

// A library with a sample or two is not worth advice.
constexpr uint64_t kNotablePercent = 2;

uint64_t samples_of(const Module& module) {
  uint64_t sum = 0;
  for (const Sample& sample : module.samples) sum = checked_sum(sum, sample.count);
  return sum;
}

void name_reader(const MappingOptions& options, std::string& readers) {
  const std::string own = options.mapper == Mapper::kBfd ? "libbfd" : "libdw " + libdw_version();
  if (!contains(readers, own)) readers += (readers.empty() ? "" : ", ") + own;
}

}  // namespace

std::vector<Module> Symbolizer::name_samples(Report& report) {
  // The program itself may well have had no sample.
  if (!report.execution.executable.empty()) programs_.insert(report.execution.executable);
  if (!report.calls.is_empty()) name_code(report.calls);
  auto* profile = std::get_if<Profile>(&report.data);
  return profile != nullptr ? name_code(*profile) : std::vector<Module>();
}

std::vector<Module> Symbolizer::name_code(CodeSamples& code) {
  if (code.source && code.modules.empty()) return {};
  SourceMap& map = code.source ? *code.source : code.source.emplace();
  name_reader(options_, map.line_reader);
  uint64_t total = 0;
  for (const Module& module : code.modules) total = checked_sum(total, samples_of(module));

  LineSums lines;
  lines.add_all(std::move(map.lines));
  // All are opened first, so that they load side by side.
  std::vector<ModuleNamer*> namers;
  namers.reserve(code.modules.size());
  for (const Module& module : code.modules) namers.push_back(&namer_of(module));
  for (size_t i = 0; i < namers.size(); ++i) {
    Module& module = code.modules[i];
    ModuleNamer& namer = *namers[i];
    std::ranges::sort(module.samples, {}, &Sample::pc);
    lines.add_all(namer.lines_of(module, map.notes));
    const auto advice = namer.advice();
    if (advice && !module.samples.empty() && samples_of(module) >= total / 100 * kNotablePercent) {
      add_once(map.notes, *advice);
    }
  }
  map.lines = std::move(lines).lines();

  StackSums<SourceLine> stacks;
  stacks.add(map.stacks);
  stacks.add(std::exchange(code.stacks, {}),
             [&](const CodeAddress& frame) { return namers[frame.module]->frames_at(frame.pc); });
  map.stacks = stacks.table();
  return std::exchange(code.modules, {});
}

ModuleNamer& Symbolizer::namer_of(const Module& module) {
  std::unique_ptr<ModuleNamer>& namer = namers_[module.identity()];
  if (!namer) namer = std::make_unique<ModuleNamer>(module, finder_, options_);
  if (!module.is_file()) namer->use_symbols(module.symbols);
  return *namer;
}

void Symbolizer::require_executables_used() const {
  if (namers_.empty()) return;
  std::vector<Module> modules;
  modules.reserve(namers_.size());
  for (const auto& [identity, namer] : namers_) modules.push_back(namer->module());
  for (const std::string& program : programs_) {
    if (std::ranges::count(modules, program, &Module::path) == 0)
      modules.emplace_back().path = program;
  }
  finder_.require_all_matched(modules);
}

}  // namespace pskit::psprocess
