#include "libpsmeasure/system/launcher.hpp"

#include <algorithm>

#include "common/environment.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// The first of them that is set.
std::optional<std::string> text_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (auto value = environment_value(variable)) return value;
  }
  return std::nullopt;
}

template <typename... Names>
std::optional<unsigned> number_in(Names... variables) {
  return parse_integer<unsigned>(text_in({variables...}).value_or(""));
}

// Slurm sets a rank for the batch script too, but a step only under srun.
std::optional<std::string> slurm_step() {
  const auto job = environment_value("SLURM_JOB_ID");
  const auto step = number_in("SLURM_STEP_ID");
  constexpr unsigned kFirstPseudoStep = 0xfffffff0;  // the batch script, an interactive shell
  if (!job || !step || *step >= kFirstPseudoStep) return std::nullopt;
  return *job + "." + std::to_string(*step);
}

// Slurm lists the tasks of each node, as "128(x3),64". This takes the most.
std::optional<unsigned> slurm_local_ranks() {
  std::optional<unsigned> most;
  for (const std::string& nodes : split(text_in({"SLURM_STEP_TASKS_PER_NODE"}).value_or(""), ','))
    most = std::max(most, parse_integer<unsigned>(nodes.substr(0, nodes.find('('))));
  return most;
}

std::optional<unsigned> flux_local_ranks() {
  const auto tasks = number_in("FLUX_JOB_SIZE");
  const unsigned nodes = number_in("FLUX_JOB_NNODES").value_or(0);
  if (!tasks || nodes == 0) return std::nullopt;
  return (*tasks + nodes - 1) / nodes;
}

std::optional<unsigned> local_ranks() {
  if (const auto stated = number_in("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                    "PALS_LOCAL_SIZE", "PMI_LOCAL_SIZE")) {
    return stated;
  }
  if (const auto of_flux = flux_local_ranks()) return of_flux;
  return slurm_local_ranks();
}

// Launchers run inside batch systems, and Flux inside Slurm, so the innermost comes first.
std::string job_identity() {
  if (auto name = text_in({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_KVSNAME"}))
    return *name;
  // MPICH's own launcher passes on the variables of a job around it to some nodes only.
  if (environment_value("MPI_LOCALNRANKS")) return "";
  return text_in({"FLUX_JOB_ID", "PALS_APID"}).value_or(slurm_step().value_or(""));
}

// Only the rank and the size. A job of one task is just a way to start a program.
std::optional<MpiRank> place_in_launch() {
  if (const auto rank = number_in("OMPI_COMM_WORLD_RANK"))
    return MpiRank{*rank, number_in("OMPI_COMM_WORLD_SIZE")};
  if (const auto rank = number_in("PMI_RANK")) return MpiRank{*rank, number_in("PMI_SIZE")};
  const auto tasks = number_in("FLUX_JOB_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");
  if (const auto rank = number_in("PMIX_RANK")) return MpiRank{*rank, tasks};
  if (tasks == 1U) return std::nullopt;
  if (const auto rank = number_in("FLUX_TASK_RANK", "PALS_RANKID")) return MpiRank{*rank, tasks};
  const auto task = number_in("SLURM_PROCID");
  if (!task || !slurm_step()) return std::nullopt;
  return MpiRank{*task, number_in("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")};
}

}  // namespace

std::optional<MpiRank> mpi_rank() {
  std::optional<MpiRank> rank = place_in_launch();
  if (!rank) return std::nullopt;
  rank->local_ranks = local_ranks();
  rank->job = job_identity();
  return rank;
}

std::optional<std::string> batch_job_variable() {
  for (const char* variable : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"}) {
    if (environment_value(variable)) return variable;
  }
  return std::nullopt;
}

}  // namespace pskit
