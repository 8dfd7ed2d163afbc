#!/usr/bin/env bash
# The program behaves as it does alone, and the report survives however it ends.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

measure() { psrun -q --engine "$engine" -c profile -o report.xml "$@"; }

expect_whole_report() {
  expect_equal "$(attribute report.xml complete)" yes
  psprocess report.xml >text
  expect_spun spin "$1"
}

# Leaves psrun's pid in $measurer, and the program's in the file pid.
start_waiting_program() {
  compile spin
  psrun -q --engine "$engine" -c profile -o report.xml "$@" ./spin 200 wait >pid &
  measurer=$!
  wait_until test -s pid
}

has_most_samples() { [ "$(xpath report.xml //totalsamples)" -ge 150 ]; }

test_each_engine_streams_and_status_pass_through() {
  run measure sh -c 'cat; echo problem >&2; exit 42' <<<input
  expect_status 42
  expect_equal "$(cat out) $(cat err)" 'input problem'
}

test_each_engine_descriptors_limits_and_signals_are_inherited() {
  compile introspect
  ulimit -S -n 200
  local odd=(env --block-signal='USR1,URG' --ignore-signal='CHLD,PIPE,HUP')
  "${odd[@]}" ./introspect 'a b' '' >alone 7</dev/null <&-
  "${odd[@]}" psrun --engine "$engine" -c profile ./introspect 'a b' '' >measured 7</dev/null <&-
  diff alone measured
  ./introspect >alone
  psrun --engine "$engine" ./introspect >measured
  diff alone measured
}

test_the_environment_gains_only_the_session() {
  need_perf
  env -i A='b c' "$build_dir/bin/psrun" -q -c profile /usr/bin/env >out
  expect_equal "$(sed 's/SESSION=.*/SESSION/' out | paste -s)" $'A=b c\tPS_HWPC_SESSION'
}

test_the_timer_keeps_other_preloads() {
  compile plugin -shared -fPIC
  LD_PRELOAD=$PWD/plugin psrun -q --engine timer -c profile cat /proc/self/maps >out
  expect_in out "$PWD/plugin"
}

test_each_engine_no_wait_is_cut_short() {
  compile sleeper
  expect_equal "$(measure ./sleeper)" 0
}

test_each_engine_ctrl_z_and_ctrl_c_act_as_they_do_alone() {
  compile spin
  compile terminal -lutil
  ./terminal psrun -q --engine "$engine" -c profile -o report.xml ./spin 200 wait >out
  expect_equal "$(paste -s out)" $'stopped by 20\tkilled by 2'
  expect_whole_report 200
}

test_each_engine_a_program_that_survives_ctrl_c_gets_it_once() {
  compile terminal -lutil
  ./terminal psrun -q --engine "$engine" -c profile bash -c \
    'trap "echo >>interrupts" INT; echo ready; until [ -f interrupts ]; do :; done; sleep 0.2; exit 3' >out
  expect_equal "$(tail -n 1 out) after $(wc -l <interrupts)" 'exited with 3 after 1'
}

test_each_engine_the_report_is_whole_after_any_end() {
  compile spin
  ulimit -c 0
  for ending in kill:137 segv:139 _exit:7; do
    run measure ./spin 200 "${ending%:*}"
    expect_status "${ending#*:}"
    expect_whole_report 200
  done
  measure ./spin 200 exec ./spin 300
  expect_whole_report 500
}

test_each_engine_sigterm_is_passed_on() {
  start_waiting_program
  kill -TERM $measurer
  run wait $measurer
  expect_status 143
  expect_equal "$(attribute report.xml signal)" 15
  expect_whole_report 200
}

test_each_engine_a_checkpoint_outlives_psrun() {
  start_waiting_program
  wait_until has_most_samples
  kill -KILL $measurer
  run wait $measurer
  kill -0 "$(cat pid)"
  kill "$(cat pid)"
  psprocess report.xml >text
  expect_in text 'INCOMPLETE: this is a checkpoint'
  expect_between "$(samples_in text spin)" 150 250
}

test_each_engine_a_signal_asks_for_the_report_so_far() {
  start_waiting_program -S USR1,USR2
  wait_until test -f report.xml
  rm report.xml
  kill -USR2 $measurer
  sleep 1
  has_most_samples
  kill "$(cat pid)"
  run wait $measurer
  expect_status 143
}

test_the_report_replaces_its_checkpoint() {
  psrun -c profile sh -c 'sleep 0.5; exec sleep 0.1'
  psrun -f -c profile -o each sh -c 'sleep 0.5; exec sleep 0.1'
  expect_equal "$(count_files 'sh.*') $(count_files 'each.*') $(count_files '.pskit*')" '1 2 0'
  expect_equal "$(grep -l 'complete="no"' ./*.xml || true)" ''
}

test_each_engine_a_full_disk_sends_the_report_to_the_temporary_directory() {
  compile spin
  ln -s /dev/full report.xml
  run measure ./spin 200
  expect_status 125
  expect_in err 'No space left on device'
  expect_in err "$TMPDIR/report.xml"
  cd "$TMPDIR"
  expect_whole_report 200
}

test_each_engine_children_that_outlive_the_program_mark_the_report() {
  compile spin
  measure sh -c './spin 0 wait >pid & until [ -s pid ]; do :; done'
  kill "$(cat pid)"
  expect_equal "$(attribute report.xml complete)" no
}

test_a_closed_standard_error_harms_nothing() {
  psrun -o out.xml true 2>&-
  xmllint --noout out.xml
}

run_tests "$@"
