#!/usr/bin/env bash
# Machines and programs that resist being measured.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

denied() {
  [ -f deny_perf ] || compile deny_perf
  ./deny_perf true || skip "this kernel has no seccomp filters"
  ./deny_perf "$@"
}

# Another user may not be able to reach the build, so the tools run from a moved copy.
unprivileged() {
  if [ "$(id -u)" != 0 ]; then
    "$@"
    return
  fi
  need_command setpriv
  if [ ! -d 'moved prefix' ]; then
    mkdir 'moved prefix'
    cp -rL "$build_dir"/{bin,lib,share} 'moved prefix'
    chmod -R a+rwX .
  fi
  PATH="$PWD/moved prefix/bin:$PATH" setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

need_paranoid_2() {
  [ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip "perf_event_paranoid is not 2"
  need_perf
}

test_the_timer_takes_over_under_seccomp() {
  compile spin
  denied psrun -c profile -o out.xml ./spin 200 2>err
  expect_match err 'The timer engine is used, since (a seccomp filter|kernel.perf_event_paranoid)'
  psprocess out.xml >text
  expect_between "$(samples_in text spin)" 170 215
}

test_counts_come_from_getrusage_under_seccomp() {
  compile pages
  denied psrun -o out.xml ./pages 5000
  expect_between "$(count_of out.xml page-faults)" 5000 5200
  expect_refusal 125 'perf_event_open' denied psrun -c pagefaults touch ran
}

test_psinv_gives_the_reason_and_the_fix() {
  denied psinv >out
  expect_match out '^kernel +no '
  expect_match out '^timer +yes '
  expect_match out 'fix: .*(PERFMON|sysctl)'
  denied psinv -x -p >out.xml
  expect_equal "$(xpath out.xml "//*[@name='task-clock']/@engine")" timer
  expect_equal "$(xpath out.xml "count(//*[starts-with(@name, 'PAPI_')][@works='no'][@reason])")" 108
  expect_equal "$(xpath out.xml //cpucount)" "$(getconf _NPROCESSORS_ONLN)"
}

test_each_engine_an_unprivileged_user() {
  [ "$engine" = timer ] || need_paranoid_2
  compile spin
  unprivileged psrun --engine "$engine" -c profile -o out.xml ./spin 200
  unprivileged psprocess out.xml >text
  expect_between "$(samples_in text spin)" 170 215
}

test_context_switches_do_not_read_0_for_a_user() {
  compile sleeper
  unprivileged psrun -e context-switches -o out.xml ./sleeper
  expect_between "$(count_of out.xml context-switches)" 30 1000
}

test_a_refused_kernel_domain_is_announced() {
  need_paranoid_2
  unprivileged psrun -d all -c profile -o out.xml true 2>err
  expect_in err 'domain all: replaced by domain user: kernel.perf_event_paranoid is 2'
  expect_equal "$(xpath out.xml //@domain)" user
  expect_refusal 125 'perf_event_paranoid=1' unprivileged psrun -d kernel -c profile touch ran
}

test_each_engine_a_setuid_program_is_reported_not_measured() {
  [ "$(id -u)" = 0 ] || skip "only root can make a program of another user"
  [ "$engine" = timer ] || need_paranoid_2
  compile spin
  unprivileged true
  chown 65533 spin
  chmod 4755 spin
  [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "this file system ignores setuid"
  unprivileged psrun --engine "$engine" -c profile -o out.xml ./spin 50 2>err
  expect_match err 'INCOMPLETE: .*setuid'
  expect_refusal 125 setuid unprivileged psrun --engine "$engine" --fallback=none -c profile ./spin 50
}

test_the_timer_owns_up_to_a_static_program() {
  compile spin -static
  psrun --engine timer -c profile -o out.xml ./spin 200
  psprocess out.xml >text
  expect_match text 'INCOMPLETE: .*statically linked'
  psrun --engine timer -c profile -o out.xml sh -c './spin 200; true' 2>err
  expect_match err '(9.|100)% of task-clock .* static'
}

test_the_timer_yields_its_signal_to_the_program() {
  compile own_handler
  run psrun --engine timer -c profile -o out.xml ./own_handler
  expect_status 0
  expect_equal "$(cat out)" 1
  expect_match err 'INCOMPLETE: .*SIGURG'
  expect_between "$(xpath out.xml //totalsamples)" 80 110
}

test_the_agent_needs_libc_alone() {
  expect_equal "$(readelf -d "$build_dir/lib/pskit/timer-agent.so" |
    awk '/NEEDED/ && !/ld-linux|libdl|libpthread|san\.so/ { print $NF }')" '[libc.so.6]'
}

test_little_locked_memory_gives_smaller_buffers() {
  need_paranoid_2
  compile spin
  ulimit -l 0
  unprivileged psrun --fallback=none -c profile -o out.xml ./spin 200
  expect_equal "$(attribute out.xml engine)" kernel
  expect_between "$(xpath out.xml //totalsamples)" 170 215
}

test_each_engine_too_few_descriptors_are_named_as_the_cause() {
  local limit refusals=0
  for limit in 4 5 6 7 8 9 10 11 12; do
    run bash -c "exec 3>&- 4>&- 5>&- 6>&-; ulimit -n $limit; exec psrun --engine $engine -c profile -o out.xml true"
    [ $status != 0 ] || continue
    expect_in err 'ulimit -n'
    refusals=$((refusals + 1))
  done
  expect_between $refusals 1 9
}

test_threads_that_get_no_timer_are_reported() {
  compile spin
  ulimit -i 0
  run psrun --engine timer -c profile -o out.xml ./spin 50
  expect_status 0
  expect_in err 'ulimit -i'
}

run_tests "$@"
