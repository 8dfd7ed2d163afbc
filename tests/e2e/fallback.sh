#!/usr/bin/env bash
# On a machine with no counters, nothing is substituted silently, and nothing unmeasured reads 0.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

test_default_counts_what_it_can() {
  run with_pmu none psrun -o out.xml true
  expect_status 0
  expect_match err 'PAPI_TOT_CYC.*unavailable: '
  expect_equal "$(xpath out.xml "count(//hwpcevent[@type='preset'])")" 0
  expect_between "$(count_of out.xml page-faults)" 10 1000
  psprocess out.xml >text
  expect_match text 'PAPI_TOT_CYC .* unavailable$'
  expect_not_in text 'per cycle'
}

test_none_refuses_and_names_the_fix() {
  need_perf
  expect_refusal 125 'no hardware counters' with_pmu none psrun --fallback=none -c l2miss touch ran
  expect_in err 'fix: --fallback=simulate'
  PS_HWPC_FALLBACK=none expect_refusal 125 'exactly as asked' with_pmu none psrun touch ran
}

test_cycles_become_cpu_time_and_every_view_says_so() {
  compile spin
  with_pmu none psrun -c papi_profile_cycles -o out.xml ./spin 200 2>err
  psprocess out.xml >text
  psprocess -x out.xml | psprocess - >again
  for file in err text again; do expect_in $file 'PAPI_TOT_CYC: replaced by task-clock'; done
  expect_equal "$(xpath out.xml //profileevent/@name)" task-clock
}

test_what_cannot_be_simulated_is_refused() {
  expect_refusal 125 'cannot measure ipc.xml here' with_pmu none psrun -c ipc touch ran
}

test_simulate_leaves_the_rest_unavailable() {
  need_command valgrind
  with_pmu none psrun --fallback=simulate -o out.xml true
  expect_equal "$(attribute out.xml engine)" simulated
  expect_equal "$(xpath out.xml "count(//hwpcevent[@name='task-clock' or @name='PAPI_TOT_CYC'])")" 0
  expect_equal "$(xpath out.xml 'count(//wallclock | //cputime)')" 0
  psprocess out.xml >text
  expect_in text SIMULATED
  expect_match text 'PAPI_TOT_INS .*\(simulated\)$'
  expect_not_in text MIPS
}

test_auto_does_not_simulate_where_that_would_hurt() {
  need_command valgrind
  local refuse=(with_pmu none psrun -c l2miss)
  SLURM_JOB_ID=1 expect_refusal 125 'in a batch job' "${refuse[@]}" touch ran
  OMPI_COMM_WORLD_RANK=0 expect_refusal 125 'under an MPI launcher' "${refuse[@]}" touch ran
  export PS_HWPC_SIMULATOR=callgrind
  expect_refusal 125 'with -f' "${refuse[@]}" -f touch ran
  expect_refusal 125 'with -p' "${refuse[@]}" -p touch ran
  expect_refusal 125 'with -S' "${refuse[@]}" -S USR1 touch ran
  expect_in err '--fallback=simulate'
  expect_refusal 125 'cannot measure' "${refuse[@]}" --fallback=simulate --pid $$
}

test_a_missing_valgrind_is_named() {
  compile_pmu_shim
  export PS_HWPC_SIMULATOR=callgrind
  expect_refusal 125 'apt install valgrind' with_pmu none env PATH="$PWD" "$build_dir/bin/psrun" -c l2miss /bin/touch ran
}

test_list_says_how_each_preset_fares() {
  need_perf
  need_command valgrind
  with_pmu none psrun --list >out
  for preset in default profile l2miss ipc cache branch flops tlb pagefaults itimer papi_profile_cycles; do
    expect_match out "^$preset +(count|profile) +[A-Z]"
  done
  verdict() { grep -A1 "^$1 " out | tail -n 1 | awk '{ print $1 }'; }
  expect_equal "$(verdict profile) $(verdict l2miss) $(verdict ipc) $(verdict default)" 'yes, simulated, no: partly:'
}

test_explain_runs_nothing() {
  need_perf
  psrun --explain -c profile touch ran >out
  expect_in out 'engine: kernel'
  expect_in out 'every 1,000,000 ns'
  expect_equal "$(ls)" out
}

run_tests "$@"
