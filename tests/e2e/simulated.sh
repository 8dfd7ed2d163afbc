#!/usr/bin/env bash
# The simulated engine, and the limits of Valgrind.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

simulate() {
  need_command valgrind
  psrun --engine simulated -o out.xml "$@"
}

need_x86() { [ "$(uname -m)" = x86_64 ] || skip "AVX-512 is x86-64's"; }

test_counts_are_exact_and_repeat() {
  compile ratio
  simulate -c branch ./ratio 1
  local once
  once=$(count_of out.xml PAPI_BR_INS)
  simulate -c branch ./ratio 1
  expect_equal "$(count_of out.xml PAPI_BR_INS)" "$once"
  simulate -c branch ./ratio 2
  # The second round runs 4,400,000 turns of a loop.
  expect_between $(($(count_of out.xml PAPI_BR_INS) - once)) 4400000 4400020
}

test_a_profile_has_exact_counts() {
  compile ratio -no-pie
  simulate -e PAPI_BR_CN -t 100000 ./ratio 1
  expect_equal "$(xpath out.xml //threshold)" 1
  psprocess out.xml >text
  expect_between "$(samples_in text three_parts)" 3000000 3000002
  expect_between "$(samples_in text one_part)" 1000000 1000002
}

test_a_child_does_not_repeat_its_parent_and_exec_loses_nothing() {
  compile ratio
  compile relay
  for how in fork exec spawn system; do
    simulate -e PAPI_BR_CN -t 1 ./relay $how ./ratio
    psprocess out.xml >text
    expect_between "$(samples_in text before)" 1000000 1000002
    expect_between "$(samples_in text three_parts)" 3000000 3000002
    expect_not_in text INCOMPLETE
  done
}

test_each_process_can_have_its_report() {
  compile ratio
  simulate -f -e PAPI_BR_CN sh -c './ratio 1; true'
  expect_between "$(xpath out.xml "//hwpcreport[.//command='ratio']//hwpcevent")" 4000000 4100000
  expect_between "$(xpath out.xml "//hwpcreport[.//command='sh']//hwpcevent")" 1000 200000
}

test_the_status_and_streams_are_the_programs() {
  need_command valgrind
  run psrun -q --engine simulated -e PAPI_TOT_INS sh -c 'echo one; echo two >&2; exit 3'
  expect_status 3
  expect_equal "$(cat out) $(cat err)" 'one two'
  expect_equal "$(find "$TMPDIR" -name 'pskit-*')" ''
}

test_a_killed_program_has_no_counts_rather_than_zeros() {
  compile spin
  need_command valgrind
  psrun --engine simulated -e PAPI_TOT_INS -o out.xml ./spin 0 wait >pid 2>err &
  wait_until test -s pid
  kill -KILL "$(cat pid)"
  wait $! || true
  expect_equal "$(xpath out.xml 'count(//hwpcevent)')" 0
  expect_in err 'killed with SIGKILL'
}

test_a_program_built_for_avx512_is_not_simulated_unasked() {
  need_x86
  need_command valgrind
  compile ratio -march=skylake-avx512
  expect_refusal 125 'built for AVX-512' with_pmu none psrun -c l2miss ./ratio
}

test_dying_on_avx512_is_explained() {
  need_x86
  need_command valgrind
  echo 'int main(void) { __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0"); }' >wide.c
  ${CC:-cc} -o wide wide.c
  run psrun --engine simulated -c l2miss -o out.xml ./wide
  expect_status 132
  expect_match err 'INCOMPLETE: .*AVX-512'
  expect_equal "$(attribute out.xml complete)" no
}

test_clangs_dwarf_5_is_simulated_with_its_lines() {
  need_command clang
  CC=clang compile ratio -gdwarf-5 -fno-unroll-loops "$programs/plugin.c"
  simulate -e PAPI_BR_CN -t 1 ./ratio 1
  psprocess -e ratio out.xml >text
  expect_between "$(cell text Function:File:Line 1 "one_part:.*ratio.c:$(line_of ratio.c '/* one */')")" 1000000 1000002
  expect_in text 'a copy of the program'
}

test_two_last_levels_cannot_be_simulated_at_once() {
  simulate -e PAPI_L2_TCM,PAPI_L3_TCM true 2>err
  expect_match err 'PAPI_L3_TCM: unavailable: (Valgrind models two cache levels|this CPU reports no level 3)'
  expect_in err 'no prefetcher'
  expect_in err 'slower'
}

run_tests "$@"
