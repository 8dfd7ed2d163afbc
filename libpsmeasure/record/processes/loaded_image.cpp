#include "libpsmeasure/record/processes/loaded_image.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace pskit {
namespace {

// Zero where it would reach past the end.
template <typename Fields>
Fields fields_at(std::string_view bytes, uint64_t offset) {
  Fields fields{};
  if (offset <= bytes.size() && bytes.size() - offset >= sizeof fields)
    std::memcpy(&fields, bytes.data() + offset, sizeof fields);
  return fields;
}

std::vector<Elf64_Phdr> segments_in(std::string_view image, uint32_t type) {
  const auto header = fields_at<Elf64_Ehdr>(image, 0);
  std::vector<Elf64_Phdr> segments;
  if (!image.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64) return segments;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = fields_at<Elf64_Phdr>(image, header.e_phoff + i * sizeof(Elf64_Phdr));
    if (segment.p_type == type) segments.push_back(segment);
  }
  return segments;
}

constexpr size_t kHeaderBytes = 4096;

}  // namespace

std::optional<LoadedImage> LoadedImage::find(pid_t pid, const Mapping& mapping) {
  std::optional<Mapping> header;
  for (Mapping& present : mappings_of(pid)) {
    if (present.start > mapping.start) break;
    if (present.file_offset == 0 && present.file) header = present;
    if (mapping.start - present.start >= present.length) continue;
    const bool is_same = header && header->file == present.file &&
                         (!mapping.file || mapping.file->inode == present.file->inode) &&
                         present.start - present.file_offset == mapping.start - mapping.file_offset;
    if (is_same && !segments_in(memory_of(pid, header->start, kHeaderBytes), PT_LOAD).empty())
      return LoadedImage(pid, header->start);
  }
  return std::nullopt;
}

std::vector<char> LoadedImage::read(size_t most_bytes) const {
  const std::vector<Elf64_Phdr> loads =
      segments_in(memory_of(pid_, header_, kHeaderBytes), PT_LOAD);
  std::vector<char> image;
  for (const Elf64_Phdr& load : loads) {
    if (load.p_offset >= most_bytes) continue;
    const size_t size = std::min<size_t>(load.p_filesz, most_bytes - load.p_offset);
    const std::string bytes = memory_of(pid_, header_ + load.p_vaddr - loads[0].p_vaddr, size);
    image.resize(std::max<size_t>(image.size(), load.p_offset + size));
    std::ranges::copy(bytes, image.data() + load.p_offset);
  }
  auto header = fields_at<Elf64_Ehdr>({image.data(), image.size()}, 0);
  if (header.e_phnum == 0) return {};
  header.e_shoff = 0;
  header.e_shnum = 0;
  header.e_shstrndx = 0;
  std::memcpy(image.data(), &header, sizeof header);
  return image;
}

std::vector<Symbol> LoadedImage::exported_functions(const std::vector<char>& image) const {
  const std::string_view bytes(image.data(), image.size());
  const std::vector<Elf64_Phdr> loads = segments_in(bytes, PT_LOAD);
  const auto offset_of = [&](uint64_t address) -> uint64_t {
    // Some loaders have made these addresses run-time ones.
    if (address >= header_) address -= header_ - loads[0].p_vaddr;
    for (const Elf64_Phdr& load : loads) {
      if (address - load.p_vaddr < load.p_filesz) return address - load.p_vaddr + load.p_offset;
    }
    return bytes.size();
  };
  std::map<int64_t, uint64_t> tables;
  for (const Elf64_Phdr& dynamic : segments_in(bytes, PT_DYNAMIC)) {
    for (uint64_t at = dynamic.p_offset; !loads.empty(); at += sizeof(Elf64_Dyn)) {
      const auto entry = fields_at<Elf64_Dyn>(bytes, at);
      if (entry.d_tag == DT_NULL) break;
      tables[entry.d_tag] = std::min<uint64_t>(offset_of(entry.d_un.d_ptr), bytes.size());
    }
  }
  // The table of symbols has no stated size, but ends where the next one begins.
  uint64_t end = tables[DT_SYMTAB];
  for (const int64_t tag : {DT_STRTAB, DT_HASH, DT_GNU_HASH, DT_VERSYM, DT_VERDEF, DT_VERNEED}) {
    if (tables[tag] > tables[DT_SYMTAB] && (end == tables[DT_SYMTAB] || tables[tag] < end))
      end = tables[tag];
  }
  const std::string_view names = bytes.substr(tables[DT_STRTAB]);
  std::vector<Symbol> functions;
  for (uint64_t at = tables[DT_SYMTAB]; at + sizeof(Elf64_Sym) <= end; at += sizeof(Elf64_Sym)) {
    const auto symbol = fields_at<Elf64_Sym>(bytes, at);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_name >= names.size()) {
      continue;
    }
    const std::string_view name = names.substr(symbol.st_name);
    functions.push_back(
        {symbol.st_value, symbol.st_size, std::string(name.substr(0, name.find('\0')))});
  }
  return functions;
}

}  // namespace pskit
