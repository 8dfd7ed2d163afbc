#!/usr/bin/env bash
# Nothing is counted twice, dropped, or given a cause that was not measured.
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

# amount_of KIND REPORT
amount_of() {
  psprocess --format json "$2" | jq "[.parts[].caveats[] | select(.kind == \"$1\") | .amount] | add // 0"
}

need_totals_of_tasks() {
  need_perf
  need_command jq
  psrun -q --engine kernel -f -c profile -o totals.xml true
  [ -n "$(attribute totals.xml total)" ] || skip "this kernel gives no totals of threads"
}

test_each_thread_gets_the_samples_that_it_lost() {
  need_totals_of_tasks
  build crew
  psrun -q -p -e page-faults -t 1 -o out.xml ./crew - loss
  local thread data
  for thread in 1 2; do
    data="//hwpcreport[.//thread = $thread]/hwpcprofiledata"
    expect_between "$(xpath out.xml "$data/@*[name()='k:lost'] + $data//totalsamples")" \
      $((2000 * thread + 2000)) $((2000 * thread + 2020))
  done
  # The renamings alone are 40,000 records, but no samples.
  expect_between "$(amount_of lost out.xml)" 10000 21000
  expect_between "$(amount_of lost-records out.xml)" 10000 40100
}

test_the_library_counts_a_lost_sample_for_its_own_event() {
  need_perf
  need_command jq
  build crew
  echo '<ps_hwpc_profile><ps_hwpc_event name="page-faults" threshold="1"/>
    <ps_hwpc_event name="major-faults" threshold="1"/></ps_hwpc_profile>' >both.xml
  PS_HWPC_CONFIG=./both.xml ./crew regions - 2>err
  psprocess --format json crew.*.xml | jq -r '.parts[].profile | "\(.event.name) \(.samples + .lost)"' >seen
  expect_between "$(sed -n 's/^page-faults //p' seen)" 20000 21000
  expect_between "$(sed -n 's/^major-faults //p' seen)" 0 50
}

test_threads_that_end_together_each_get_a_report() {
  need_totals_of_tasks
  [ "$(ulimit -l)" = unlimited ] || [ "$(ulimit -l)" -ge $((256 * $(getconf _NPROCESSORS_ONLN))) ] ||
    skip "too little memory may be locked"
  [ "$(getconf _NPROCESSORS_ONLN)" -le 32 ] || skip "the rings of so many CPUs are smaller"
  build crowd
  # shellcheck disable=SC2016 # for the inner shell
  psrun -q -p -e page-faults -o out.xml sh -c 'kill -STOP $PPID; ./crowd together 2000; kill -CONT $PPID'
  expect_equal "$(xpath out.xml 'count(//hwpcreport[.//thread > 0][.//hwpcevent >= 10])')" 2000
}

test_final_counts_that_are_lost_stay_in_the_sum() {
  need_totals_of_tasks
  build crowd
  psrun -q -e page-faults -o whole.xml ./crowd together 3000
  ulimit -l 128 2>/dev/null || true # it may be lower already
  # shellcheck disable=SC2016 # for the inner shell
  run psrun -q -p -e page-faults -o out.xml sh -c 'kill -STOP $PPID; ./crowd together 3000; kill -CONT $PPID'
  [ "$(attribute out.xml engine)" = kernel ] || skip "other profilers have locked this user's memory"
  local whole
  whole=$(count_of whole.xml page-faults)
  expect_between "$(xpath out.xml 'sum(//hwpcevent)')" $((whole - 100)) $((whole + 500))
  expect_between "$(amount_of lost-records out.xml)" 1000 1e9
}

# Under this limit, region memory holds the logs of 127 threads.
test_each_engine_regions_outlast_many_threads_and_children() {
  need_command jq
  build crowd
  local kind
  for kind in threads children; do
    (ulimit -v $((4 << 20)) && psrun -q --engine "$engine" -c profile -o out.xml ./crowd $kind 400)
    psprocess --format json out.xml >out.json
    expect_equal "$(jq -cS '.parts[0].regions | map({(.path[0]): .calls}) | add' out.json)" '{"last":1,"task":400}'
    expect_between "$(jq '.parts[0].profile.regions[] | select(.path | tostring | test("last")) | .inclusive' out.json)" 70 130
  done
}

test_system_time_is_no_gap_under_any_split() {
  need_totals_of_tasks
  compile system_time
  local split
  for split in '' -f -p; do
    psrun $split -c profile -o out.xml sh -c './system_time; ./system_time' 2>err
    expect_in err 'of system time'
    expect_between "$(amount_of other-domain out.xml)" 450e6 900e6
    expect_between "$(amount_of last-periods out.xml)" 0 30e6
    [ -z "$split" ] || expect_equal "$(amount_of unsampled out.xml)" 0
  done
}

test_last_periods_are_measured_in_a_split_run() {
  need_totals_of_tasks
  compile pages
  psrun -q -p -e page-faults -t 10000 -o out.xml ./pages 0 thread 3000 thread 4000
  expect_between "$(amount_of last-periods out.xml)" 7000 7400
  expect_equal "$(amount_of unsampled out.xml) $(amount_of other-domain out.xml)" '0 0'
}

test_an_unavailable_event_keeps_its_row() {
  # shellcheck disable=SC2016 # for awk
  local rows='/Index/ { inside = 1 } inside && $1 ~ /^[0-9]+$/ { printf "%s:%s:%s ", $1, $2, $NF ~ /^[0-9]|getrusage/ ? "N" : $NF }'
  local wanted='1:cycles:unavailable 2:page-faults:N 3:instructions:unavailable 4:task-clock:N '
  local options=(-q --engine timer -e 'cycles,page-faults,instructions,task-clock')
  psrun "${options[@]}" -F text -o out.txt true
  expect_equal "$(awk "$rows" out.txt)" "$wanted"
  psrun "${options[@]}" -o out.xml true
  expect_equal "$(psprocess out.xml | awk "$rows")" "$wanted"
}

test_a_thread_that_writes_its_report_holds_up_no_other() {
  build slow_writer
  config page-faults
  mkfifo slow.xml
  expect_between "$(./slow_writer)" 1000 1020
}

test_each_engine_the_wall_time_ends_with_the_program_though_psrun_is_stopped() {
  need_command jq
  # shellcheck disable=SC2016 # for the inner shell
  psrun -q --engine "$engine" -e task-clock -o out.xml bash -c 'echo $$ >pid; kill -STOP $PPID; sleep 0.3' &
  local psrun=$! started=$EPOCHREALTIME ended
  wait_until test -s pid
  wait_until grep -q '^State:.Z' "/proc/$(cat pid)/status"
  ended=$EPOCHREALTIME
  sleep 1
  kill -CONT $psrun
  wait $psrun
  psprocess --format json out.xml >out.json
  expect_in out.json 'psrun was stopped'
  if grep -qs se.exec_start /proc/self/sched; then
    # The scheduler's clock is not the one that timed the sleep.
    expect_between "$(jq '.parts[0].execution.wall_seconds' out.json)" 0.28 "$(awk "BEGIN { print $ended - $started + 0.5 }")"
  else
    expect_in out.json 'wall time is unknown'
  fi
}

test_pid_attaches_while_threads_end() {
  need_perf
  build crowd
  ./crowd outlived 0 &
  local program=$!
  wait_until grep -q '^State:.Z' "/proc/$program/status"
  for _ in $(seq 10); do
    run psrun -c profile -o out.xml --pid $program --duration 0.01
    [ "$status" = 0 ] || expect_in err 'starts threads faster'
  done
  wait_until psrun -q -c profile -o out.xml --pid $program --duration 0.5
  kill $program
  psprocess out.xml >text
  expect_between "$(samples_in text spin)" 5 600
}

run_tests "$@"
