// For the few parts of DWARF that libdw cannot read for us.
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstdint>
#include <string_view>

namespace pskit::psprocess {

// Numbers from untrusted bytes. Past their end, all are 0.
class ByteCursor {
 public:
  ByteCursor() = default;
  explicit ByteCursor(std::string_view bytes, bool is_big_endian = false)
      : rest_(bytes), is_big_endian_(is_big_endian) {}

  bool is_at_end() const { return rest_.empty(); }

  std::string_view take(uint64_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  ByteCursor part(uint64_t size) { return ByteCursor(take(size), is_big_endian_); }

  std::string_view text() {
    const std::string_view taken = take(rest_.find('\0'));
    take(1);
    return taken;
  }

  uint64_t fixed(uint64_t size) {
    const std::string_view bytes = take(size).substr(0, sizeof(uint64_t));
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
      value = value << 8U | static_cast<uint8_t>(bytes[is_big_endian_ ? i : bytes.size() - 1 - i]);
    return value;
  }

  uint64_t byte() {
    if (rest_.empty()) return 0;
    const auto first = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return first;
  }

  // A negative number wraps around, which suits adding it.
  uint64_t leb128(bool is_signed = false) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint64_t next = byte();
      value |= (next & 0x7fU) << shift;
      if ((next & 0x80U) != 0) continue;
      return is_signed && (next & 0x40U) != 0 && shift < 57 ? value | ~uint64_t{0} << (shift + 7)
                                                            : value;
    }
    return value;
  }

 private:
  std::string_view rest_;
  bool is_big_endian_ = false;
};

// A section of the file that holds a unit. libdw has unpacked it, if it was compressed.
inline std::string_view section_beside(const Dwarf_Die& unit, std::string_view ending) {
  Elf* elf = dwarf_getelf(dwarf_cu_getdwarf(unit.cu));
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return {};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    const char* name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (name == nullptr || !std::string_view(name).ends_with(ending)) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr)
      return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return {};
}

}  // namespace pskit::psprocess
