#include "psprocess/symbols/enclosing_function.hpp"

#include <dwarf.h>

#include <string_view>
#include <utility>
#include <vector>

namespace pskit::psprocess {
namespace {

struct Definition {
  Dwarf_Die function;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  bool is_named = false;
};

Definition definition_of(Dwarf_Die function) {
  Definition own{function};
  Dwarf_Attribute attribute{};
  dwarf_formudata(dwarf_attr_integrate(&function, DW_AT_decl_file, &attribute), &own.file);
  dwarf_formudata(dwarf_attr_integrate(&function, DW_AT_decl_line, &attribute), &own.line);
  const char* name = dwarf_diename(&function);
  // A lambda that starts earlier in the same function may have ended since.
  const bool is_lambda = name != nullptr && std::string_view(name).starts_with("operator()");
  own.is_named = name != nullptr && name[0] != '.' && !is_lambda;
  return own;
}

std::vector<Definition> definitions_in(Dwarf_Die unit) {
  std::vector<Definition> found;
  std::vector<Dwarf_Die> scopes = {unit};
  while (!scopes.empty()) {
    Dwarf_Die child{};
    int status = dwarf_child(&scopes.back(), &child);
    for (scopes.pop_back(); status == 0; status = dwarf_siblingof(&child, &child)) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_namespace || tag == DW_TAG_module) scopes.push_back(child);
      if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0)
        found.push_back(definition_of(child));
    }
  }
  return found;
}

}  // namespace

std::optional<Dwarf_Die> enclosing_function(Dwarf_Die unit, uint64_t address,
                                            const RangeReader& read_ranges) {
  std::vector<Definition> definitions = definitions_in(unit);
  const Definition* inner = nullptr;
  for (Definition& own : definitions) {
    read_ranges(own.function, [&](uint64_t start, uint64_t end) {
      if (address >= start && address < end) inner = &own;
    });
  }
  if (inner == nullptr || inner->line == 0) return std::nullopt;
  // The instances of a template start on one line, and each is followed by its own bodies.
  const auto closeness = [&](const Definition& own) {
    return std::pair(own.line, &own < inner ? &own - inner : PTRDIFF_MIN);
  };
  const Definition* outer = nullptr;
  for (const Definition& own : definitions) {
    if (!own.is_named || own.file != inner->file || own.line > inner->line) continue;
    if (outer == nullptr || closeness(own) > closeness(*outer)) outer = &own;
  }
  return outer != nullptr ? std::optional(outer->function) : std::nullopt;
}

}  // namespace pskit::psprocess
