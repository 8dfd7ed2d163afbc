// What MPI launchers and batch systems tell a process through its environment.
#pragma once

#include <optional>
#include <string>

namespace pskit {

struct MpiRank {
  unsigned rank = 0;
  std::optional<unsigned> ranks{};
  std::optional<unsigned> local_ranks{};  // on this node
  std::string job{};  // the same in all ranks of one launch; empty where the launcher gives none
};

std::optional<MpiRank> mpi_rank();

// The variable that shows this to be a batch job.
std::optional<std::string> batch_job_variable();

}  // namespace pskit
