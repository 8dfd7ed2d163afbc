#!/usr/bin/env bash
# What runs alone runs under the timer engine, and what its agent misses is told, with the cause.
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

timed() { engine=timer profile "$@"; }

# Leaves the program in ./sanitized.
need_sanitizer() {
  need_plain_build
  CC=$1 compile sanitized -fsanitize="$2" "${@:3}" || skip "$1 cannot build with -fsanitize=$2"
  ./sanitized || skip "-fsanitize=$2 does not work here"
}

expect_same_under_sanitizer() {
  need_command "$1"
  need_sanitizer "$@"
  timed ./sanitized
  expect_spun spin 300
  timed -g sh -c './sanitized; exit $?'
  expect_spun spin 300
  run ./sanitized faulty
  local alone=$status
  run psrun --engine timer -c profile -o report.xml ./sanitized faulty
  expect_status $alone
}

test_gccs_address_sanitizer() { expect_same_under_sanitizer gcc address; }
test_gccs_thread_sanitizer() { expect_same_under_sanitizer gcc thread; }
test_gccs_undefined_behaviour_sanitizer() { expect_same_under_sanitizer gcc undefined; }
test_clangs_address_sanitizer() { expect_same_under_sanitizer clang address; }
test_clangs_thread_sanitizer() { expect_same_under_sanitizer clang thread; }
test_clangs_undefined_behaviour_sanitizer() { expect_same_under_sanitizer clang undefined; }

test_a_sanitizer_keeps_the_programs_options() {
  need_sanitizer gcc address -DOWN_DEFAULTS
  unset ASAN_OPTIONS
  run psrun --engine timer -c profile ./sanitized faulty
  expect_status 9
  ASAN_OPTIONS=exitcode=8 run psrun --engine timer -c profile ./sanitized faulty
  expect_status 8
}

test_small_stacks_are_not_overrun() {
  compile small_stacks -Wl,-z,now
  for shape in unused handler roomy coroutine thread; do
    ./small_stacks $shape
    for option in -q -g; do
      timed $option ./small_stacks $shape || fail "$shape: $(cat err)"
      expect_spun spin 200
    done
  done
}

# expect_own_samples SHAPE
expect_own_samples() {
  rm -f own*.xml
  engine=timer PS_HWPC_CONFIG=profile alone ./small_stacks "$1" || fail "$1 ended with $?"
  psprocess own*.xml >text
  expect_spun spin 200 own*.xml
}

test_the_library_overruns_no_small_stack() {
  link_with pshwpc "${CC:-cc}" -DSAMPLES_ITSELF -Wl,-z,now -o small_stacks "$programs/small_stacks.c"
  for shape in unused handler roomy coroutine; do expect_own_samples $shape; done
}

test_the_library_samples_under_thread_sanitizer() {
  need_sanitizer "${CC:-cc}" thread
  printf '%s\n' '#include <pshwpc.h>' '#include "work.h"' 'SPINNER(spin)' \
    'int main(void) { return ps_hwpc_init() || ps_hwpc_start() || (spin(200), ps_hwpc_stop("own")); }' >own.c
  link_with pshwpc "${CC:-cc}" -fsanitize=thread -I"$programs" -o small_stacks own.c
  expect_own_samples none
}

test_a_full_queue_loses_each_sample_once() {
  compile flood
  timed ./flood 5500
  local lost total
  lost=$(attribute report.xml lost)
  total=$(attribute report.xml total)
  expect_equal "$(samples_in text unheard)" 0
  expect_between "$(samples_in text heard)" 85 150
  expect_between "$lost" 185 $((total / 1000000 - 85))
  expect_not_in text INCOMPLETE
}

test_lost_records_of_threads_are_told() {
  compile flood
  timed ./flood 8000
  expect_match text 'INCOMPLETE: [0-9,]+ records of threads and processes did not fit'
}

# expect_cause CAUSE COMMAND...
expect_cause() {
  for split in -q -f; do
    rm -f report*
    psrun --engine timer $split -c profile -o report.xml "${@:2}" 2>err
    psprocess report*.xml >text
    expect_match text "at least 0\.[0-3].. s of CPU time ran without .* agent: spin $1"
    # A shell may well be too short to sample; the program's 300 ms are not.
    ! grep -E '\([0-9]{3}(,[0-9]{3}){2} ns\) is in no sample' text || fail 'the time has a second cause'
    # Only a whole run's total holds their time.
    psprocess --format json report*.xml >out.json
    if [ $split = -f ]; then expect_in out.json '"incomplete"'; else expect_in out.json '"no-agent"'; fi
  done
}

test_an_absent_agent_has_its_cause() {
  compile spin
  expect_cause "was started without psrun's LD_PRELOAD" env -i ./spin 300
  expect_cause 'was started without PS_HWPC_AGENT' env -u PS_HWPC_AGENT ./spin 300
  compile spin -static
  expect_cause 'is statically linked' sh -c './spin 300; true'
}

test_a_present_agent_is_not_doubted() {
  compile spin
  timed -t 150000000 sh -c './spin 300; ./spin 100 exec ./spin 100'
  expect_not_in text INCOMPLETE
}

test_code_is_named_with_no_descriptor_to_spare() {
  compile no_descriptors -ldl
  compile plugin -shared -fPIC
  timed ./no_descriptors ./plugin
  expect_spun in_library 200
  expect_not_in text 'ulimit -n'
}

has_ended() { grep -q '^State:.Z' "/proc/$(cat pid)/status"; }

test_code_that_was_never_seen_has_its_cause() {
  compile no_descriptors -ldl
  compile plugin -shared -fPIC
  psrun --engine timer -c profile -o report.xml ./no_descriptors ./plugin wait >pid 2>err &
  wait_until has_ended
  kill -CONT $!
  wait $!
  expect_match err '\[unknown\]: .*Too many open files.*ulimit -n'
}

run_tests "$@"
