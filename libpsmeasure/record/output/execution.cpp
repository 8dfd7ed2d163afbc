#include "libpsmeasure/record/output/execution.hpp"

#include <unistd.h>

#include "common/clock.hpp"
#include "common/error.hpp"
#include "common/escape.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/launcher.hpp"
#include "libpsreport/model/provenance.hpp"

namespace pskit {

Execution describe_execution(const std::string& program, std::vector<std::string> arguments,
                             const Machine& machine) {
  const Provenance here = current_provenance("");
  Execution run;
  run.hostname = here.hostname;
  run.domainname = here.domainname;
  run.username = here.username;
  run.pid = ::getpid();
  run.command = base_name(program);
  run.command_line = shell_command(std::move(arguments));
  run.executable = real_path(program);
  if (const auto file = ElfFile::open(program)) run.build_id = file->build_id();
  if (const auto rank = mpi_rank()) {
    run.rank = rank->rank;
    run.ranks = rank->ranks;
    run.job = rank->job;
    run.instance = new_run_id(run.hostname);
    run.run = rank->job.empty() ? fmt::format("{}-{}", run.hostname, ::getppid()) : rank->job;
  }
  run.machine = machine;
  return run;
}

void set_start(Execution& run, std::chrono::system_clock::time_point start) {
  run.started = std::chrono::nanoseconds(start.time_since_epoch()).count();
  run.date = report_date(std::chrono::system_clock::to_time_t(start));
}

std::string new_run_id(const std::string& hostname) {
  return fmt::format("{}-{}-{:x}", hostname, ::getpid(), monotonic_time());
}

}  // namespace pskit
