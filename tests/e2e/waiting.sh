#!/usr/bin/env bash
# psrun -c wallclock: each thread's states, and why and where it was blocked.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# Leaves the profile's JSON in profile.json, and its text in text.
read_report() {
  need_command jq
  psprocess --format json report.xml | jq '.parts[0].profile' >profile.json
  psprocess report.xml >text
  ! grep -q 'may not look into' text || skip "this user may not see where another process waits"
}

hundredths_stolen() { awk '$1 == "cpu" { print $9 }' /proc/stat; }

wallclock() {
  local before
  before=$(hundredths_stolen)
  psrun ${engine:+--engine "$engine"} -c wallclock -o report.xml "$@" >out 2>err || fail "status $?: $(cat err)"
  stolen=$(($(hundredths_stolen) - before))
  read_report
}

# seconds_of THREAD STATE
seconds_of() { jq --arg name "$1" ".threads[] | select(.thread // \"\" | endswith(\" \" + \$name)) | $2" profile.json; }
# blocked CAUSE FUNCTION
blocked() { jq "[.waits[] | select(.cause == \"$1\" and .function == \"$2\") | .seconds] | add" profile.json; }
expect_within_3_percent() { expect_between "$1" "$(jq -n "$2 * 0.97")" "$(jq -n "$2 * 1.03")"; }

# expect_wait SECONDS LOW HIGH: on a busy machine, either end of a wait can be late. That is by no
# more than the worker has found its own life to exceed its eight steps.
expect_wait() {
  local delay
  delay=$(jq '[. - 2.4, 0] | max' out)
  expect_between "$1" "$(jq -n "$2 - $delay")" "$(jq -n "$3 + $delay")"
}

# expect_running THREAD LOW HIGH: no switch tells of the time that a hypervisor steals from it.
expect_running() { expect_between "$(seconds_of "$1" .running)" "$2" "$(jq -n "$3 + $stolen / 100")"; }

expect_each_cause() {
  local pair
  for pair in sleep:in_sleep lock:on_mutex condition:on_condition pipe:on_pipe socket:on_socket barrier:on_barrier child:on_child; do
    expect_wait "$(blocked "${pair%:*}" "${pair#*:}")" 0.27 0.33 || fail "$pair"
  done
  expect_running worker 0.27 0.33
  expect_within_3_percent "$(seconds_of worker .wall)" "$(cat out)"
}

test_each_engine_each_wait_has_its_cause_and_its_caller() {
  compile waits
  wallclock ./waits causes
  expect_each_cause
  expect_wait "$(blocked join on_join)" 0.25 0.36
  expect_wait "$(blocked poll pause_for_step)" 1.35 1.65
  expect_match text "lock in on_mutex  waits.c:$(line_of waits.c '/* locks */')"
  expect_match text 'pipe in on_pipe .*, on pipe:\[[0-9]+\]'
  expect_equal "$(grep -xE 'Threads|Module Summary' text | xargs)" 'Threads Module Summary'
  xmllint --noout --schema "$source_dir/share/xml/schemas/report.xsd" report.xml
  psprocess --format json --by cause report.xml >rows.json
  expect_wait "$(jq '.tables[0].rows[] | select(.cause == "lock") | .values[0] / 1e6' rows.json)" 0.27 0.33
  psprocess -x report.xml | psprocess --format json - | jq '.parts[0].profile.waits | map([.cause, .seconds]) | sort' >named
  expect_equal "$(jq -c . named)" "$(jq -c '.waits | map([.cause, .seconds]) | sort' profile.json)"
}

test_blocked_stacks_are_whole_with_frame_pointers_too() {
  [ "$(uname -m)" = x86_64 ] || skip "only on x86-64 is a blocked thread's frame pointer found"
  compile waits -O0
  wallclock ./waits causes
  psprocess --format folded report.xml >stacks
  local name
  for name in in_sleep on_mutex on_condition on_pipe on_socket on_barrier on_child; do
    expect_match stacks "^[^[].*;go_through_causes;$name;"
  done
  expect_match stacks '^_start;.*;main;causes;take_turn;pause_for_step;'
}

test_no_caller_of_a_blocked_frame_is_skipped_whatever_its_size() {
  [ "$(uname -m)" = x86_64 ] || skip "only on x86-64 is a blocked thread's frame pointer found"
  local flags name
  for flags in -O0 -O2 '-O2 -fno-omit-frame-pointer -fstack-clash-protection'; do
    # shellcheck disable=SC2086 # several flags
    compile blocked_frames $flags
    wallclock ./blocked_frames
    psprocess --format folded report.xml | grep sleep >stacks
    for name in no_locals locals_128 locals_9000 varying; do expect_match stacks "^_start;.*;main;middle;$name;usleep;"; done
    expect_equal "$(sed -E '/;main;middle;[a-z0-9_]+;usleep;/d' stacks)" ''
  done
}

test_each_engine_two_busy_threads_on_one_cpu_are_each_half_runnable() {
  compile waits
  wallclock ./waits one_cpu
  local name life
  while read -r name life; do
    expect_running "$name" 0.54 0.66
    # Any other load only adds to the queueing.
    expect_between "$(seconds_of "$name" '.runnable / .wall')" 0.44 1
    expect_between "$(seconds_of "$name" .blocked)" 0 0.03
    expect_between "$(seconds_of "$name" ".wall - $life")" -0.04 0.06
  done <out
  expect_equal "$(wc -l <out)" 2
}

test_each_engine_idle_threads_are_one_row_and_lose_no_time() {
  compile waits
  wallclock ./waits idle_pool
  expect_equal "$(jq -c '.threads | map([.threads, .idle, .mostly_blocked.function])' profile.json)" '[[1,false,"in_sleep"],[200,true,"on_condition"]]'
  expect_within_3_percent "$(jq '.threads[1].wall' profile.json)" "$(jq -s add out)"
  expect_match text '\(200 idle threads\) .* condition in on_condition'
}

test_a_hung_job_shows_where_each_thread_is_stuck() {
  compile waits
  compile deny_perf
  mkfifo input
  ./waits hang >ready &
  local job=$! prefix
  wait_until test -s ready
  for prefix in env ./deny_perf; do
    $prefix true || skip "seccomp is not available"
    run $prefix psrun -c wallclock --pid $job --duration 0.5 -o report.xml
    if grep -q ptrace_scope err; then skip 'this user may not attach'; fi
    expect_status 0
    read_report
    expect_between "$(blocked lock on_mutex)" 0.45 0.7
    expect_equal "$(jq -r '.waits[] | select(.cause == "pipe") | "\(.function) \(.target)"' profile.json)" "on_pipe $(pwd -P)/input"
    expect_match text 'stuck 1 +lock in on_mutex'
  done
  kill $job
}

test_each_engine_a_profile_or_count_of_a_waiting_program_says_so_first() {
  profile sleep 0.5
  expect_match <(head -n 12 text) 'mostly waited.*psrun -c wallclock'
  expect_not_in text 'psrun -t'
  psrun -q --engine "$engine" -e page-faults -o counts.xml sleep 0.5
  expect_match <(psprocess --summary counts.xml) 'mostly waited'
  expect_refusal 2 'psrun -c wallclock' psprocess --by state report.xml
  psrun -q --engine "$engine" -c wallclock -o report.xml sleep 0.5
  expect_not_in <(psprocess report.xml) 'mostly waited'
}

run_tests "$@"
