#pragma once

#include <ctime>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "libpsmeasure/record/processes/address_space.hpp"
#include "libpsmeasure/record/processes/jit_map.hpp"
#include "libpsmeasure/record/processes/kernel_symbols.hpp"
#include "libpsmeasure/record/processes/mapped_file.hpp"

namespace pskit {

// Whether a mapping with this path is memory that a process has filled itself.
bool is_anonymous(const std::string& path);
bool is_memfd(const std::string& path);

// What code was mapped from: a file, whichever processes mapped it and under whatever path, or the
// memory in which one process makes code. Copies share their symbols, so only one thread at a time
// may call describe() on any of them.
class ModuleTable {
 public:
  // These hold run-time addresses.
  static constexpr uint32_t kUnknown = 0;
  static constexpr uint32_t kKernel = 1;
  static constexpr uint32_t kAnonymous = 2;  // for want of the process's own, from add_jit()

  ModuleTable();

  // With no `sighting`, a file is sought only at its path.
  CodeLocation first_byte_of(const Mapping& mapping, const std::optional<Sighting>& sighting = {});
  // Empty unless the mapping is of an ELF file that can be found.
  std::optional<uint32_t> add_binary(const Mapping& mapping, const Sighting& sighting);
  // For the code that one process makes. It holds run-time addresses.
  uint32_t add_jit(pid_t pid, std::shared_ptr<JitMap> map);
  // For a source that gives link-time addresses in place of offsets. The functions are for a file
  // that is gone.
  uint32_t add_linked(const std::string& path, const std::vector<Symbol>& functions);

  // Code that a process has made is told apart from what it made there at other times.
  void date(CodeLocation& code, uint64_t time);

  const Module& operator[](uint32_t id) const { return entries_[id].module; }
  bool is_binary(uint32_t id) const;
  // A file that could not be found. Another process that maps it may yet lead to it.
  bool is_lost(uint32_t id) const { return entries_[id].module.is_file() && !entries_[id].file; }
  // Grows with each change.
  size_t version() const { return version_; }
  // Empty unless it is the very file that ran.
  std::optional<ElfFile> open(uint32_t module) const;

  // The module as a report shows it. `offsets`, which are sorted, become the report's addresses.
  // What the reader should know goes into `caveats`.
  Module describe(uint32_t id, std::vector<uint64_t>& offsets, Caveats& caveats) const;

 private:
  struct Entry {
    Module module;
    std::shared_ptr<const MappedFile> file{};
    std::shared_ptr<JitMap> jit{};
    bool is_linked = false;
  };
  // A mapping's path, and what says that its file is the same as before.
  using FileKey = std::pair<std::string, std::string>;

  uint32_t intern(Module module);
  uint32_t add_file(const Mapping& mapping, const std::optional<Sighting>& sighting);
  uint32_t add_found(std::shared_ptr<MappedFile> file);

  std::vector<Entry> entries_;
  std::map<Module::Identity, uint32_t> ids_;
  std::map<FileKey, uint32_t> known_files_;
  KeptFiles kept_;
  size_t version_ = 0;
  int64_t started_ = std::time(nullptr);
  std::shared_ptr<KernelSymbols> kernel_ = std::make_shared<KernelSymbols>();
};

}  // namespace pskit
