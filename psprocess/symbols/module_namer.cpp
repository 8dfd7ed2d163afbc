#include "psprocess/symbols/module_namer.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/rollup.hpp"

namespace pskit::psprocess {

namespace {

std::string_view or_unknown(std::string_view name) { return name.empty() ? kUnknownName : name; }

// Each distinct name is compared as text once, and from then on by its rank.
class NameRanks {
 public:
  NameRanks(const std::vector<LineView>& views, std::string_view LineView::*field) {
    std::vector<std::string_view> names;
    for (const LineView& view : views) {
      if (ranks_.emplace((view.*field).data(), 0).second) names.push_back(view.*field);
    }
    std::ranges::sort(names);
    uint32_t rank = 0;
    for (size_t i = 0; i < names.size(); ++i)
      ranks_[names[i].data()] = rank += i > 0 && names[i] != names[i - 1] ? 1U : 0U;
  }

  uint32_t of(std::string_view name) const { return ranks_.at(name.data()); }

 private:
  std::unordered_map<const char*, uint32_t> ranks_;
};

// Equal lines are summed.
std::vector<LineView> sorted_by_name(const std::vector<LineView>& views) {
  const NameRanks files(views, &LineView::file);
  const NameRanks functions(views, &LineView::function);
  std::vector<std::pair<std::tuple<uint32_t, uint32_t, uint64_t>, size_t>> order;
  order.reserve(views.size());
  for (const LineView& view : views)
    order.push_back({{files.of(view.file), functions.of(view.function), view.line}, order.size()});
  std::ranges::sort(order);
  std::vector<LineView> sums;
  sums.reserve(views.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const LineView& view = views[order[i].second];
    if (i > 0 && order[i].first == order[i - 1].first) {
      sums.back().samples += view.samples;
    } else {
      sums.push_back(view);
    }
  }
  return sums;
}

}  // namespace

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
  for (const Frame& frame : look_up(pc)) {
    lines.push_back({module_.path, std::string(or_unknown(frame.place.file)),
                     std::string(or_unknown(frame.function)), frame.place.line});
  }
  return lines;
}

std::vector<SourceLine> ModuleNamer::lines_of(const Module& module,
                                              std::vector<std::string>& notes) {
  // Few reports are named one by one, so addresses are remembered only from the second on.
  const bool remembers = std::exchange(has_named_samples_, true);
  std::vector<Frame> scratch;
  std::vector<LineView> views;
  views.reserve(module.samples.size());
  uint64_t outside = 0;
  for (const Sample& sample : module.samples) {
    if (!remembers) find_frames(sample.pc, scratch);
    const Frame& frame = (remembers ? look_up(sample.pc) : scratch).back();
    views.push_back({{},
                     or_unknown(frame.place.file),
                     or_unknown(frame.function),
                     frame.place.line,
                     sample.count});
    if (binary_ && frame.function.empty()) outside += sample.count;
  }
  std::vector<SourceLine> lines;
  views = sorted_by_name(views);
  lines.reserve(views.size());
  for (const LineView& view : views) {
    lines.push_back({module_.path, std::string(view.file), std::string(view.function), view.line,
                     view.samples});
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
  if (frames.empty()) find_frames(pc, frames);
  return frames;
}

void ModuleNamer::find_frames(uint64_t pc, std::vector<Frame>& frames) {
  const auto readable = [&](std::string_view name) -> std::string_view {
    const auto [entry, is_new] = readable_names_.try_emplace(std::string(name));
    if (is_new) entry->second = demangle(entry->first);
    return entry->second;
  };

  frames.assign(1, {});
  if (const CodeSymbol* symbol = reported_ ? reported_->find(pc) : nullptr) {
    frames.back().function = readable(symbol->name);
  }
  const auto address = link_address(pc);
  if (!address) return;
  frames.back().function = binary_->function_at(*address);
  if (credits_inlines_) {
    for (const InlinedCall& call : binary_->inlined_at(*address)) {
      frames.back().place = call.call_site;
      frames.push_back({readable(call.function.empty() ? kUnknownName : call.function), {}});
    }
  }
  frames.back().place = binary_->place_of(*address);
}

}  // namespace pskit::psprocess
