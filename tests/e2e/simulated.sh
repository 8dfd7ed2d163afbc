#!/usr/bin/env bash
# The simulated engine, and the limits of Valgrind.
# shellcheck source=tests/e2e/simulator_lib.sh
. "$(dirname "$0")/simulator_lib.sh"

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
  for how in {,callgrind}:{fork,exec,spawn,system}; do
    PS_HWPC_SIMULATOR=${how%:*} simulate -e PAPI_BR_CN -t 1 ./relay "${how#*:}" ./ratio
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

test_under_callgrind_a_killed_program_has_no_counts_rather_than_zeros() {
  export PS_HWPC_SIMULATOR=callgrind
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
  need_x86 AVX-512
  need_command valgrind
  compile ratio -march=skylake-avx512
  expect_refusal 125 'built for AVX-512' with_pmu none psrun -c l2miss ./ratio
  expect_match err 'rebuild with -mno-avx512f.*--data'
  psrun --explain --engine simulated -c l2miss ./ratio >text
  expect_in text -mno-avx512f
}

test_dying_on_avx512_is_explained() {
  need_x86 AVX-512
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
  for simulator in '' callgrind; do
    PS_HWPC_SIMULATOR=$simulator simulate -e PAPI_BR_CN -t 1 ./ratio 1
    psprocess -e ratio out.xml >text
    expect_between "$(cell text Function:File:Line 1 "one_part:.*ratio.c:$(line_of ratio.c '/* one */')")" 1000000 1000002
  done
  expect_in text 'a copy of the program'
}

test_callgrind_has_two_levels_and_no_operations() {
  PS_HWPC_SIMULATOR=callgrind simulate -e PAPI_L2_TCM,PAPI_L3_TCM,PAPI_FP_OPS true 2>err
  expect_match err 'PAPI_L3_TCM: unavailable: (callgrind models two cache levels|this CPU reports no level 3)'
  expect_in err 'PAPI_FP_OPS: unavailable: callgrind cannot'
  expect_in err 'no prefetcher'
  expect_in err 'slower'
}

# stack_count REGEX: of the stacks in out.xml that match.
stack_count() {
  psprocess --format folded out.xml 2>/dev/null | RE=$1 awk '$1 ~ ENVIRON["RE"] { sum += $2 } END { print sum + 0 }'
}

test_stacks_follow_calls_longjmp_and_signals() {
  need_own_simulator
  compile_cases
  with_pmu none psrun -g -e PAPI_BR_CN -t 1 -o out.xml ./simulated_cases stacks
  expect_equal "$(stack_count '^_start;.*;main;stacks;first_caller;spin$')" 100000
  expect_equal "$(stack_count '^_start;.*;main;stacks;second_caller;spin$')" 200000
  expect_equal "$(stack_count ';main;stacks;after_longjmp;spin$')" 300000
  expect_equal "$(stack_count ';main;stacks;.*;handler;spin$')" 400000
  expect_equal "$(stack_count '^.truncated.;recur;spin$')" 500000
}

test_each_thread_has_its_counts() {
  need_own_simulator
  compile_cases
  with_pmu none psrun -p -e PAPI_BR_CN -o out.xml ./simulated_cases threads
  local thread
  expect_equal "$(xpath out.xml 'count(//hwpcreport)')" 4
  for thread in 1 2 3; do
    expect_between "$(xpath out.xml "//hwpcreport[.//thread=$thread]//hwpcevent")" ${thread}00000 ${thread}02000
  done
  simulate -e PAPI_BR_CN -t 1 ./simulated_cases threads
  psprocess --format json --by thread,function out.xml >out.json
  expect_equal "$(jq -c '[.tables[0].rows[] | select(.function == "spin" and (.thread | contains("worker"))) | .values[0]]' out.json)" \
    '[300000,200000,100000]'
}

has_the_loop() { kill -USR1 "$1" && [ "$(stack_count '^spin$')" = 100000 ]; }

test_a_signal_gives_a_checkpoint_and_sigkill_a_report() {
  need_own_simulator
  compile_cases
  psrun --engine simulated -S USR1 -e PAPI_BR_CN -t 1 -o out.xml ./simulated_cases wait >pid 2>err &
  wait_until test -s pid
  wait_until has_the_loop $!
  expect_in out.xml checkpoint
  kill -KILL "$(cat pid)"
  wait $! || true
  expect_equal "$(stack_count '^spin$')" 100000
  expect_match err 'INCOMPLETE: .*SIGKILL'
}

test_the_stack_is_as_large_as_its_limit() {
  compile_cases
  ulimit -S -s 8192
  (ulimit -S -s 65536) || skip "the stack's hard limit is under 64 MB"
  (ulimit -S -s 65536 && PS_HWPC_SIMULATOR=callgrind simulate -e PAPI_TOT_INS ./simulated_cases big-stack)
  need_own_simulator
  simulate -e PAPI_TOT_INS sh -c 'ulimit -S -s 65536; ./simulated_cases big-stack'
}

test_520_threads_run_and_the_limit_is_named() {
  compile_cases
  simulate -e PAPI_TOT_INS ./simulated_cases many-threads
  VALGRIND_OPTS=--max-threads=20 run simulate -e PAPI_TOT_INS ./simulated_cases many-threads
  expect_match err 'INCOMPLETE: .*--max-threads'
}

test_what_valgrind_changes_is_said_when_it_applies() {
  need_own_simulator
  compile_cases
  simulate -e PAPI_TOT_INS ./simulated_cases 2>err
  expect_not_in err 'may '
  simulate -e PAPI_TOT_INS bash -c 'exec -a another ./simulated_cases unusual' 2>err
  expect_in err 'system call 998'
  expect_in err 'argv[0]'
  need_x86 'the rest'
  expect_in err 'long double'
  expect_in err 'rounding mode'
  compile simulated_cases -ffast-math -lm
  simulate -e PAPI_TOT_INS ./simulated_cases 2>err
  expect_in err denormal
}

test_code_outside_text_is_named() {
  need_own_simulator
  echo '__attribute__((section("apart"), noinline)) void hot(void) { for (volatile int i = 0; i < 99999; ++i); }
    int main(void) { hot(); }' >apart.c
  ${CC:-cc} -o apart apart.c
  simulate -e PAPI_BR_CN -t 1 ./apart
  expect_equal "$(stack_count '^hot$')" 100000
}

test_processes_that_share_a_pid_stay_apart() {
  need_own_simulator
  unshare -Urpf true 2>/dev/null || skip "PID namespaces are refused here"
  compile_cases
  simulate -f -e PAPI_BR_CN sh -c 'unshare -Urpf ./simulated_cases; unshare -Urpf ./simulated_cases'
  expect_equal "$(xpath out.xml "count(//hwpcreport[.//command='simulated_cases'][.//hwpcevent > 100000])")" 2
}

test_a_child_may_change_its_user() {
  need_own_simulator
  need_root 'only root can change user'
  compile_cases
  chmod a+rx .
  local nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  "${nobody[@]}" test -x "$build_dir/lib/pskit/simulator/launcher" -a -x "$PWD/simulated_cases" ||
    skip "other users cannot reach the build"
  TMPDIR=/tmp simulate -e PAPI_BR_CN -t 1 "${nobody[@]}" ./simulated_cases
  expect_equal "$(stack_count '^spin$')" 100000
}

test_it_needs_no_valgrind_and_any_prefix_will_do() {
  need_own_simulator
  mkdir -p 'a b/bin' 'a b/lib/pskit' 'a b/share/pskit'
  cp "$build_dir/bin/psrun" 'a b/bin'
  cp -R "$build_dir/lib/pskit/simulator" 'a b/lib/pskit'
  ln -s "$source_dir/share/xml" 'a b/share/pskit'
  compile_cases
  run env PATH=/nowhere VALGRIND_LIB=/nowhere 'a b/bin/psrun' -q --engine simulated -e PAPI_BR_CN -t 1 -o out.xml \
    /bin/sh -c './simulated_cases; true'
  expect_equal "$status $(cat err)" '0 '
  expect_equal "$(stack_count '^spin$')" 100000
}

test_progress_goes_to_the_title_and_leaves_the_output_whole() {
  need_command valgrind
  need_command script
  compile_cases
  TERM=xterm script -qefc 'psrun --engine simulated -e PAPI_BR_CN -o out.xml ./simulated_cases half-a-line' screen \
    </dev/null >/dev/null &
  wait_until grep -qa 'begun, .*simulating simulated_cases, [0-9]* s' screen
  touch stop
  wait $!
  sed 's/\x1b][^\a]*\a//g; s/\x1b\[2[23];2t//g' screen >text
  expect_match text '^begun, and ended'
}

run_tests "$@"
