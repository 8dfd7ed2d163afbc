#include "psprocess/symbols/module_namer.hpp"

#include <map>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {

ModuleNamer::ModuleNamer(const Module& module, const ModuleFinder& finder,
                         const MappingOptions& options)
    : module_{module.path,
              module.offset,
              module.has_file_offsets,
              module.build_id,
              module.stamp,
              {},
              {}},
      credits_inlines_(options.credits_inlines) {
  if (!module.is_file()) return;
  try {
    binary_ =
        std::make_unique<Binary>(finder.open(module), finder.debug_directories(), options.mapper);
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

void ModuleNamer::use_symbols(std::vector<Symbol> symbols) {
  if (symbols == module_.symbols) return;
  frames_.clear();
  module_.symbols = std::move(symbols);
  std::vector<CodeSymbol> index;
  index.reserve(module_.symbols.size());
  for (const Symbol& symbol : module_.symbols)
    index.push_back({symbol.start, symbol.size, symbol.name});
  reported_.emplace(std::move(index));
}

std::optional<uint64_t> ModuleNamer::link_address(uint64_t pc) const {
  if (!binary_) return std::nullopt;
  if (module_.has_file_offsets) return binary_->object().address_at_offset(pc);
  // PerfSuite gives some modules an offset that their addresses do not include.
  for (const uint64_t address : {pc - module_.offset, pc}) {
    if (binary_->object().code_section_at(address) != nullptr) return address;
  }
  return std::nullopt;
}

std::vector<SourceLine> ModuleNamer::frames_at(uint64_t pc) {
  std::vector<SourceLine> lines;
  for (const Frame& frame : look_up(pc)) lines.push_back(line_of(frame, 0));
  return lines;
}

std::vector<SourceLine> ModuleNamer::lines_of(const Module& module,
                                              std::vector<std::string>& notes) {
  // By where the texts are, not what they say: that spares copying and comparing them.
  std::map<std::tuple<const char*, const char*, uint64_t>, size_t> places;
  std::vector<SourceLine> lines;
  uint64_t outside = 0;
  for (const Sample& sample : module.samples) {
    const Frame& frame = look_up(sample.pc).back();
    const auto [entry, is_new] = places.try_emplace(
        {frame.function.data(), frame.place.file.data(), frame.place.line}, lines.size());
    if (is_new) lines.push_back(line_of(frame, 0));
    lines[entry->second].samples += sample.count;
    if (binary_ && frame.function.empty()) outside += sample.count;
  }
  if (outside > 0) {
    add_once(notes, fmt::format("{} of {} lie outside its code; is it the file that ran?",
                                counted(outside, "sample"), module.path));
  }
  if (!failure_.empty()) add_once(notes, failure_);
  return lines;
}

std::optional<std::string> ModuleNamer::advice() const {
  const std::string& path = module_.path;
  if (path.starts_with("[anonymous") && module_.symbols.empty()) {
    return "Code made at run time has no names. Have its JIT compiler write /tmp/perf-PID.map "
           "(node --perf-basic-prof, java -XX:+DumpPerfMapAtExit, python -X perf).";
  }
  if (!binary_) return std::nullopt;
  const bool is_packaged = path.starts_with("/usr/") || path.starts_with("/lib");
  const std::string package = "install its debug package (-dbgsym, -dbg or -debuginfo)";
  if (binary_->is_stripped()) {
    return fmt::format("{} is stripped, so its own functions show as addresses: {}.", path,
                       is_packaged ? package
                                   : "compile with -g and do not strip, or give the unstripped "
                                     "file with -e, or its debug file with --debug-dir");
  }
  if (binary_->has_lines()) return std::nullopt;
  return fmt::format("{} has no line information: {}.", path,
                     is_packaged ? package : "compile with -g");
}

const std::vector<ModuleNamer::Frame>& ModuleNamer::look_up(uint64_t pc) {
  std::vector<Frame>& frames = frames_[pc];
  if (!frames.empty()) return frames;
  const auto readable = [&](std::string_view name) -> std::string_view {
    const auto [entry, is_new] = readable_names_.try_emplace(std::string(name));
    if (is_new) entry->second = demangle(entry->first);
    return entry->second;
  };

  frames.emplace_back();
  if (const CodeSymbol* symbol = reported_ ? reported_->find(pc) : nullptr) {
    frames.back().function = readable(symbol->name);
  }
  const auto address = link_address(pc);
  if (!address) return frames;
  frames.back().function = binary_->function_at(*address);
  if (credits_inlines_) {
    for (const InlinedCall& call : binary_->inlined_at(*address)) {
      frames.back().place = call.call_site;
      frames.push_back({readable(call.function.empty() ? kUnknownName : call.function), {}});
    }
  }
  frames.back().place = binary_->place_of(*address);
  return frames;
}

SourceLine ModuleNamer::line_of(const Frame& frame, uint64_t samples) const {
  const auto text = [](std::string_view name) {
    return std::string(name.empty() ? kUnknownName : name);
  };
  return {module_.path, text(frame.place.file), text(frame.function), frame.place.line, samples};
}

}  // namespace pskit::psprocess
