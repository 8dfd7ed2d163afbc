#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct bfd;
struct bfd_section;
struct bfd_symbol;

namespace pskit::psprocess {

struct CodeRange {
  uint64_t start = 0;
  uint64_t end = 0;
  auto operator<=>(const CodeRange&) const = default;
};

// An executable, a library or a separate debug file, opened by libbfd. libbfd is not thread-safe,
// so all objects belong to one thread.
class ObjectFile {
 public:
  struct Section {
    bfd_section* handle;
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    bool holds(uint64_t address) const { return address - start < size; }
  };

  // Throws, with the cause alone as the message.
  explicit ObjectFile(std::string path);

  const std::string& path() const { return path_; }
  bfd* handle() const { return handle_.get(); }
  // In hexadecimal; empty where it has none.
  std::string build_id() const;
  bool is_x86() const;
  bool has_line_table() const;
  bool has_symbol_table() const;
  // In the file's order, less the null symbol.
  std::span<bfd_symbol*> symbols() const;
  std::span<bfd_symbol*> dynamic_symbols() const;

  // False for a program that always loads at its link-time addresses.
  bool is_position_independent() const;
  const std::vector<Section>& code_sections() const { return code_sections_; }
  const Section* code_section_at(uint64_t address) const;
  std::optional<uint64_t> address_at_offset(uint64_t file_offset) const;
  // As much of the range as lies in the section of its start.
  std::string code_in(CodeRange range) const;
  // The address and the bytes of a section; none where it is missing.
  std::pair<uint64_t, std::string> section_named(const char* name) const;

  // By build ID, then by debug link: beside the file, and under each of `directories`.
  std::unique_ptr<ObjectFile> separate_debug_file(
      const std::vector<std::string>& directories) const;

 private:
  std::string path_;
  std::unique_ptr<bfd, void (*)(bfd*)> handle_;
  std::vector<Section> code_sections_;
  // libbfd's cached relocations point into these, so they live as long as its handle.
  mutable std::vector<bfd_symbol*> symbols_;
  mutable std::vector<bfd_symbol*> dynamic_symbols_;
};

// Unchanged unless it is a mangled name of C++, Rust or D.
std::string demangle(const std::string& name);

}  // namespace pskit::psprocess
