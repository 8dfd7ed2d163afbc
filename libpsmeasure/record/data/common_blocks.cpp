#include "libpsmeasure/record/data/common_blocks.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fmt/format.h>

#include <memory>

#include "common/lazy_library.hpp"

namespace pskit {
namespace {

// A routine in a routine in a module.
constexpr int kDeepestCommonBlock = 4;

template <typename Visit>
void for_each_child(Dwarf_Die& parent, const Visit& visit) {
  Dwarf_Die child;
  if (LAZY(DW, dwarf_child)(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (LAZY(DW, dwarf_siblingof)(&child, &child) == 0);
}

std::optional<uint64_t> fixed_address_of(Dwarf_Die& variable) {
  Dwarf_Attribute attribute;
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (LAZY(DW, dwarf_attr)(&variable, DW_AT_location, &attribute) == nullptr ||
      LAZY(DW, dwarf_getlocation)(&attribute, &steps, &count) != 0 || count == 0 ||
      steps[0].atom != DW_OP_addr) {
    return std::nullopt;
  }
  if (count == 1) return steps[0].number;
  if (count == 2 && steps[1].atom == DW_OP_plus_uconst) return steps[0].number + steps[1].number;
  return std::nullopt;
}

void add_common_variables(Dwarf_Die& scope, int depth, std::vector<Symbol>& found) {
  for_each_child(scope, [&](Dwarf_Die& block) {
    if (LAZY(DW, dwarf_tag)(&block) != DW_TAG_common_block) {
      if (depth < kDeepestCommonBlock) add_common_variables(block, depth + 1, found);
      return;
    }
    const char* own = LAZY(DW, dwarf_diename)(&block);
    const std::string_view block_name = own != nullptr && own[0] != '_' ? own : "";
    for_each_child(block, [&](Dwarf_Die& variable) {
      const char* name = LAZY(DW, dwarf_diename)(&variable);
      const auto address = fixed_address_of(variable);
      if (name != nullptr && address)
        found.push_back({*address, 0, fmt::format("/{}/{}", block_name, name)});
    });
  });
}

bool is_fortran(int language) {
  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
         language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
         language == DW_LANG_Fortran08;
}

}  // namespace

std::vector<Symbol> common_variables(const ElfFile& file) {
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      LAZY(DW, dwarf_begin_elf)(file.handle(), DWARF_C_READ, nullptr), LAZY(DW, dwarf_end));
  std::vector<Symbol> found;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr;
       dwarf && LAZY(DW, dwarf_get_units)(dwarf.get(), unit, &unit, nullptr, nullptr, &root,
                                          nullptr) == 0;) {
    if (is_fortran(LAZY(DW, dwarf_srclang)(&root))) add_common_variables(root, 0, found);
  }
  return found;
}

}  // namespace pskit
