#include "psprocess/symbols/module_namer.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// Neighbouring addresses share their names, which spares most from being hashed.
class NameInterner {
 public:
  explicit NameInterner(Profile& profile) : profile_(profile) {}

  TextId id_of(std::string_view name) {
    if (name.empty()) name = kUnknownName;
    if (name.data() != last_.data() || name.size() != last_.size()) {
      last_ = name;
      last_id_ = profile_.texts.intern(name);
    }
    return last_id_;
  }

 private:
  Profile& profile_;
  std::string_view last_;
  TextId last_id_ = 0;
};

}  // namespace

ModuleNamer::ModuleNamer(const Module& module, const ModuleFinder& finder,
                         const MappingOptions& options)
    : module_(module), credits_inlines_(options.credits_inlines) {
  module_.symbols.clear();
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

void ModuleNamer::name(const std::vector<LocationId>& locations, Profile& profile) {
  NameInterner functions(profile);
  NameInterner files(profile);
  profile.lines.reserve(profile.lines.size() + static_cast<uint32_t>(locations.size()));
  const auto give_lines = [&](Location& location, const std::vector<Frame>& frames) {
    for (const auto& [function, place] : frames) {
      location.line = profile.lines.intern(
          {functions.id_of(function), files.id_of(place.file), place.line, location.line});
    }
  };
  // Few reports are named one by one, so addresses and line tables are kept only from the second
  // on.
  if (std::exchange(has_named_samples_, true)) {
    for (const LocationId id : locations) {
      Location& location = profile.locations.amend(id);
      std::vector<Frame>& frames = frames_[location.address];
      if (frames.empty()) frames = frames_at(location.address, credits_inlines_);
      give_lines(location, frames);
    }
    return;
  }

  std::vector<uint64_t> addresses;
  addresses.reserve(locations.size());
  for (const LocationId id : locations) {
    if (const auto address = link_address(profile.locations[id].address))
      addresses.push_back(*address);
  }
  const auto places = binary_ ? binary_->places_of(addresses) : std::vector<SourcePlace>();
  auto place = places.begin();
  std::vector<Frame> frames;
  for (const LocationId id : locations) {
    Location& location = profile.locations.amend(id);
    if (find_functions(location.address, credits_inlines_, frames)) frames.back().place = *place++;
    give_lines(location, frames);
  }
}

std::optional<std::string> ModuleNamer::advice() const {
  const std::string& path = module_.path;
  if (path.starts_with("[anonymous") && module_.symbols.empty()) {
    return "Code made at run time has no names. Have its JIT compiler write /tmp/perf-PID.map "
           "(node --perf-basic-prof; java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
           "-XX:+PreserveFramePointer; python -X perf).";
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

std::vector<ModuleNamer::Frame> ModuleNamer::frames_at(uint64_t pc, bool with_inlines) {
  std::vector<Frame> frames;
  if (const auto address = find_functions(pc, with_inlines, frames))
    frames.back().place = binary_->place_of(*address);
  return frames;
}

std::optional<uint64_t> ModuleNamer::find_functions(uint64_t pc, bool with_inlines,
                                                    std::vector<Frame>& frames) {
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
  if (!address) return std::nullopt;
  frames.back().function = binary_->function_at(*address);
  if (with_inlines) {
    for (const InlinedCall& call : binary_->inlined_at(*address)) {
      frames.back().place = call.call_site;
      frames.push_back({readable(call.function.empty() ? kUnknownName : call.function), {}});
    }
  }
  return address;
}

}  // namespace pskit::psprocess
