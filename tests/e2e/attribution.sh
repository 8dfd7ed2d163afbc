#!/usr/bin/env bash
# Samples land on the right code in awkward programs.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

expect_equal_halves() {
  planned=600 expect_spun first 300
  planned=600 expect_spun second 300
}

profile_shape() {
  compile shapes
  profile "${@:2}" ./shapes "$1"
}

test_a_static_program() {
  need_perf
  compile shapes -static
  profile ./shapes parallel
  expect_equal_halves
}

test_each_engine_200_threads_of_20_periods() {
  profile_shape many
  expect_between "$(share_of text second)" 90 100
  # The timer misses the part of a thread since the last tick that found it running, and owns up to it.
  expect_between "$(samples_in text second)" "$([ "$engine" = kernel ] && echo 3500 || echo 2000)" 4150
  expect_between $(($(samples_in text second) + $(milliseconds_unsampled report.xml))) 3850 4600
}

test_each_engine_equal_serial_and_parallel_phases() {
  profile_shape parallel
  expect_equal_halves
}

test_each_engine_openmp() {
  compile openmp -fopenmp
  OMP_WAIT_POLICY=passive profile ./openmp
  expect_equal_halves
}

test_each_engine_fork_without_exec() {
  profile_shape fork
  expect_equal_halves
}

test_each_engine_a_grandchild_that_outlives_its_parent() {
  profile_shape orphan
  expect_equal_halves
  expect_between "$(xpath report.xml '//usertime + //systemtime')" 0.59 0.7
}

test_each_engine_a_program_that_closes_moves_and_blocks_everything() {
  profile_shape daemon
  expect_equal_halves
}

test_each_engine_a_wrapper_script() {
  compile shapes
  printf './shapes parallel | cat\n' >wrapper
  chmod +x wrapper
  profile ./wrapper
  expect_equal_halves
}

test_each_engine_two_libraries_at_one_address() {
  compile loader -ldl
  for name in first second; do compile plugin -shared -fPIC -DNAME=$name -o $name.so; done
  profile ./loader ./first.so first 300 ./second.so second 300
  expect_equal "$(grep '^at ' err | uniq | wc -l)" 1
  expect_equal_halves
}

test_each_engine_odd_bytes_in_paths_and_thread_names() {
  local folder=$'a b&\xe9\x1b'
  mkdir "$folder"
  compile shapes -o "$folder/"$'p\xff q'
  profile -p "$folder/"$'p\xff q' named
  xmllint --noout report.xml
  expect_equal_halves
  expect_in text 'a b&\xe9\x1b/p\xff q'
  expect_not_in text $'\x1b'
  expect_equal "$(xpath report.xml "//thread[.=1]/@*[name()='k:thread-name']")" 'a b<\xff\x1b'
}

test_each_engine_threads_shorter_than_the_period_are_owned_up_to() {
  profile_shape brief -t 10M
  expect_match text '(4|5|6)[0-9]% of task-clock .* is in no sample'
  expect_in text 'such as -t 1000000'
}

test_each_engine_one_report_for_each_process() {
  compile pages
  psrun --engine "$engine" -f -e page-faults -o out.xml ./pages 1000 thread 2000 child 5000
  expect_equal "$(xpath out.xml 'count(//hwpcreport)')" 2
  expect_equal "$(xpath out.xml 'count(//hwpcevent[. >= 3000 and . < 3200])')" 1
  expect_equal "$(xpath out.xml 'count(//hwpcevent[. >= 5000 and . < 5200])')" 1
}

test_each_engine_one_report_for_each_thread() {
  compile pages
  psrun --engine "$engine" -p -e page-faults ./pages 1000 thread 2000 thread 4000
  expect_between "$(count_of pages.0.*.xml page-faults)" 1000 1200
  expect_between "$(count_of pages.1.*.xml page-faults)" 2000 2020
  expect_between "$(count_of pages.2.*.xml page-faults)" 4000 4020
}

test_each_engine_a_shells_commands_are_reported_as_they_end() {
  compile spin
  mkfifo keys
  psrun --engine "$engine" -f -c profile sh <keys &
  exec 3>keys
  echo './spin 200' >&3
  wait_until grep -rq --include 'spin.*.xml' 'complete="yes"'
  exec 3>&-
  wait $!
  psprocess spin.*.xml >text
  expect_spun spin 200 spin.*.xml
}

test_each_engine_no_inherit_leaves_out_children_but_not_threads() {
  profile_shape fork --no-inherit
  expect_equal "$(samples_in text second)" 0
  expect_between "$(xpath report.xml '//usertime + //systemtime')" 0.27 0.35
  profile_shape parallel --no-inherit
  expect_equal_halves
}

test_pid_attaches_and_leaves_the_process_running() {
  need_perf
  compile spin
  ./spin 0 forever >pid &
  wait_until test -s pid
  profile --pid $! --duration 0.5
  kill -0 $!
  kill $!
  expect_between "$(share_of text spin)" 90 100
  expect_between "$(samples_in text spin)" 20 560
  expect_refusal 125 'there is no process' psrun --pid 2147483647
}

test_wall_clock_sees_waiting_as_well_as_work() {
  compile sleeper
  psrun -c wallclock -t 2000 -o report.xml ./sleeper >out
  expect_equal "$(cat out)" 0
  # Apart from the time in the queue for a CPU, which other load decides.
  psprocess --by function,state --format csv report.xml >rows
  expect_between "$(awk -F, '$1 == "spin" && $2 == "running" { print $4 }' rows)" 220000 340000
  expect_between "$(awk -F, '$2 == "blocked" && $3 ~ /\/libc|\[unknown\]/ { sum += $4 } END { print sum }' rows)" 180000 460000
}

test_system_time_that_was_not_sampled_is_stated() {
  need_perf
  compile system_time
  profile ./system_time
  expect_match text '[23][0-9][0-9] ms of system time .* was not sampled'
}

test_kernel_samples_get_names_or_a_reason() {
  need_kernel_domain
  compile system_time
  profile -d all ./system_time
  expect_between "$(cell text Module 2 '\[kernel\]')" 80 100
  if works_here "kernel names"; then
    expect_between "$(share_of text '\?\?  in \[kernel\]')" 0 5
  else
    expect_in text kptr_restrict
  fi
}

run_tests "$@"
