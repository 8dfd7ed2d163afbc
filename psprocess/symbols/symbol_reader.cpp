#include "psprocess/symbols/symbol_reader.hpp"

#include <bfd.h>
#include <elfutils/libdwfl.h>
#include <gelf.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/lists.hpp"
#include "psprocess/symbols/plt_stubs.hpp"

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
    if (is_molds_stub(name)) continue;
    const bool is_global = (symbol.flags & BSF_LOCAL) == 0;
    found.push_back({bfd_asymbol_value(&symbol), sizes[i], name.substr(0, name.find('@')),
                     symbol.section->vma + symbol.section->size, is_global,
                     is_global ? std::string_view() : unit, (symbol.flags & BSF_WEAK) != 0});
  }
}

}  // namespace

// Fedora and RHEL leave the local symbols of a stripped file in a compressed section, which libdwfl
// unpacks. It is kept from its search for debug files, which may ask a server.
void SymbolReader::add_mini_debug_info(const ObjectFile& object, std::vector<CodeSymbol>& found) {
  if (bfd_get_section_by_name(object.handle(), ".gnu_debugdata") == nullptr) return;
  Dwfl_Callbacks callbacks{};
  callbacks.find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                                const char*, GElf_Word, char**) { return -1; };
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&callbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), "", object.path().c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  const int count = module != nullptr ? dwfl_module_getsymtab(module) : 0;
  for (int i = 1; i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
    const ObjectFile::Section* section = object.code_section_at(address);
    if (name == nullptr || section == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    const bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
    found.push_back({address,
                     symbol.st_size,
                     names_.emplace_back(name),
                     section->start + section->size,
                     !is_local,
                     {},
                     GELF_ST_BIND(symbol.st_info) == STB_WEAK});
    has_mini_debug_info_ = has_mini_debug_info_ || is_local;
  }
}

std::vector<CodeSymbol> SymbolReader::read(const ObjectFile& object, const ObjectFile* debug_file) {
  std::vector<CodeSymbol> found;
  const ObjectFile& full =
      debug_file != nullptr && debug_file->has_symbol_table() ? *debug_file : object;
  add_table(full.symbols(), sizes_in_table(full.path(), SHT_SYMTAB), found);
  const std::span<asymbol*> dynamic = object.dynamic_symbols();
  add_table(dynamic, sizes_in_table(object.path(), SHT_DYNSYM), found);

  if (!full.has_symbol_table()) add_mini_debug_info(object, found);
  append(found, plt_stubs(object, full, names_));
  return found;
}

}  // namespace pskit::psprocess
