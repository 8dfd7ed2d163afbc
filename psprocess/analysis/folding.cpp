#include "psprocess/analysis/folding.hpp"

#include <algorithm>
#include <map>

#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/model/runtimes.hpp"
#include "psprocess/names/compilers_names.hpp"

namespace pskit::psprocess {
namespace {

class Folder {
 public:
  Folder(Profile& profile, Symbolizer* symbolizer)
      : profile_(profile), symbolizer_(symbolizer), names_(profile.texts.size()) {}

  void run() {
    bool has_work = std::ranges::any_of(
        profile_.texts, [](const std::string& text) { return text.starts_with("py::"); });
    std::vector<LocationId> folded(profile_.locations.size());
    symbols_.resize(folded.size());
    for (LocationId id = 0; id < folded.size(); ++id) {
      const LineId old = profile_.locations[id].line;
      const LineId line = folded_line(old, id);
      symbols_[id] = profile_.lines[old].function;
      folded[id] = line != old ? with_line(profile_, id, line) : id;
      has_work = has_work || line != old;
    }
    // A stack of one frame that keeps its location stays as it is.
    const auto may_change = [&](const Stack& stack) {
      return stack.depth > 1 || (stack.depth == 1 && folded[stack.location] != stack.location);
    };
    if (!has_work || std::ranges::none_of(profile_.stacks, may_change)) return;
    rewrite_stacks(profile_, [&](StackId caller, LocationId old) {
      const StackId stack = push(caller, old, folded[old]);
      symbol_of_stack_.resize(profile_.stacks.size(), symbols_[old]);
      return stack;
    });
  }

 private:
  TextId function_at(LocationId id) const {
    return profile_.lines[profile_.locations[id].line].function;
  }

  TextId owner_of_body(TextId body, LocationId id) {
    const Location location = profile_.locations[id];
    const auto [entry, is_new] = owners_.try_emplace({location.module, body}, body);
    if (!is_new || symbolizer_ == nullptr || !location.has_address()) return entry->second;
    const ModuleNamer& namer = symbolizer_->namer_of(profile_.modules[location.module]);
    const auto address = namer.link_address(location.address);
    const std::string owner(address ? namer.binary()->enclosing_function_at(*address) : "");
    if (!owner.empty()) entry->second = profile_.texts.intern(source_name_of(demangle(owner)));
    return entry->second;
  }

  LineId folded_line(LineId id, LocationId location) {
    if (id == 0) return 0;
    const Line old = profile_.lines[id];
    Line line = old;
    TextId& name = names_[old.function];
    if (name == 0) name = profile_.texts.intern(source_name_of(profile_.texts[old.function]));
    line.function = is_nameless_body(profile_.texts[name]) ? owner_of_body(name, location) : name;
    line.inlined_into = folded_line(old.inlined_into, location);
    const bool is_inlined_part = line.inlined_into != 0 &&
                                 profile_.lines[line.inlined_into].function == line.function &&
                                 profile_.lines[old.inlined_into].function != old.function;
    if (is_inlined_part) line.inlined_into = profile_.lines[line.inlined_into].inlined_into;
    return line == old ? id : profile_.lines.intern(line);
  }

  StackId push(StackId caller, LocationId old, LocationId location) {
    const auto& stacks = profile_.stacks;
    if (caller != 0 && is_body_in_python(profile_.texts[function_at(stacks[caller].location)],
                                         profile_.texts[function_at(location)]))
      return caller;
    const auto module_at = [&](StackId id) {
      return profile_.locations[stacks[id].location].module;
    };
    const bool is_part =
        symbols_[old] != function_at(location) && !profile_.texts[symbols_[old]].starts_with("JS:");
    StackId whole = is_part ? caller : 0;
    while (whole != 0 && is_openmp_runtime(profile_.modules[module_at(whole)].path))
      whole = stacks[whole].caller;
    const bool is_its_own = whole != 0 && module_at(whole) == profile_.locations[location].module &&
                            function_at(stacks[whole].location) == function_at(location) &&
                            symbol_of_stack_[whole] != symbols_[old];
    return profile_.push(is_its_own ? stacks[whole].caller : caller, location);
  }

  Profile& profile_;
  Symbolizer* symbolizer_;
  std::vector<TextId> names_;            // by symbol
  std::vector<TextId> symbols_;          // by location, as it was
  std::vector<TextId> symbol_of_stack_;  // by new stack
  std::map<std::pair<ModuleId, TextId>, TextId> owners_;
};

}  // namespace

void fold_functions(Profile& profile, Symbolizer* symbolizer) { Folder(profile, symbolizer).run(); }

}  // namespace pskit::psprocess
