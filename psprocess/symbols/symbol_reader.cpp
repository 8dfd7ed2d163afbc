#include "psprocess/symbols/symbol_reader.hpp"

#include <bfd.h>
#include <gelf.h>

#include <algorithm>

#include "common/files.hpp"

namespace pskit::psprocess {
namespace {

// libbfd's installed headers give no way to a symbol's size. Its tables keep the file's order, less
// the null symbol, so libelf's sizes line up with them.
std::vector<uint64_t> sizes_in_table(const std::string& path, uint32_t table_type) {
  elf_version(EV_CURRENT);
  const UniqueFd fd = open_regular_file(path);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(fd.get(), ELF_C_READ_MMAP, nullptr),
                                                elf_end);
  std::vector<uint64_t> sizes;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != table_type) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int i = 1; gelf_getsym(table, i, &symbol) != nullptr; ++i) sizes.push_back(symbol.st_size);
    break;
  }
  return sizes;
}

// Arm's $x and $d, local labels, and the marks that annobin leaves on Red Hat's systems.
bool is_assemblers_mark(std::string_view name) {
  return name.empty() || name.starts_with("$x") || name.starts_with("$d") ||
         name.starts_with(".L") || name.starts_with(".annobin");
}

CodeSymbol code_symbol(const asymbol& symbol, std::string_view name, uint64_t size) {
  return {bfd_asymbol_value(&symbol),
          size,
          name,
          symbol.section->vma + symbol.section->size,
          (symbol.flags & BSF_LOCAL) == 0,
          {},
          (symbol.flags & BSF_WEAK) != 0};
}

void add_table(std::span<asymbol*> table, const std::vector<uint64_t>& sizes,
               std::vector<CodeSymbol>& found) {
  std::string_view unit;
  for (size_t i = 0; i < std::min(table.size(), sizes.size()); ++i) {
    const asymbol& symbol = *table[i];
    const std::string_view name = symbol.name != nullptr ? symbol.name : "";
    if ((symbol.flags & BSF_FILE) != 0) unit = name;
    if ((symbol.section->flags & SEC_CODE) == 0 || is_assemblers_mark(name) ||
        (symbol.flags & (BSF_FILE | BSF_SECTION_SYM)) != 0) {
      continue;
    }
    CodeSymbol& added =
        found.emplace_back(code_symbol(symbol, name.substr(0, name.find('@')), sizes[i]));
    if (!added.is_global) added.unit = unit;
  }
}

}  // namespace

std::vector<CodeSymbol> SymbolReader::read(const ObjectFile& object, const ObjectFile* debug_file) {
  std::vector<CodeSymbol> found;
  const ObjectFile& full =
      debug_file != nullptr && debug_file->has_symbol_table() ? *debug_file : object;
  add_table(full.symbols(), sizes_in_table(full.path(), SHT_SYMTAB), found);
  const std::span<asymbol*> dynamic = object.dynamic_symbols();
  add_table(dynamic, sizes_in_table(object.path(), SHT_DYNSYM), found);

  const auto dynamic_count = static_cast<long>(dynamic.size());
  asymbol* stubs = nullptr;
  const long count =
      bfd_get_synthetic_symtab(object.handle(), 0, nullptr, dynamic_count, dynamic.data(), &stubs);
  stubs_.reset(stubs);
  for (long i = 0; i < count; ++i) found.push_back(code_symbol(stubs[i], stubs[i].name, 0));
  return found;
}

}  // namespace pskit::psprocess
