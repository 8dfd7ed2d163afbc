#!/usr/bin/env bash
# Machines and programs that resist being measured.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

denied() {
  [ -f deny_perf ] || compile deny_perf
  ./deny_perf true || skip "this kernel has no seccomp filters"
  ./deny_perf "$@"
}

need_paranoid_2() {
  [ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip "perf_event_paranoid is not 2"
  need_perf
}

# as_user UID COMMAND...: for root.
as_user() {
  setpriv --reuid="$1" --regid="$1" --clear-groups psrun --version >/dev/null || skip "only root can run psrun here"
  chown "$1" .
  setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"
}

test_the_timer_takes_over_under_seccomp() {
  compile spin
  denied psrun -c profile -o out.xml ./spin 200 2>err
  expect_match err 'The timer engine is used, since (a seccomp filter|kernel.perf_event_paranoid)'
  psprocess out.xml >text
  expect_spun spin 200 out.xml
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

test_each_engine_an_ordinary_user_gets_call_stacks() {
  ! is_root || skip "there is no ordinary user here"
  compile callers -fno-omit-frame-pointer
  for kind in dwarf fp; do
    profile --callgraph=$kind ./callers parents
    expect_equal "$(attribute report.xml engine)" "$engine"
    psprocess --format folded report.xml >stacks
    expect_between "$(awk '{ all += $NF } /main;/ { under += $NF } END { print 100 * under / all }' stacks)" 90 100
  done
}

test_context_switches_do_not_read_0_for_a_user() {
  compile sleeper
  psrun -e context-switches -o out.xml ./sleeper
  expect_between "$(count_of out.xml context-switches)" 30 1000
}

test_a_refused_kernel_domain_is_announced() {
  need_paranoid_2
  ! works_here "kernel domain" || skip "this user may measure the kernel"
  psrun -d all -c profile -o out.xml true 2>err
  expect_in err 'domain all: replaced by domain user: kernel.perf_event_paranoid is 2'
  expect_equal "$(xpath out.xml //@domain)" user
  expect_refusal 125 'perf_event_paranoid=1' psrun -d kernel -c profile touch ran
}

test_each_engine_a_setuid_program_is_reported_not_measured() {
  need_root "only root can make a program of another user"
  [ "$engine" = timer ] || need_paranoid_2
  compile spin
  as_user 65534 true
  chown 65533 spin
  chmod 4755 spin
  [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "this file system ignores setuid"
  as_user 65534 psrun --engine "$engine" -c profile -o out.xml ./spin 50 2>err
  expect_match err 'INCOMPLETE: .*setuid'
  expect_refusal 125 setuid as_user 65534 psrun --engine "$engine" --fallback=none -c profile ./spin 50
}

test_the_timer_owns_up_to_a_static_program() {
  compile spin -static
  psrun --engine timer -c profile -o out.xml ./spin 200
  psprocess out.xml >text
  expect_match text 'INCOMPLETE: .*statically linked'
  psrun --engine timer -c profile -o out.xml sh -c './spin 200; true' 2>err
  expect_match err 'INCOMPLETE: .*spin is statically linked'
}

test_the_timer_yields_its_signal_to_the_program() {
  compile own_handler
  run psrun --engine timer -c profile -o out.xml ./own_handler
  expect_status 0
  expect_equal "$(cat out)" 1
  expect_match err 'INCOMPLETE: .*SIGURG'
  # The first of its two spins of 100 ms.
  expect_between "$(xpath out.xml //totalsamples)" 80 $((120 + $(milliseconds_beyond 200 out.xml)))
}

test_the_agent_needs_libc_alone() {
  expect_equal "$(readelf -d "$build_dir/lib/pskit/timer-agent.so" |
    awk '/NEEDED/ && !/ld-linux|libdl|libpthread|san\.so/ { print $NF }')" '[libc.so.6]'
}

# All that is left is perf_event_mlock_kb, which a user's processes share with each other.
test_little_locked_memory_gives_smaller_buffers() {
  need_root "it takes a user who runs nothing else"
  need_paranoid_2
  compile spin
  as_user $((60000 + $$ % 5000)) true
  ulimit -l 0
  as_user $((60000 + $$ % 5000)) psrun --fallback=none -c profile -o out.xml ./spin 200
  expect_equal "$(attribute out.xml engine)" kernel
  psprocess out.xml >text
  expect_spun spin 200 out.xml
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
