#include "psprocess/symbols/plt_stubs.hpp"

#include <bfd.h>
#include <elf.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>

#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// A function that is chosen at load time has its resolver's address.
std::map<uint64_t, std::string> indirect_functions(const ObjectFile& object,
                                                   const ObjectFile& full) {
  std::map<uint64_t, std::string> functions;
  for (const std::span<asymbol*> table : {full.symbols(), object.dynamic_symbols()}) {
    for (const asymbol* symbol : table) {
      if ((symbol->flags & BSF_GNU_INDIRECT_FUNCTION) == 0 || symbol->name == nullptr) continue;
      const std::string name(symbol->name, std::strcspn(symbol->name, "@"));
      std::string& best = functions.try_emplace(bfd_asymbol_value(symbol), name).first->second;
      const auto oddness = [&](const std::string& own) {
        return std::pair(own.find_first_not_of('_'),
                         &own == &name && (symbol->flags & BSF_WEAK) != 0);
      };
      if (oddness(name) < oddness(best)) best = name;
    }
  }
  return functions;
}

// libbfd finds no stubs in a static program, nor in lld's .iplt. Each is a jump through a slot,
// whose relocation names the resolver.
void add_indirect_stubs(const ObjectFile& object, const ObjectFile::Section& section,
                        const std::map<uint64_t, std::string>& functions,
                        std::map<uint64_t, std::string>& stubs) {
  constexpr size_t kShortestStub = 8;
  std::map<uint64_t, uint64_t> resolvers;  // by slot
  for (const char* name : {".rela.plt", ".rela.iplt", ".rela.dyn"}) {
    const std::string table = object.section_named(name).second;
    Elf64_Rela entry{};
    for (size_t at = 0; at + sizeof entry <= table.size(); at += sizeof entry) {
      std::memcpy(&entry, &table[at], sizeof entry);
      if (ELF64_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE)
        resolvers[entry.r_offset] = static_cast<uint64_t>(entry.r_addend);
    }
  }
  const std::string code = object.code_in({section.start, section.start + section.size});
  for (size_t stub = 0; stub < code.size(); stub += kShortestStub) {
    const size_t jump = code.find("\xff\x25", stub);
    if (jump >= stub + kShortestStub || jump + 6 > code.size()) continue;
    int32_t distance = 0;
    std::memcpy(&distance, &code[jump + 2], sizeof distance);
    const auto resolver =
        resolvers.find(section.start + jump + 6 + static_cast<uint64_t>(distance));
    const auto function =
        resolver != resolvers.end() ? functions.find(resolver->second) : functions.end();
    if (function != functions.end()) stubs.emplace(section.start + stub, function->second + "@plt");
  }
}

}  // namespace

std::vector<CodeSymbol> plt_stubs(const ObjectFile& object, const ObjectFile& full,
                                  std::deque<std::string>& names) {
  constexpr std::string_view kIndirect = "*ABS*+0x";
  const std::span<asymbol*> dynamic = object.dynamic_symbols();
  asymbol* synthetic = nullptr;
  const long count = bfd_get_synthetic_symtab(object.handle(), 0, nullptr, std::ssize(dynamic),
                                              dynamic.data(), &synthetic);
  const std::unique_ptr<void, decltype(&std::free)> owner(synthetic, std::free);
  const std::map<uint64_t, std::string> indirect = indirect_functions(object, full);
  std::map<uint64_t, std::string> stubs;
  for (const asymbol* symbol : full.symbols()) {
    const std::string_view name = symbol->name != nullptr ? symbol->name : "";
    if (!is_molds_stub(name)) continue;
    stubs.emplace(bfd_asymbol_value(symbol), std::string(name.substr(0, name.rfind('$'))) + "@plt");
  }
  for (long i = 0; i < count; ++i) {
    std::string name = synthetic[i].name;
    if (name.starts_with(kIndirect)) {
      const std::string digits = name.substr(kIndirect.size(), name.find('@') - kIndirect.size());
      const auto function = indirect.find(parse_integer<uint64_t>(digits, 16).value_or(0));
      name = function != indirect.end() ? function->second + "@plt" : "[plt]";
    }
    stubs.emplace(bfd_asymbol_value(&synthetic[i]), name);
  }
  for (const ObjectFile::Section& section : object.code_sections()) {
    const std::string_view name = section.handle->name;
    if (!name.starts_with(".plt") && name != ".iplt") continue;
    if (object.is_x86() && !indirect.empty()) add_indirect_stubs(object, section, indirect, stubs);
    stubs.emplace(section.start, "[plt]");
  }
  std::vector<CodeSymbol> symbols;
  for (const auto& [address, name] : stubs) {
    if (const ObjectFile::Section* section = object.code_section_at(address))
      symbols.push_back(
          {address, 0, names.emplace_back(name), section->start + section->size, true});
  }
  return symbols;
}

}  // namespace pskit::psprocess
