#pragma once

#include <map>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// In samples. A rank that has less to do than the others waits for them in MPI.
struct RankLoad {
  uint64_t all = 0;
  uint64_t in_mpi = 0;

  uint64_t work() const { return all - in_mpi; }
};
using RankLoads = std::map<unsigned, RankLoad>;

// It goes by modules alone, so the thousands of reports of a large run need not each be named.
void add_rank_load(const Report& report, RankLoads& loads);

}  // namespace pskit::psprocess
