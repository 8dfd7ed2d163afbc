#!/usr/bin/env bash
# Named regions, under psrun and alone.
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

count_faults() { psrun -q ${engine:+--engine "$engine"} -e page-faults -o out.xml "$@"; }

expect_three_threads() {
  expect_nest out.xml 1 0
  expect_nest out.xml 2 1
  expect_nest out.xml 3 2
}

# samples_in_region FILE PATH
samples_in_region() {
  xmllint --xpath "sum(//*[name()='k:stack'][@region='$2']/@n)" "$1"
}

test_each_engine_each_thread_has_its_own_counts() {
  build regions
  count_faults ./regions threads
  expect_three_threads
  expect_between "$(region out.xml outer '*/@exclusive')" 500 510
  expect_equal "$(region out.xml outer @ns)" "$(($(region out.xml outer @exclusive-ns) + \
  $(region out.xml small @ns) + $(region out.xml large @ns)))"
  psprocess out.xml >text
  expect_match text '^ *[0-9, .%]* +large'
}

test_each_engine_alone_it_writes_its_own_report() {
  build regions
  config page-faults
  PS_HWPC_FILE=out.xml alone ./regions threads >out 2>err
  expect_three_threads
  expect_near "$(count_of out.xml page-faults)" 25500
  expect_equal "$(attribute out.xml engine)$(cat out)" "$engine"
  expect_in err 'next: psprocess'
  alone ./regions nest
  expect_nest regions.*."$(uname -n)".xml 1 0
}

test_with_no_config_it_does_nothing() {
  build regions
  mkdir empty
  (cd empty && ../regions threads && PS_HWPC=off PS_HWPC_CONFIG=default ../regions nest) >out 2>&1
  expect_equal "$(cat out)$(ls -A empty)" ''
}

test_a_session_that_has_ended_is_ignored() {
  build regions
  config page-faults
  head -c 8192 /dev/urandom >other
  cp other before
  PS_HWPC_SESSION='/proc/self/fd/7 1' PS_HWPC_FILE=out.xml ./regions nest 7<>other
  cmp other before
  expect_nest out.xml 1 0
}

test_each_engine_reports_by_thread_hold_their_own_regions() {
  build regions
  psrun -q --engine "$engine" -p -e page-faults -o each ./regions threads
  for thread in 0 1 2; do
    expect_nest each.$thread.*.xml $((thread + 1)) $thread
    expect_equal "$(grep -c '<k:regions' each.$thread.*.xml)" 1
  done
}

expect_parent_and_child() {
  local parent child
  parent=$(grep -l 'name="parent"' each.*.xml)
  child=$(grep -l 'name="child"' each.*.xml)
  expect_near "$(faults_in "$parent" parent)" 2000
  expect_near "$(faults_in "$child" child)" 3000
  expect_equal "$(region "$child" child @depth) $(region "$child" both @calls)" '1 0'
  expect_not_in "$child" 'name="before"'
}

test_each_engine_a_forked_child_counts_for_itself() {
  build regions
  psrun -q --engine "$engine" -f -e page-faults -o each ./regions fork
  expect_parent_and_child
  rm each.*
  config page-faults
  PS_HWPC_FILE=each alone ./regions fork
  expect_parent_and_child
}

test_no_inherit_leaves_out_the_regions_of_children() {
  need_perf
  build regions
  count_faults --no-inherit ./regions fork
  expect_in out.xml 'name="parent"'
  expect_not_in out.xml 'name="child"'
}

test_regions_outlast_any_end() {
  build regions
  for ending in kill _exit exec; do
    run count_faults ./regions end $ending
    expect_near "$(faults_in out.xml 'done')" 1000
    expect_equal "$(region out.xml open @calls):$(faults_in out.xml open)" 1:
    expect_in out.xml "The region 'open' had not ended, so"
  done
  expect_nest out.xml 1 0
  count_faults ./regions end return
  expect_near "$(faults_in out.xml open)" 2000
  expect_in out.xml 'is measured up to then'
}

test_a_checkpoint_holds_the_regions_so_far() {
  build regions
  {
    wait_until grep -q 'name="done"' out.xml
    cp out.xml checkpoint.xml
  } | count_faults ./regions end wait
  expect_equal "$(attribute checkpoint.xml complete)" no
  expect_near "$(faults_in checkpoint.xml 'done')" 1000
}

expect_timed_samples() {
  local more
  more=$(milliseconds_beyond 500 out.xml)
  expect_between "$(samples_in_region out.xml short)" 80 $((120 + more))
  expect_between "$(samples_in_region out.xml short/long)" 260 $((330 + more))
  expect_between "$(region out.xml long "*[@event='task-clock']")" 290e6 $((400 + more))e6
}

test_each_engine_samples_are_booked_by_region() {
  build regions
  psrun -q --engine "$engine" -c profile -o out.xml ./regions timed
  expect_timed_samples
  psprocess --by region out.xml >text
  expect_in text short/long
  PS_HWPC_CONFIG=profile PS_HWPC_FILE=out.xml alone ./regions timed
  expect_timed_samples
}

test_each_engine_regions_meet_their_samples_in_another_pid_namespace() {
  unshare -Urpf true 2>/dev/null || skip "user namespaces are refused here"
  build regions
  unshare -Ur psrun -q --engine "$engine" -c profile -o out.xml unshare -pf ./regions timed
  expect_between "$(samples_in_region out.xml short/long)" 200 400
  # Here /proc/1 is not the program, though its pid is 1.
  PS_HWPC_CONFIG=profile PS_HWPC_FILE=out.xml alone unshare -Urpf ./regions timed
  expect_between "$(samples_in_region out.xml short/long)" 200 400
  expect_equal "$(attribute out.xml executable)" "$(realpath regions)"
}

test_sampled_faults_fall_in_their_regions() {
  need_perf
  build regions
  psrun -q -e page-faults -t 10 -o out.xml ./regions nest
  expect_between "$(samples_in_region out.xml outer/small)" 98 102
  expect_between "$(samples_in_region out.xml outer/large)" 297 303
}

test_simulated_regions_are_exact_for_each_thread() {
  need_command valgrind
  build instructions -gdwarf-4
  for simulator in '' callgrind; do
    export PS_HWPC_SIMULATOR=$simulator
    psrun -q --engine simulated -e PAPI_BR_CN -o out.xml ./instructions
    expect_between "$(region out.xml one '*')" 1000000 1002000
    expect_between "$(region out.xml three '*' 1)" 3000000 3002000
    expect_not_in out.xml ' ns='
    psrun -q --engine simulated -e PAPI_BR_CN -t 1 -o out.xml ./instructions
    expect_equal "$(xpath out.xml "sum(//*[@region='three']/@n) = $(region out.xml three '*' 1)")" true
  done
  psrun -q --engine simulated -e PAPI_BR_CN -o out.xml env ./instructions
  expect_equal "$(region out.xml one @calls):$(region out.xml one '*')" 1:
  expect_in out.xml 'Regions have only their calls'
  need_own_simulator
  PS_HWPC_SIMULATOR=pskit psrun -q --engine simulated -e PAPI_BR_CN -o out.xml env ./instructions
  expect_between "$(region out.xml one '*')" 1000000 1002000
}

test_misuse_returns_codes_and_is_noted() {
  build regions
  count_faults ./regions misuse
  expect_equal "$(region out.xml '<a/0>' @calls) $(region out.xml '<a/1>' @calls)" '3 3'
  expect_in out.xml 'refused 5 calls'
  psprocess out.xml >text
}

test_closed_descriptors_leave_counts_absent() {
  need_perf
  build regions
  count_faults ./regions close
  expect_equal "$(region out.xml after @calls):$(faults_in out.xml after)" 2:
  expect_in out.xml 'Some regions lack page-faults: a thread could not use its counters'
}

test_each_engine_threads_may_fork_be_cancelled_and_outlive_main() {
  build regions
  count_faults ./regions unruly
  expect_near "$(faults_in out.xml last)" 1000
  PS_HWPC_CONFIG=profile PS_HWPC_FILE=out.xml alone ./regions unruly
  expect_equal "$(region out.xml last @calls)" 1
}

test_each_engine_a_region_around_openmp_shows_the_whole_process_beside_its_thread() {
  need_command jq
  build lone_region -fopenmp
  profile ./lone_region
  expect_in text 'A region covers only the threads that opened it'
  psprocess --format json report.xml | jq '.parts[0].profile.regions[] | select(.path == "loop")' >loop.json
  local in_loop='map(select(.function == "in_loop").samples) | add'
  expect_between "$(jq ".functions | $in_loop" loop.json)" 270 330
  expect_between "$(jq ".process_functions | $in_loop" loop.json)" 540 660
  expect_not_in loop.json after_loop
  expect_in <(psprocess --by region report.xml) 'Function Summary of the whole process during loop'
  count_faults ./lone_region
  expect_in out.xml "not OpenMP's others"
}

test_later_entries_neither_allocate_nor_lock() {
  build steady -ldl
  expect_equal "$(psrun -q ./steady) $(psrun -q -c profile -o out.xml ./steady)" '0 0'
  expect_equal "$(region out.xml bc @calls)" 20001
}

test_limits_on_memory_and_file_size_harm_nothing() {
  build regions
  (ulimit -v 1000000 -f 100 && count_faults ./regions nest)
  expect_nest out.xml 1 0
  (ulimit -f 100 && run psrun -q -c profile -o out.xml ./regions code)
  expect_in out 'out of memory'
  expect_in out.xml 'memory for regions and call counts ran out'
}

run_tests "$@"
