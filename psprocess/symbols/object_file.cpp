#include "psprocess/symbols/object_file.hpp"

#include <bfd.h>

#include <algorithm>
#include <cstdarg>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// bfd_demangle's options. Their header, demangle.h, lies in another folder on Red Hat than on
// Debian, and conda-forge leaves it out.
constexpr int kDemangleParameters = 1 << 0;
constexpr int kDemangleQualifiers = 1 << 1;
constexpr int kDemangleAnyLanguage = 1 << 8;
constexpr int kDemangleD = 1 << 16;

std::string take_string(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> owner(allocated, std::free);
  return allocated != nullptr ? allocated : "";
}

void start_libbfd() {
  [[maybe_unused]] static const bool started = [] {
    bfd_init();
    // Its complaints hold raw bytes of damaged files; what matters of them is told in our notes.
    bfd_set_error_handler([](const char* /*format*/, va_list /*arguments*/) {});
    return true;
  }();
}

std::unique_ptr<ObjectFile> open_if_possible(const std::string& path) {
  try {
    return std::make_unique<ObjectFile>(path);
  } catch (const Error&) {
    return nullptr;
  }
}

// Fills `table` on first use. The null that libbfd expects at its end stays, outside the result.
std::span<asymbol*> read_once(std::vector<asymbol*>& table, bfd* handle, bool is_dynamic) {
  if (table.empty()) {
    const long bytes = is_dynamic ? bfd_get_dynamic_symtab_upper_bound(handle)
                                  : bfd_get_symtab_upper_bound(handle);
    long count = 0;
    if (bytes > 0) {
      table.resize(static_cast<size_t>(bytes) / sizeof(asymbol*));
      count = is_dynamic ? bfd_canonicalize_dynamic_symtab(handle, table.data())
                         : bfd_canonicalize_symtab(handle, table.data());
    }
    table.resize(static_cast<size_t>(std::max(count, 0L)));
    table.push_back(nullptr);
  }
  return {table.data(), table.size() - 1};
}

}  // namespace

ObjectFile::ObjectFile(std::string path)
    : path_(std::move(path)), handle_(nullptr, [](bfd* handle) { bfd_close(handle); }) {
  start_libbfd();
  if (!is_regular_file(path_)) fail("{}", exists(path_) ? "is not a regular file" : "is missing");
  handle_.reset(bfd_openr(path_.c_str(), nullptr));
  if (!handle_) fail("cannot be read ({})", errno_text());
  handle_->flags |= BFD_DECOMPRESS;
  if (!bfd_check_format(handle(), bfd_object) ||
      bfd_get_flavour(handle()) != bfd_target_elf_flavour) {
    fail("is damaged, or is not an ELF file");
  }
  for (asection* section = handle_->sections; section != nullptr; section = section->next) {
    if ((section->flags & SEC_CODE) == 0) continue;
    code_sections_.push_back(
        {section, section->vma, section->size, static_cast<uint64_t>(section->filepos)});
  }
}

std::string ObjectFile::build_id() const {
  const bfd_build_id* id = handle_->build_id;
  return id == nullptr ? "" : to_hex({reinterpret_cast<const char*>(id->data), id->size});
}

bool ObjectFile::is_position_independent() const { return (handle_->flags & DYNAMIC) != 0; }

bool ObjectFile::is_x86() const { return bfd_get_arch(handle()) == bfd_arch_i386; }

bool ObjectFile::has_line_table() const {
  return bfd_get_section_by_name(handle(), ".debug_line") != nullptr ||
         bfd_get_section_by_name(handle(), ".zdebug_line") != nullptr;
}

bool ObjectFile::has_symbol_table() const {
  return bfd_get_symtab_upper_bound(handle()) > static_cast<long>(sizeof(asymbol*));
}

std::span<asymbol*> ObjectFile::symbols() const { return read_once(symbols_, handle(), false); }

std::span<asymbol*> ObjectFile::dynamic_symbols() const {
  return read_once(dynamic_symbols_, handle(), true);
}

const ObjectFile::Section* ObjectFile::code_section_at(uint64_t address) const {
  const auto found = std::ranges::find_if(
      code_sections_, [&](const Section& section) { return section.holds(address); });
  return found == code_sections_.end() ? nullptr : &*found;
}

std::optional<uint64_t> ObjectFile::address_at_offset(uint64_t file_offset) const {
  for (const Section& section : code_sections_) {
    const uint64_t address = file_offset - section.file_offset + section.start;
    if (section.holds(address)) return address;
  }
  return std::nullopt;
}

std::string ObjectFile::code_in(CodeRange range) const {
  const Section* section = code_section_at(range.start);
  if (section == nullptr || section->size > bfd_get_file_size(handle()) ||
      (section->handle->flags & SEC_HAS_CONTENTS) == 0)
    return "";
  const uint64_t offset = range.start - section->start;
  std::string bytes(std::min(range.end - range.start, section->size - offset), '\0');
  const bool is_read = bfd_get_section_contents(handle(), section->handle, bytes.data(),
                                                static_cast<file_ptr>(offset), bytes.size());
  return is_read ? bytes : "";
}

std::pair<uint64_t, std::string> ObjectFile::section_named(const char* name) const {
  asection* section = bfd_get_section_by_name(handle(), name);
  if (section == nullptr || section->size > bfd_get_file_size(handle())) return {};
  std::string bytes(section->size, '\0');
  if (!bfd_get_section_contents(handle(), section, bytes.data(), 0, bytes.size())) return {};
  return {section->vma, std::move(bytes)};
}

std::unique_ptr<ObjectFile> ObjectFile::separate_debug_file(
    const std::vector<std::string>& directories) const {
  const std::string id = build_id();
  const std::string link = section_named(".gnu_debuglink").second;
  for (const std::string& directory : directories) {
    // libbfd knows the layout of /usr/lib/debug, but people also keep them all in one folder, and
    // debuginfod's cache has one for each build.
    for (const std::string& name :
         {link.substr(0, link.find('\0')), base_name(path_) + ".debug", id + "/debuginfo"}) {
      auto file = open_if_possible(fmt::format("{}/{}", directory, name));
      if (file && !id.empty() && file->build_id() == id) return file;
    }
    for (const auto follow : {bfd_follow_build_id_debuglink, bfd_follow_gnu_debuglink}) {
      if (auto file = open_if_possible(take_string(follow(handle(), (directory + "/").c_str())))) {
        return file;
      }
    }
  }
  return nullptr;
}

std::string demangle(const std::string& name) {
  if (!name.starts_with('_')) return name;
  const int style = name.starts_with("_D") ? kDemangleD : kDemangleAnyLanguage;
  const std::string readable = take_string(
      bfd_demangle(nullptr, name.c_str(), kDemangleParameters | kDemangleQualifiers | style));
  return readable.empty() ? name : readable;
}

}  // namespace pskit::psprocess
