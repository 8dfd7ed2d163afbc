// Names for code that has no file, or none that psprocess could open. Only the measured machine can
// give them, so they go into the report.
#pragma once

#include <cstdint>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// By address, and of a function's aliases only the one that people know.
std::vector<Symbol> one_name_each(std::vector<Symbol> symbols);

// Each returns the symbols that hold any of `addresses`, which are sorted.
std::vector<Symbol> holders_of(const std::vector<uint64_t>& addresses,
                               const std::vector<Symbol>& symbols);
std::vector<Symbol> vdso_symbols(const std::vector<uint64_t>& addresses);

}  // namespace pskit
