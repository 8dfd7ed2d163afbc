#pragma once

#include <ctime>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/processes/address_space.hpp"
#include "libpsmeasure/record/processes/kernel_symbols.hpp"
#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsreport/model/report.hpp"
#include "libpsreport/model/stack_sums.hpp"

namespace pskit {

struct CodeLocationHash {
  size_t operator()(const CodeLocation& location) const {
    return location.offset ^ (size_t{location.module} << 40U);
  }
};

// Grows with the number of distinct addresses, never with the length of the run.
using Histogram = std::unordered_map<CodeLocation, uint64_t, CodeLocationHash>;

// The files that code was mapped from. A file is opened only when a report needs it.
class ModuleTable {
 public:
  // These two hold run-time addresses.
  static constexpr uint32_t kUnknown = 0;
  static constexpr uint32_t kKernel = 1;

  ModuleTable();

  CodeLocation first_byte_of(const Mapping& mapping, pid_t pid = 0);
  // Empty unless it is still the very file that ran.
  std::optional<ElfFile> open(uint32_t module) const;

  // With link-time addresses, sorted. What the reader should know goes into `notes`.
  CodeSamples describe(const Histogram& histogram, const StackTable<CodeLocation>& stacks,
                       std::vector<std::string>& notes);

 private:
  std::vector<Module> modules_;  // without samples
  std::map<Module::Identity, uint32_t> ids_;
  std::map<uint32_t, pid_t> makers_;  // of anonymous code
  int64_t started_ = std::time(nullptr);
  KernelSymbols kernel_;
};

}  // namespace pskit
