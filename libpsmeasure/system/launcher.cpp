#include "libpsmeasure/system/launcher.hpp"

#include <array>

#include "common/environment.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

std::optional<unsigned> number_in(const char* variable) {
  return parse_integer<unsigned>(environment_value(variable).value_or(""));
}

// Slurm sets a rank for the batch script too, but a step only under srun.
std::optional<std::string> slurm_step() {
  const auto job = environment_value("SLURM_JOB_ID");
  const auto step = number_in("SLURM_STEP_ID");
  constexpr unsigned kFirstPseudoStep = 0xfffffff0;  // the batch script, an interactive shell
  if (!job || !step || *step >= kFirstPseudoStep) return std::nullopt;
  return *job + "." + std::to_string(*step);
}

std::string job_identity() {
  for (const char* variable : {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_KVSNAME"}) {
    if (const auto value = environment_value(variable)) return *value;
  }
  return slurm_step().value_or("");
}

}  // namespace

std::optional<MpiRank> mpi_rank() {
  struct Variables {
    const char* rank;
    const char* size;
  };
  constexpr std::array kLaunchers = {Variables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                     Variables{"PMI_RANK", "PMI_SIZE"},
                                     Variables{"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}};
  for (const Variables& launcher : kLaunchers) {
    if (const auto rank = number_in(launcher.rank)) {
      return MpiRank{*rank, number_in(launcher.size), job_identity()};
    }
  }
  const auto task = number_in("SLURM_PROCID");
  const auto tasks = number_in("SLURM_STEP_NUM_TASKS");
  if (!task || !slurm_step() || tasks == 1U) return std::nullopt;
  return MpiRank{*task, tasks ? tasks : number_in("SLURM_NTASKS"), job_identity()};
}

std::optional<std::string> batch_job_variable() {
  for (const char* variable : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"}) {
    if (environment_value(variable)) return variable;
  }
  return std::nullopt;
}

}  // namespace pskit
