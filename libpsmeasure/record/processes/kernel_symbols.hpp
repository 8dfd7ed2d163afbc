#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// Names kernel addresses while psrun runs: they move at each boot, so psprocess could not.
class KernelSymbols {
 public:
  explicit KernelSymbols(std::string path = "/proc/kallsyms") : path_(std::move(path)) {}

  // Returns the symbols that hold the addresses, and makes both relative to the
  // kernel's text, so that a report does not give away where the kernel lies.
  std::vector<Symbol> name_and_rebase(std::vector<uint64_t>& addresses, Caveats& caveats);

 private:
  void load();

  std::string path_;
  std::optional<std::vector<Symbol>> symbols_;  // sorted; none where addresses are hidden
  uint64_t text_start_ = 0;
};

}  // namespace pskit
