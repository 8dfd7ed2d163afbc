#include "psprocess/analysis/rank_loads.hpp"

#include <algorithm>

#include "libpsreport/model/runtimes.hpp"

namespace pskit::psprocess {

void add_rank_load(const Report& report, RankLoads& loads) {
  const Profile* profile = report.profile();
  if (profile == nullptr || !report.execution.rank) return;
  RankLoad& load = loads[*report.execution.rank];
  load.all = checked_sum(load.all, profile->total_samples(0));
  std::vector<bool> is_mpi;
  for (const Module& module : profile->modules) is_mpi.push_back(is_mpi_library(module.path));
  if (std::ranges::find(is_mpi, true) == is_mpi.end()) return;
  std::vector<bool> is_in_mpi(profile->stacks.size());
  for (StackId id = 1; id < is_in_mpi.size(); ++id) {
    const Stack& stack = profile->stacks[id];
    is_in_mpi[id] = is_in_mpi[stack.caller] || is_mpi[profile->locations[stack.location].module];
  }
  for (SampleId id = 0; id < profile->samples.size(); ++id) {
    if (is_in_mpi[profile->samples[id].stack]) load.in_mpi += profile->value(id, 0);
  }
}

}  // namespace pskit::psprocess
