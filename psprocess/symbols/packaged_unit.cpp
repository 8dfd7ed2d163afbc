#include "psprocess/symbols/packaged_unit.hpp"

#include <dwarf.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "common/files.hpp"
#include "psprocess/symbols/dwarf_bytes.hpp"

namespace pskit::psprocess {
namespace {

struct Contribution {
  uint64_t offset = 0;
  uint64_t size = 0;
};

ByteCursor cursor_at(std::string_view bytes, uint64_t offset) {
  ByteCursor cursor(bytes);
  cursor.take(offset);
  return cursor;
}

// By the name of the section. The index is that of DWARF 5, section 7.3.5, or GNU's version 2.
std::map<std::string_view, Contribution> contributions_in(std::string_view index,
                                                          uint64_t unit_id) {
  constexpr uint64_t kMostColumns = 8;
  constexpr uint64_t kHeader = 16;
  const auto word_at = [&](uint64_t offset) { return cursor_at(index, offset).fixed(4); };
  const uint64_t columns = word_at(4);
  const uint64_t units = word_at(8);
  const uint64_t slots = word_at(12);
  if (columns > kMostColumns || slots > index.size() / 12) return {};
  const std::map<uint64_t, std::string_view> names = {
      {1, ".debug_info.dwo"},
      {3, ".debug_abbrev.dwo"},
      {6, ".debug_str_offsets.dwo"},
      {8, (word_at(0) & 0xffffU) == 5 ? ".debug_rnglists.dwo" : ".debug_macro.dwo"}};
  std::map<std::string_view, Contribution> found;
  for (uint64_t slot = 0; slot < slots && found.empty(); ++slot) {
    if (cursor_at(index, kHeader + 8 * slot).fixed(8) != unit_id) continue;
    const uint64_t row = word_at(kHeader + 8 * slots + 4 * slot);
    const auto cell = [&](uint64_t line, uint64_t column) {
      return word_at(kHeader + 12 * slots + 4 * (line * columns + column));
    };
    for (uint64_t column = 0; row > 0 && column < columns; ++column) {
      if (const auto name = names.find(cell(0, column)); name != names.end())
        found[name->second] = {cell(row, column), cell(units + row, column)};
    }
  }
  return found;
}

// libdw would look an index up, in a table that it does not have.
uint64_t raw_number(const Dwarf_Attribute& attribute) {
  constexpr size_t kLongestIndex = 5;
  ByteCursor value(std::string_view(reinterpret_cast<const char*>(attribute.valp), kLongestIndex));
  if (attribute.form == DW_FORM_sec_offset) return value.fixed(4);
  if (attribute.form >= DW_FORM_addrx1 && attribute.form <= DW_FORM_addrx4)
    return value.fixed(attribute.form - DW_FORM_addrx1 + 1);
  return value.leb128();
}

}  // namespace

std::unique_ptr<PackagedUnit> PackagedUnit::open(const std::string& package, Dwarf_Die skeleton) {
  const UniqueFd fd = open_regular_file(package);
  const size_t size = stamp_of(package).value_or(FileStamp{}).size;
  void* image =
      fd ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd.get(), 0)
         : MAP_FAILED;
  if (image == MAP_FAILED) return nullptr;
  std::unique_ptr<PackagedUnit> unit(new PackagedUnit(skeleton));
  unit->size_ = size;
  unit->image_.reset(static_cast<char*>(image), [size](char* own) { ::munmap(own, size); });
  Dwarf_Half version = 0;
  uint64_t id = 0;
  dwarf_cu_info(skeleton.cu, &version, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  if (!unit->narrow_sections(id)) return nullptr;
  unit->elf_.reset(elf_memory(unit->image_.get(), size));
  unit->dwarf_.reset(dwarf_begin_elf(unit->elf_.get(), DWARF_C_READ, nullptr));
  Dwarf_CU* first = nullptr;
  if (!unit->dwarf_ || dwarf_get_units(unit->dwarf_.get(), nullptr, &first, nullptr, nullptr,
                                       &unit->root_, nullptr) != 0)
    return nullptr;
  unit->is_dwarf5_ = version >= 5;
  unit->addresses_ = cursor_at(section_beside(skeleton, "debug_addr"),
                               unit->skeleton_attribute(DW_AT_addr_base, DW_AT_GNU_addr_base))
                         .take(UINT64_MAX);
  unit->ranges_ = section_beside(skeleton, "debug_ranges");
  unit->range_lists_ = section_beside(unit->root_, "debug_rnglists.dwo");
  dwarf_lowpc(&skeleton, &unit->base_address_);
  return unit;
}

bool PackagedUnit::narrow_sections(uint64_t unit_id) {
  const std::unique_ptr<Elf, int (*)(Elf*)> whole(elf_memory(image_.get(), size_), elf_end);
  GElf_Ehdr file{};
  size_t names = 0;
  if (gelf_getehdr(whole.get(), &file) == nullptr || gelf_getclass(whole.get()) != ELFCLASS64 ||
      elf_getshdrstrndx(whole.get(), &names) != 0)
    return false;
  std::map<std::string, std::pair<size_t, GElf_Shdr>> sections;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(whole.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr) return false;
    if (const char* name = elf_strptr(whole.get(), names, header.sh_name))
      sections[name] = {file.e_shoff + elf_ndxscn(section) * sizeof header, header};
  }
  const GElf_Shdr index = sections[".debug_cu_index"].second;
  const auto parts = contributions_in(
      cursor_at({image_.get(), size_}, index.sh_offset).take(index.sh_size), unit_id);
  for (auto& [name, section] : sections) {
    auto& [position, header] = section;
    if (const auto part = parts.find(name); part != parts.end()) {
      if ((header.sh_flags & SHF_COMPRESSED) != 0 ||
          part->second.offset + part->second.size > header.sh_size)
        return false;
      header.sh_offset += part->second.offset;
      header.sh_size = part->second.size;
    } else if (name.starts_with(".debug_") && name != ".debug_str.dwo") {
      header.sh_name = 0;  // libdw goes by names
    }
    if (position > 0 && position + sizeof header <= size_)
      std::memcpy(image_.get() + position, &header, sizeof header);
  }
  return !parts.empty();
}

uint64_t PackagedUnit::skeleton_attribute(unsigned name, unsigned gnu_name) const {
  Dwarf_Die skeleton = skeleton_;
  Dwarf_Attribute attribute{};
  const bool is_there = dwarf_attr(&skeleton, is_dwarf5_ ? name : gnu_name, &attribute) != nullptr;
  return is_there ? raw_number(attribute) : 0;
}

uint64_t PackagedUnit::address_at(uint64_t index) const {
  return cursor_at(addresses_, 8 * index).fixed(8);
}

void PackagedUnit::for_each_range(Dwarf_Die& die, const RangeConsumer& consume) const {
  constexpr uint64_t kListsHeader = 12;
  Dwarf_Attribute attribute{};
  if (dwarf_attr(&die, DW_AT_ranges, &attribute) != nullptr) {
    const uint64_t number = raw_number(attribute);
    if (!is_dwarf5_)
      return read_ranges(skeleton_attribute(0, DW_AT_GNU_ranges_base) + number, consume);
    const bool is_index = attribute.form == DW_FORM_rnglistx;
    return read_range_list(
        is_index ? kListsHeader + cursor_at(range_lists_, kListsHeader + 4 * number).fixed(4)
                 : number,
        consume);
  }
  if (dwarf_attr(&die, DW_AT_low_pc, &attribute) == nullptr) return;
  const uint64_t start = address_at(raw_number(attribute));
  Dwarf_Word length = 0;
  if (dwarf_formudata(dwarf_attr(&die, DW_AT_high_pc, &attribute), &length) == 0)
    consume(start, start + length);
}

void PackagedUnit::read_ranges(uint64_t offset, const RangeConsumer& consume) const {
  uint64_t base = base_address_;
  for (ByteCursor list = cursor_at(ranges_, offset); !list.is_at_end();) {
    const uint64_t start = list.fixed(8);
    const uint64_t end = list.fixed(8);
    if (start == 0 && end == 0) return;
    if (start == UINT64_MAX) {
      base = end;
    } else {
      consume(base + start, base + end);
    }
  }
}

// A split unit has no relocations, and so only the kinds of entry that go by index or offset.
void PackagedUnit::read_range_list(uint64_t offset, const RangeConsumer& consume) const {
  uint64_t base = base_address_;
  for (ByteCursor list = cursor_at(range_lists_, offset); !list.is_at_end();) {
    const uint64_t kind = list.byte();
    if (kind == DW_RLE_end_of_list || kind > DW_RLE_offset_pair) return;
    const uint64_t first = list.leb128();
    if (kind == DW_RLE_base_addressx) {
      base = address_at(first);
      continue;
    }
    const uint64_t second = list.leb128();
    if (kind == DW_RLE_offset_pair) {
      consume(base + first, base + second);
    } else {
      const uint64_t start = address_at(first);
      consume(start, kind == DW_RLE_startx_endx ? address_at(second) : start + second);
    }
  }
}

}  // namespace pskit::psprocess
