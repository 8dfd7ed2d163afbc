#!/usr/bin/env bash
# The main job, on programs whose answers are known beforehand.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

compile_chase() { ${CC:-cc} -O2 -g -o chase "$tests_dir/../examples/chase.c"; }

test_l2miss_blames_the_load_of_the_chase() {
  works_here "hardware counters" || need_command valgrind
  compile_chase
  psrun -c l2miss.xml -o out.xml ./chase
  if [ "$(attribute out.xml engine)" != simulated ]; then psrun -c l2miss.xml -t 5000 -o out.xml ./chase; fi
  psprocess -e ./chase out.xml >text
  local line
  line=$(line_of ../../examples/chase.c 'node = node->next')
  expect_between "$(cell text Function:File:Line 2 "chase:.*/chase.c:$line")" 90 100
}

test_each_engine_time_shows_both_the_chase_and_the_arithmetic() {
  compile_chase
  profile ./chase
  expect_between "$(share_of text chase)" 3 97
  expect_between "$(share_of text arithmetic)" 3 97
}

test_each_engine_three_to_one_reads_75_and_25() {
  compile ratio
  profile ./ratio 1000
  # Four standard errors of the 400 or more interrupts that even the timer gets.
  expect_between "$(share_of text three_parts)" 66 84
  expect_between "$(share_of text one_part)" 16 34
  expect_between "$(cell text Function:File:Line 2 "one_part:.*/ratio.c:$(line_of ratio.c '/* one */')")" 16 34
}

test_each_engine_20000_pages_count_20000_more_faults() {
  compile pages
  psrun --engine "$engine" -e page-faults -o none.xml ./pages 0
  psrun --engine "$engine" -e page-faults -o many.xml ./pages 20000
  expect_between $(($(count_of many.xml page-faults) - $(count_of none.xml page-faults))) 19985 20015
}

test_faults_at_threshold_100_put_200_samples_on_the_line() {
  need_perf
  compile pages
  psrun -e page-faults -t 100 -o out.xml ./pages 20000
  psprocess out.xml >text
  local cpus line
  cpus=$(getconf _NPROCESSORS_ONLN) line=$(line_of work.h 'the faulting line')
  expect_between "$(cell text Function:File:Line 1 "touch:.*/work.h:$line")" $((200 - cpus)) $((200 + cpus))
}

test_each_engine_counts_cover_threads_and_children() {
  compile pages
  psrun --engine "$engine" -e page-faults -o out.xml ./pages 1000 thread 2000 child 4000
  expect_between "$(count_of out.xml page-faults)" 7000 7300
}

test_several_events_in_one_profile_stay_apart() {
  need_perf
  compile pages
  cat >both.xml <<'END'
<ps_hwpc_profile>
  <ps_hwpc_event name="page-faults" threshold="100"/>
  <ps_hwpc_event type="native" threshold="1000">perf::MINOR-FAULTS</ps_hwpc_event>
</ps_hwpc_profile>
END
  psrun -c both.xml -o out.xml ./pages 50000
  expect_between "$(xpath out.xml '/multihwpcreport/*[1]//totalsamples')" 480 502
  expect_between "$(xpath out.xml '/multihwpcreport/*[2]//totalsamples')" 40 51
  psprocess out.xml >text
  expect_in text 'Part 2 of 2'
}

test_published_counts_give_1_978_instructions_per_cycle() {
  cat >counts.xml <<'END'
<hwpcreport mode="count"><executioninfo/><hwpceventdata class="PAPI" domain="user">
  <hwpcevent type="preset" name="PAPI_TOT_CYC">36000548251</hwpcevent>
  <hwpcevent type="preset" name="PAPI_TOT_INS">71217539311</hwpcevent>
</hwpceventdata></hwpcreport>
END
  psprocess counts.xml >text
  expect_match text '^Instructions per cycle.* 1\.978$'
  expect_match text 'PAPI_TOT_CYC +Total cycles \.+ 36,000,548,251$'
  expect_in text 'psrun -c profile'
}

test_lost_samples_are_counted() {
  need_perf
  compile pages
  # With psrun stopped, nothing empties the buffers.
  # shellcheck disable=SC2016
  psrun -e page-faults -t 1 -o out.xml sh -c 'kill -STOP $PPID; ./pages 100000; kill -CONT $PPID; ./pages 100' 2>err &
  wait $! || wait $!
  local lost
  lost=$(attribute out.xml lost)
  [ "$lost" -gt 0 ] || [ "$(getconf _NPROCESSORS_ONLN)" -le 4 ] || skip "this machine's buffers hold them all"
  expect_between $((lost + $(xpath out.xml //totalsamples))) 100100 101000
  expect_in err LOST
}

run_tests "$@"
