#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/symbols/binary.hpp"
#include "psprocess/symbols/module_finder.hpp"

namespace pskit::psprocess {

// Names the addresses of one module: from its binary, from symbols in the report, or not at all.
// Each address is looked up once.
class ModuleNamer {
 public:
  // Its texts belong to the binary, or to this.
  struct Frame {
    std::string_view function;
    SourcePlace place;
  };

  ModuleNamer(const Module& module, const ModuleFinder& finder, const MappingOptions& options);

  // For code with no file, or none that it could have found later, psrun has put the names into the
  // report.
  void use_symbols(std::vector<Symbol> symbols);

  const Module& module() const { return module_; }
  // Null where there is no file, or not the one that ran.
  Binary* binary() const { return binary_.get(); }
  // Empty where the pc is outside the binary's code.
  std::optional<uint64_t> link_address(uint64_t pc) const;

  // Gives each location its line, and where inlined functions are credited, the lines that call it.
  // They are of this module, and quickest in order of address.
  void name(const std::vector<LocationId>& locations, Profile& profile);
  // Outermost first, whether or not inlined functions are credited.
  std::vector<Frame> inlined_frames_at(uint64_t pc) { return frames_at(pc, true); }

  // Why none has a name; else empty.
  const std::string& failure() const { return failure_; }
  // How to get more names than there are.
  std::optional<std::string> advice() const;

 private:
  // Outermost first.
  std::vector<Frame> frames_at(uint64_t pc, bool with_inlines);
  // All of that but the place of the innermost. Returns the link address, which has that place.
  std::optional<uint64_t> find_functions(uint64_t pc, bool with_inlines,
                                         std::vector<Frame>& frames);

  Module module_;
  bool credits_inlines_;
  bool has_named_samples_ = false;
  std::unique_ptr<Binary> binary_;
  std::string failure_;
  std::optional<FunctionIndex> reported_;  // of module_.symbols
  std::unordered_map<std::string, std::string> readable_names_;
  std::unordered_map<uint64_t, std::vector<Frame>> frames_;
};

}  // namespace pskit::psprocess
