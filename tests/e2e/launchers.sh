#!/usr/bin/env bash
# A launch is one run, whoever launches it.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# launch FOLDER PAGES RANK-VARIABLE [NAME=VALUE]...: two ranks at once, each with a parent of its own.
launch() {
  local rank
  mkdir -p "$1"
  for rank in 0 1; do
    # shellcheck disable=SC2016 # for the inner shell
    env "$3=$rank" "${@:4}" sh -c 'psrun -q -e page-faults -o "$1/" ./pages "$2"; :' sh "$1" "$2" &
  done
  wait
}

runs_in() { psprocess --format json "$1" | jq '.parts[0].execution.runs'; }

test_each_launchers_launches_in_turn_are_a_run_each() {
  need_command jq
  compile pages
  local name variables
  while read -r name variables; do
    # shellcheck disable=SC2086 # a list of words
    launch "$name" 10 $variables
    expect_equal "$name $(runs_in "$name")" "$name 1"
    psprocess "$name" >text
    expect_not_in text missing
    expect_not_in text appear
    # shellcheck disable=SC2086 # a list of words
    launch "$name" 10 $variables
    expect_equal "$name $(runs_in "$name")" "$name 2"
  done <<'END'
open-mpi OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=a
mpich PMI_RANK PMI_SIZE=2 MPI_LOCALNRANKS=1
slurm SLURM_PROCID SLURM_STEP_NUM_TASKS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=0
flux FLUX_TASK_RANK FLUX_JOB_SIZE=2 FLUX_JOB_ID=f2 SLURM_PROCID=0 SLURM_JOB_ID=7 SLURM_STEP_ID=0
pals PALS_RANKID PALS_APID=b1 PALS_LOCAL_SIZE=1
END
  psprocess slurm >text
  expect_in text 'Ranks of job 7.0 appear more than once'
  expect_equal "$(attribute "$(find flux -name '*.xml' | head -1)" job)" f2
}

test_budgets_and_comparisons_see_whole_launches() {
  compile pages
  local mpich=(PMI_RANK PMI_SIZE=2 MPI_LOCALNRANKS=1)
  for _ in 1 2 3; do
    launch old 1000 "${mpich[@]}"
    launch new 2000 "${mpich[@]}"
  done
  psprocess --baseline old new >text
  expect_match text '2,[0-9]{3} +4,[0-9]{3} .*higher.* page-faults'
  echo '<ps_hwpc_budget><limit event="page-faults" max="3000"/></ps_hwpc_budget>' >budget.xml
  psprocess --budget budget.xml old >text
  run psprocess --budget budget.xml new
  expect_status 1
  psprocess --combine new >all.xml
  run psprocess --budget budget.xml - <all.xml
  expect_status 2
  expect_in err 'save it to a file'
}

test_a_released_report_of_a_rank_that_appears_twice_says_so() {
  local report=$tests_dir/fixtures/format-1/ranks.report.xml
  sed -E 's|<pid>[0-9]|<pid>99|' "$report" >again.xml
  psprocess "$report" again.xml >text
  expect_in text 'these ranks appear more than once in one run'
}

test_two_nodes_under_mpich() {
  need_command mpiexec.mpich
  need_command mpicc.mpich
  need_command jq
  CC=mpicc.mpich compile ranks
  mkdir results
  # Each name gets a proxy of its own, as each node does.
  local launch=(mpiexec.mpich -launcher fork -iface lo -hosts "localhost:2,127.0.0.1:2" -n 4)
  UCX_TLS=self,posix "${launch[@]}" psrun -c profile -o results/ ./ranks 2>err
  expect_equal "$(for file in results/*; do attribute "$file" run; done | sort -u | wc -l)" 2
  expect_equal "$(grep -c 'next: psprocess' err)" 1
  expect_equal "$(runs_in results)" 1
  UCX_TLS=self,posix "${launch[@]}" psrun -c profile -o results/ ./ranks 2>err
  psprocess results >text
  expect_in text 'the sum of 8 reports, from 2 runs'
  expect_not_in text missing
  expect_between "$(samples_in text uneven)" 1800 2080
}

run_tests "$@"
