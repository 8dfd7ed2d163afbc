// Names for code that has no file. Only the measured machine can give them, so they go into the
// report.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// Each returns the symbols that hold any of `addresses`, which are sorted.
std::vector<Symbol> vdso_symbols(const std::vector<uint64_t>& addresses);
// From /tmp/perf-PID.map, unless that is from before `not_before`, and so another process's.
std::vector<Symbol> jit_symbols(pid_t pid, int64_t not_before,
                                const std::vector<uint64_t>& addresses);

}  // namespace pskit
