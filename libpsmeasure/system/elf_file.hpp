#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsreport/model/report.hpp"

struct Elf;

namespace pskit {

// The little that the measuring half needs from a binary, through libelf.
class ElfFile {
 public:
  // Empty where the file is missing or is not ELF.
  static std::optional<ElfFile> open(const std::string& path);
  static std::optional<ElfFile> open(UniqueFd fd);
  static std::optional<ElfFile> from_image(std::vector<char> image);

  // The kernel maps the same one into every 64-bit process.
  static std::optional<ElfFile> open_vdso();

  Elf* handle() const { return elf_.get(); }
  // Empty for one that is read from a file.
  std::string_view image() const { return {image_.data(), image_.size()}; }
  // What has been read stays valid, but nothing more can be.
  void close_descriptor();
  std::string bytes_at(uint64_t offset, size_t size) const;
  // Of both symbol tables, with their aliases.
  std::vector<Symbol> functions() const;
  // Likewise. Those of one name, which are static, get their source files' too: "buffer (io.c)".
  std::vector<Symbol> variables() const;
  uint64_t section_address(std::string_view name) const;
  // In hexadecimal; empty where it has none.
  std::string build_id() const;
  std::optional<uint64_t> link_address(uint64_t file_offset) const;
  bool is_dynamic() const;
  bool is_64_bit() const;
  // Its own search path for libraries, with $ORIGIN as written.
  std::string run_path() const;
  std::vector<std::string> needed_libraries() const;

  // What the loader maps from the file. Valid while this object lives.
  struct LoadedSegment {
    std::string_view bytes;
    uint64_t offset;
    uint64_t address;
    bool is_code;
  };
  std::vector<LoadedSegment> loaded_segments() const;

  struct Section {
    std::string name;
    uint64_t name_offset;  // of the name's first character in the file
  };
  std::vector<Section> sections() const;
  // Uncompressed, and valid while this object lives. Empty where there is no such section.
  std::string_view section_content(std::string_view name) const;

  struct Segment {
    uint32_t type;
    uint64_t offset;
    uint64_t size;
    uint64_t address;
    uint64_t alignment;
    uint32_t flags;
    uint64_t memory_size;
  };
  const std::vector<Segment>& segments() const { return segments_; }

 private:
  ElfFile(UniqueFd fd, Elf* elf);
  std::vector<std::string> dynamic_strings(int64_t tag) const;

  UniqueFd fd_;
  std::vector<char> image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::vector<Segment> segments_;
};

}  // namespace pskit
