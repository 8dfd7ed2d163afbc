#!/usr/bin/env bash
# Many ranks on a made-up node of 256 CPUs, whose mock holds them to the kernel's limits.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

on_large_node() {
  PMU_SHIM_CPUS=256 PMU_SHIM_LEDGER=$PWD/ledger with_pmu fake "$@"
}

have_all_started() { [ "$(count_files 'started.*')" = "$1" ]; }

# launch RANKS PSRUN-ARGUMENT...: no rank ends before all have started their programs. With $in_turn
# set, each waits until the one before it has started.
launch() {
  local rank pids=()
  need_perf
  compile_pmu_shim
  ulimit -n 1024
  mkdir results
  exec 9>gate
  flock 9
  for rank in $(seq 0 $(($1 - 1))); do
    PMI_RANK=$rank PMI_SIZE=$1 MPI_LOCALNRANKS=${announced:-$1} PMU_SHIM_AFFINITY=$((2 * rank))-$((2 * rank + 1)) \
      on_large_node psrun "${@:2}" -o results/ sh -c ": >started.$rank; exec flock -s gate true" 2>>err 9>&- &
    pids+=($!)
    [ -z "${in_turn:-}" ] || wait_until test -e "started.$rank"
  done
  wait_until have_all_started "$1"
  flock -u 9
  for rank in "${pids[@]}"; do wait "$rank"; done
}

reports_by() { grep -l "k:engine=\"$1\"" results/* | wc -l; }

test_128_ranks_all_run_at_the_lowest_limits() {
  PMU_SHIM_MEMLOCK_KB=64 launch 128 -e cache-misses -t 1000
  expect_equal "$(reports_by timer)" 128
  # shellcheck disable=SC2016 # it is the message
  expect_in err 'raise `ulimit -l` to 2048'
  psprocess results >text
  expect_in text 'the sum of 128 reports, from 1 run'
  expect_in text 'cache-misses: replaced by task-clock'
}

test_128_ranks_with_stacks_lock_under_1_gb() {
  PMU_SHIM_MEMLOCK_KB=1000000 launch 128 -g -e cache-misses -t 1000
  expect_equal "$(reports_by kernel)" 128
  expect_between "$(head -n 1 ledger)" 100000 976562
}

# Each asks for 10 MB of the 129 MB that they share, as if it were alone. Twelve get that, the next
# makes do with smaller rings, and the rest have none.
test_ranks_that_find_the_memory_taken_still_run() {
  in_turn=yes announced=1 PMU_SHIM_MEMLOCK_KB=64 launch 20 -c profile
  expect_equal "$(reports_by kernel) $(reports_by timer)" '13 7'
}

# How many are refused at the same moment, and so take smaller rings, is chance.
test_ranks_that_race_for_the_memory_all_run() {
  announced=1 PMU_SHIM_MEMLOCK_KB=64 launch 20 -c profile
  expect_equal $(($(reports_by kernel) + $(reports_by timer))) 20
}

test_a_split_count_that_has_no_room_is_made_whole() {
  need_perf
  compile pages
  export PMI_RANK=0 PMI_SIZE=128 PMU_SHIM_MEMLOCK_KB=64
  on_large_node psrun -f -e cache-misses -o out.xml ./pages 1000 child 2000 2>err
  expect_in err '-f is left out'
  expect_between "$(count_of out.0.xml cache-misses)" 3000 3400
  expect_refusal 125 'ulimit -l' on_large_node psrun --fallback=none -f -e cache-misses touch ran
}

test_a_program_that_widens_its_affinity_is_measured_whole() {
  need_perf
  [ "$(nproc)" -ge 2 ] || skip "it takes two CPUs"
  compile spin
  local cpus
  cpus=$(taskset -pc $$ | sed 's/.*: //')
  taskset -c "${cpus%%[-,]*}" psrun -g -c profile -o real.xml taskset -c "${cpus##*[-,]}" ./spin 200
  PMU_SHIM_CPUSET=0-127 PMU_SHIM_AFFINITY=7 PMU_SHIM_MEMLOCK_KB=64 \
    on_large_node psrun -c profile -o large.xml taskset -c 127 ./spin 200
  for report in real.xml large.xml; do
    expect_equal "$(attribute $report engine)" kernel
    expect_between "$(xpath $report //totalsamples)" 180 $((215 + $(milliseconds_beyond 200 $report)))
  done
  PMU_SHIM_CPUSET=0-127 PMU_SHIM_AFFINITY=7 on_large_node psrun --explain -c profile >out
  expect_match out '^buffers: on 128 CPUs, .* 256 descriptors$'
}

test_the_program_keeps_the_affinity_that_it_was_given() {
  local cpu
  cpu=$(last_cpu)
  taskset -c "$cpu" psrun -c profile -o out.xml grep Cpus_allowed_list /proc/self/status >out
  expect_equal "$(cut -f 2 out)" "$cpu"
}

run_tests "$@"
