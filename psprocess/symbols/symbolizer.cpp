#include "psprocess/symbols/symbolizer.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/line_sums.hpp"

namespace pskit::psprocess {
namespace {

// A library with a sample or two is not worth advice.
constexpr uint64_t kNotablePercent = 2;

std::optional<uint64_t> link_address(const Module& module, const ObjectFile& file, uint64_t pc) {
  if (module.has_file_offsets) return file.address_at_offset(pc);
  // PerfSuite gives some modules an offset that their addresses do not include.
  for (const uint64_t address : {pc - module.offset, pc}) {
    if (file.code_section_at(address) != nullptr) return address;
  }
  return std::nullopt;
}

std::optional<std::string> advice_on(const Module& module, const Binary& binary) {
  const bool is_packaged = module.path.starts_with("/usr/") || module.path.starts_with("/lib");
  const std::string package = "install its debug package (-dbgsym, -dbg or -debuginfo)";
  if (binary.is_stripped()) {
    return fmt::format("{} is stripped, so its own functions show as addresses: {}.", module.path,
                       is_packaged ? package
                                   : "compile with -g and do not strip, or give the unstripped "
                                     "file with -e, or its debug file with --debug-dir");
  }
  if (binary.has_lines()) return std::nullopt;
  return fmt::format("{} has no line information: {}.", module.path,
                     is_packaged ? package : "compile with -g");
}

// For code with no file, psrun has put the names into the report.
void name_from_report(const Module& module, LineSums& sums) {
  std::vector<CodeSymbol> symbols;
  symbols.reserve(module.symbols.size());
  for (const Symbol& symbol : module.symbols)
    symbols.push_back({symbol.start, symbol.size, symbol.name});
  const FunctionIndex index(std::move(symbols));
  for (const Sample& sample : module.samples) {
    const CodeSymbol* symbol = index.find(sample.pc);
    sums.add({module.path, kUnknownName, symbol != nullptr ? index.name_of(*symbol) : kUnknownName,
              0, sample.count});
  }
}

}  // namespace

std::string name_of(Mapper mapper) {
  return mapper == Mapper::kBfd ? "libbfd" : "libdw " + libdw_version();
}

void Symbolizer::name_samples(Report& report) {
  auto* profile = std::get_if<Profile>(&report.data);
  if (profile == nullptr || (profile->source && profile->modules.empty())) return;
  const uint64_t total = profile->total_samples();
  SourceMap& map = profile->source ? *profile->source : profile->source.emplace();
  const std::string reader = name_of(options_.mapper);
  if (!contains(map.line_reader, reader)) {
    map.line_reader += (map.line_reader.empty() ? "" : ", ") + reader;
  }
  for (Module& module : profile->modules) {
    std::ranges::sort(module.samples, {}, &Sample::pc);
    name_module(module, total, map);
  }
  profile->modules.clear();
  LineSums sums;
  for (SourceLine& line : map.lines) sums.add(std::move(line));
  map.lines = sums.lines();

  // The program itself may well have had no sample.
  if (!report.execution.executable.empty()) programs_.insert(report.execution.executable);
}

void Symbolizer::require_executables_used() const {
  if (seen_.empty()) return;
  std::vector<Module> modules = seen_;
  for (const std::string& program : programs_) {
    if (std::ranges::count(seen_, program, &Module::path) == 0)
      modules.emplace_back().path = program;
  }
  finder_.require_all_matched(modules);
}

Symbolizer::Opened& Symbolizer::open(const Module& module) {
  const auto [entry, is_new] = opened_.try_emplace(module.identity());
  if (!is_new) return entry->second;
  seen_.emplace_back().path = module.path;
  seen_.back().build_id = module.build_id;
  if (!module.is_file()) return entry->second;
  try {
    entry->second.binary = std::make_unique<Binary>(finder_.open(module),
                                                    finder_.debug_directories(), options_.mapper);
  } catch (const Error& error) {
    entry->second.failure = error.what();
  }
  return entry->second;
}

void Symbolizer::name_module(const Module& module, uint64_t profile_samples, SourceMap& map) {
  const Opened& opened = open(module);
  LineSums sums;
  uint64_t total = 0;
  uint64_t outside = 0;
  if (!opened.binary) name_from_report(module, sums);
  for (const Sample& sample : module.samples) {
    if (!opened.binary) break;
    total += sample.count;
    const auto address = link_address(module, opened.binary->object(), sample.pc);
    if (!address) {
      outside += sample.count;
      continue;
    }
    const SourcePlace place = opened.binary->place_of(*address);
    sums.add({module.path, std::string(place.file.empty() ? kUnknownName : place.file),
              opened.binary->function_at(*address), place.line, sample.count});
  }

  if (outside > 0) {
    sums.add({module.path, kUnknownName, kUnknownName, 0, outside});
    add_once(map.notes, fmt::format("{} of {} lie outside its code; is it the file that ran?",
                                    counted(outside, "sample"), module.path));
  }
  if (!opened.failure.empty()) add_once(map.notes, opened.failure);
  if (opened.binary && total >= profile_samples / 100 * kNotablePercent) {
    if (const auto advice = advice_on(module, *opened.binary)) add_once(map.notes, *advice);
  }
  for (SourceLine& line : sums.lines()) map.lines.push_back(std::move(line));
}

}  // namespace pskit::psprocess
