#include "libpsmeasure/system/elf_file.hpp"

#include <gelf.h>
#include <sys/auxv.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/files.hpp"
#include "common/lazy_library.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

struct NamedSection {
  Elf_Scn* section;
  GElf_Shdr header;
  std::string_view name;
};

std::vector<NamedSection> sections_of(Elf* elf) {
  std::vector<NamedSection> found;
  size_t names = 0;
  if (LAZY(ELF, elf_getshdrstrndx)(elf, &names) != 0) return found;
  for (Elf_Scn* section = LAZY(ELF, elf_nextscn)(elf, nullptr); section != nullptr;
       section = LAZY(ELF, elf_nextscn)(elf, section)) {
    GElf_Shdr header{};
    if (LAZY(ELF, gelf_getshdr)(section, &header) == nullptr) continue;
    if (const char* name = LAZY(ELF, elf_strptr)(elf, names, header.sh_name))
      found.push_back({section, header, name});
  }
  return found;
}

std::string_view bytes_of(const Elf_Data* data) {
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

// Of both tables.
template <typename Visit>
void for_each_symbol(Elf* elf, const Visit& visit) {
  for (const NamedSection& table : sections_of(elf)) {
    if (table.header.sh_type != SHT_DYNSYM && table.header.sh_type != SHT_SYMTAB) continue;
    GElf_Sym symbol{};
    for (int i = 0; LAZY(ELF, gelf_getsym)(LAZY(ELF, elf_getdata)(table.section, nullptr), i,
                                           &symbol) != nullptr;
         ++i) {
      if (const char* name = LAZY(ELF, elf_strptr)(elf, table.header.sh_link, symbol.st_name))
        visit(symbol, name);
    }
  }
}

bool is_defined(const GElf_Sym& symbol) {
  return symbol.st_size > 0 && symbol.st_shndx != SHN_UNDEF;
}

}  // namespace

std::optional<ElfFile> ElfFile::open(const std::string& path) {
  return open(open_regular_file(path));
}

std::optional<ElfFile> ElfFile::open(UniqueFd fd) {
  LAZY(ELF, elf_version)(EV_CURRENT);
  if (!fd) return std::nullopt;
  Elf* elf = LAZY(ELF, elf_begin)(fd.get(), ELF_C_READ, nullptr);
  ElfFile file(std::move(fd), elf);
  if (LAZY(ELF, elf_kind)(elf) != ELF_K_ELF) return std::nullopt;
  return file;
}

std::optional<ElfFile> ElfFile::from_image(std::vector<char> image) {
  LAZY(ELF, elf_version)(EV_CURRENT);
  ElfFile file({}, LAZY(ELF, elf_memory)(image.data(), image.size()));
  file.image_ = std::move(image);
  if (LAZY(ELF, elf_kind)(file.handle()) != ELF_K_ELF) return std::nullopt;
  return file;
}

std::optional<ElfFile> ElfFile::open_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return std::nullopt;
  // The section headers come last.
  const auto* start = reinterpret_cast<const char*>(header);
  return from_image(
      {start, start + header->e_shoff + size_t{header->e_shnum} * header->e_shentsize});
}

ElfFile::ElfFile(UniqueFd fd, Elf* elf) : fd_(std::move(fd)), elf_(elf, LAZY(ELF, elf_end)) {
  GElf_Phdr header{};
  for (int i = 0; LAZY(ELF, gelf_getphdr)(elf, i, &header) != nullptr; ++i) {
    segments_.push_back({header.p_type, header.p_offset, header.p_filesz, header.p_vaddr,
                         header.p_align, header.p_flags, header.p_memsz});
  }
}

void ElfFile::close_descriptor() {
  if (fd_) LAZY(ELF, elf_cntl)(elf_.get(), ELF_C_FDDONE);
  fd_.reset();
}

std::string ElfFile::bytes_at(uint64_t offset, size_t size) const {
  return std::string(bytes_of(
      LAZY(ELF, elf_getdata_rawchunk)(elf_.get(), static_cast<int64_t>(offset), size, ELF_T_BYTE)));
}

std::vector<Symbol> ElfFile::functions() const {
  std::vector<Symbol> found;
  for_each_symbol(elf_.get(), [&](const GElf_Sym& symbol, const char* name) {
    if (is_defined(symbol) && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT &&
        GELF_ST_TYPE(symbol.st_info) != STT_TLS)
      found.push_back({symbol.st_value, symbol.st_size, name});
  });
  return found;
}

std::vector<Symbol> ElfFile::variables() const {
  std::vector<Symbol> found;
  std::vector<std::string_view> sources;
  std::map<std::string, std::set<uint64_t>> addresses;  // by name
  std::string_view source;
  for_each_symbol(elf_.get(), [&](const GElf_Sym& symbol, std::string_view name) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) source = name;
    if (!is_defined(symbol) || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT) return;
    found.push_back({symbol.st_value, symbol.st_size, std::string(name.substr(0, name.find('@')))});
    sources.push_back(GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source : "");
    addresses[found.back().name].insert(symbol.st_value);
  });
  for (size_t i = 0; i < found.size(); ++i) {
    if (addresses[found[i].name].size() > 1 && !sources[i].empty())
      found[i].name.append(" (").append(sources[i]).append(")");
  }
  return found;
}

uint64_t ElfFile::section_address(std::string_view name) const {
  const std::vector<NamedSection> sections = sections_of(elf_.get());
  const auto found = std::ranges::find(sections, name, &NamedSection::name);
  return found != sections.end() ? found->header.sh_addr : 0;
}

std::string ElfFile::build_id() const {
  for (const Segment& segment : segments_) {
    if (segment.type != PT_NOTE) continue;
    Elf_Data* notes = LAZY(ELF, elf_getdata_rawchunk)(
        elf_.get(), static_cast<int64_t>(segment.offset), segment.size,
        segment.alignment == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note{};
    size_t name = 0;
    size_t content = 0;
    for (size_t at = 0; (at = LAZY(ELF, gelf_getnote)(notes, at, &note, &name, &content)) != 0;) {
      if (note.n_type == NT_GNU_BUILD_ID && bytes_of(notes).substr(name, 3) == ELF_NOTE_GNU) {
        return to_hex(bytes_of(notes).substr(content, note.n_descsz));
      }
    }
  }
  return "";
}

std::optional<uint64_t> ElfFile::link_address(uint64_t file_offset) const {
  for (const Segment& segment : segments_) {
    if (segment.type == PT_LOAD && file_offset - segment.offset < segment.size) {
      return file_offset - segment.offset + segment.address;
    }
  }
  return std::nullopt;
}

std::vector<ElfFile::LoadedSegment> ElfFile::loaded_segments() const {
  std::vector<LoadedSegment> loaded;
  for (const Segment& segment : segments_) {
    if (segment.type != PT_LOAD) continue;
    Elf_Data* bytes = LAZY(ELF, elf_getdata_rawchunk)(
        elf_.get(), static_cast<int64_t>(segment.offset), segment.size, ELF_T_BYTE);
    loaded.push_back(
        {bytes_of(bytes), segment.offset, segment.address, (segment.flags & PF_X) != 0});
  }
  return loaded;
}

bool ElfFile::is_dynamic() const {
  return std::ranges::count(segments_, PT_INTERP, &Segment::type) > 0;
}

bool ElfFile::is_64_bit() const { return LAZY(ELF, gelf_getclass)(elf_.get()) == ELFCLASS64; }

std::vector<std::string> ElfFile::dynamic_strings(int64_t tag) const {
  std::vector<std::string> found;
  for (const NamedSection& dynamic : sections_of(elf_.get())) {
    if (dynamic.header.sh_type != SHT_DYNAMIC) continue;
    Elf_Data* entries = LAZY(ELF, elf_getdata)(dynamic.section, nullptr);
    GElf_Dyn entry{};
    for (int i = 0; LAZY(ELF, gelf_getdyn)(entries, i, &entry) != nullptr; ++i) {
      if (entry.d_tag != tag) continue;
      if (const char* text =
              LAZY(ELF, elf_strptr)(elf_.get(), dynamic.header.sh_link, entry.d_un.d_val))
        found.emplace_back(text);
    }
  }
  return found;
}

std::string ElfFile::run_path() const {
  for (const int64_t tag : {DT_RUNPATH, DT_RPATH}) {
    if (const auto paths = dynamic_strings(tag); !paths.empty()) return paths.front();
  }
  return "";
}

std::vector<std::string> ElfFile::needed_libraries() const { return dynamic_strings(DT_NEEDED); }

std::vector<ElfFile::Section> ElfFile::sections() const {
  std::vector<Section> found;
  size_t names = 0;
  GElf_Shdr names_header{};
  if (LAZY(ELF, elf_getshdrstrndx)(elf_.get(), &names) != 0 ||
      LAZY(ELF, gelf_getshdr)(LAZY(ELF, elf_getscn)(elf_.get(), names), &names_header) == nullptr) {
    return found;
  }
  for (const NamedSection& section : sections_of(elf_.get())) {
    found.push_back({std::string(section.name), names_header.sh_offset + section.header.sh_name});
  }
  return found;
}

std::string_view ElfFile::section_content(std::string_view name) const {
  for (const NamedSection& section : sections_of(elf_.get())) {
    if (section.name != name) continue;
    if ((section.header.sh_flags & SHF_COMPRESSED) != 0 &&
        LAZY(ELF, elf_compress)(section.section, 0, 0) < 0)
      break;
    return bytes_of(LAZY(ELF, elf_getdata)(section.section, nullptr));
  }
  return {};
}

}  // namespace pskit
