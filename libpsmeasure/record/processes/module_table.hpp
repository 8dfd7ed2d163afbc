#pragma once

#include <ctime>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "libpsmeasure/record/processes/address_space.hpp"
#include "libpsmeasure/record/processes/kernel_symbols.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// The files that code was mapped from. A file is opened only when a report needs it. Copies share
// the kernel's symbols, so only one thread at a time may call describe() on any of them.
class ModuleTable {
 public:
  // These two hold run-time addresses.
  static constexpr uint32_t kUnknown = 0;
  static constexpr uint32_t kKernel = 1;

  ModuleTable();

  CodeLocation first_byte_of(const Mapping& mapping, pid_t pid = 0);
  // For a source that gives link-time addresses in place of offsets.
  uint32_t add_linked(const std::string& path);
  const Module& operator[](uint32_t id) const { return modules_[id]; }
  size_t size() const { return modules_.size(); }
  // Empty unless it is still the very file that ran.
  std::optional<ElfFile> open(uint32_t module) const;

  // The module as a report shows it. `offsets`, which are sorted, become the report's addresses.
  // What the reader should know goes into `caveats`.
  Module describe(uint32_t id, std::vector<uint64_t>& offsets, Caveats& caveats) const;

 private:
  uint32_t intern(Module module);

  std::vector<Module> modules_;
  std::map<Module::Identity, uint32_t> ids_;
  std::map<uint32_t, pid_t> makers_;  // of anonymous code
  std::set<uint32_t> linked_;
  int64_t started_ = std::time(nullptr);
  std::shared_ptr<KernelSymbols> kernel_ = std::make_shared<KernelSymbols>();
};

}  // namespace pskit
