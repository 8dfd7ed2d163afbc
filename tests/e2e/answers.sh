#!/usr/bin/env bash
# The summary, a terminal's short report, and what the tools say unasked.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

fixtures=$tests_dir/fixtures/format-1

# Runs the command that ends the summary in the file text, with its output in the file next.
run_next_command() {
  local command
  command=$(sed '/^$/q' text | sed -En 's/^(To|For) [^:]*: //p')
  [ -n "$command" ] || fail "the summary has no command: $(head -n 12 text)"
  eval "$command" >next 2>err
}

test_the_summary_names_function_line_source_and_a_command_that_works() {
  compile ratio
  profile ./ratio 200
  forget_queueing
  psprocess --summary report.xml >summary
  expect_equal "$(head -n "$(wc -l <summary)" text)" "$(cat summary)"
  local line
  line=$(line_of ratio.c '/* three */')
  expect_match summary '^./ratio 200 ran for [0-9.]+ m?s, using [0-9.]+ m?s of CPU time\.$'
  expect_match summary "^three_parts has [0-9]+% of the CPU time.*ratio.c:$line"
  expect_match summary "^    ratio.c:$line: .*LOOP\(count\); /\* three \*/"
  expect_match summary '^Then comes one_part \([0-9]+%\)\.$'
  expect_percent_after summary 'three_parts has ' "$(share_of text three_parts)"
  expect_percent_after summary 'one_part \(' "$(share_of text one_part)"
  # There is no evidence for any of these.
  ! grep -E 'category|MPI|OpenMP|uneven|blocked|allocated' summary || fail "it says too much"
  run_next_command
  expect_in next 'Source of three_parts'
  expect_refusal 2 'cannot show just the summary' psprocess --summary --html report.xml
}

test_source_that_has_changed_or_is_not_wanted_is_not_quoted() {
  cp "$programs"/{ratio.c,work.h} .
  touch -d '1 hour ago' ratio.c
  programs=$PWD compile ratio
  profile ./ratio 50
  expect_in text 'LOOP(count)'
  psprocess --html --no-source report.xml >page
  expect_not_in page 'LOOP(count)'
  touch -d '1 hour' ratio.c
  psprocess --summary report.xml >text
  expect_not_in text 'LOOP(count)'
}

test_a_summary_has_at_most_12_lines_for_every_report_and_width() {
  local report width
  for report in "$fixtures"/*.xml; do
    psprocess --summary "$report" >summary 2>err || continue
    [ "$(head -n 1 summary)" = Summary ] || continue
    expect_between "$(wc -l <summary)" 4 12
    for width in 60 80; do
      on_terminal $width psprocess --summary "$report" >summary
      expect_between "$(wc -l <summary)" 4 12
      expect_between "$(grep -v '^To ' summary | wc -L)" 1 $width
    done
  done
}

test_a_terminal_gets_one_screen_and_a_pipe_everything() {
  compile geometry -O1 -fno-inline
  profile -g ./geometry
  on_terminal 80 psprocess report.xml >screen
  expect_between "$(wc -l <screen)" 40 66
  expect_equal "$(grep -c '^\(Module\|File\|Function\|Function:File:Line\) Summary$' screen)" 4
  expect_not_in screen 'Machine Information'
  local title
  for title in {Execution,Machine,Profile}\ Information; do expect_in text "$title"; done
  expect_not_in text 'more; -t 0'
  expect_equal "$(on_terminal 80 psprocess --full report.xml)" "$(cat text)"
}

test_the_gravest_caveat_is_the_one_that_is_told() {
  local report
  report=$(echo "$fixtures"/processed*.xml)
  psprocess --summary "$report" >text
  expect_not_in text 'LOST'
  sed 's/k:lost="0"/k:lost="1"/' "$report" >few.xml
  psprocess --summary few.xml >text
  expect_not_in text 'LOST'
  sed 's/k:lost="0"/k:lost="200"/' "$report" >lost.xml
  psprocess --summary lost.xml >text
  expect_match text '^Beware: LOST: 200 samples'
  sed 's/k:exit="0"/k:exit="3"/' lost.xml >failed.xml
  psprocess --summary failed.xml >text
  expect_match text '^Beware: The program ended with exit status 3'
  expect_not_in text 'LOST'
  # A terminal still shows the other, once.
  expect_equal "$(on_terminal 100 psprocess failed.xml | grep -c 'LOST\|exit status 3')" 2
}

test_unsampled_system_time_is_set_against_the_shares_and_the_runs() {
  local report=$tests_dir/fixtures/format-1-additions/timeline.report.xml
  sed 's/ k:other-domain="[0-9]*"//; s/k:total="[0-9]*"/k:total="2000000000" k:other-domain="700000000"/' "$report" >waited.xml
  sed 's|<wallclock .*</wallclock>|<wallclock units="seconds">0.5</wallclock>|' waited.xml >one.xml
  psprocess --summary one.xml >text
  expect_match text '^Beware: 700 ms of system time .* Shares are of the rest\.$'
  expect_not_in text 'the sum of'
  sed 's/k:run="/&other/' one.xml >two.xml
  psprocess --summary one.xml two.xml >text
  expect_match text '^Beware: 1.4 s of system time .* That is the sum of 2 runs\.'
  psprocess --summary waited.xml >text
  expect_match text '^Beware: The program mostly waited'
}

# Of page faults: where a virtual machine stalls, the time that is in no sample is the graver caveat.
test_too_few_samples_lead_to_a_lower_threshold() {
  need_perf
  compile pages
  local options
  for options in '-c pagefaults' '-e page-faults'; do
    # shellcheck disable=SC2086 # an option and its value
    taskset -c "$(last_cpu)" psrun -q $options -t 1000 -o report.xml ./pages 20000
    forget_queueing
    expect_match text '^Beware: Only 20 samples'
    expect_match text "^For enough samples: psrun $options -t 20 ./pages 20000\$"
    run_next_command
    psprocess >text 2>err
    expect_between "$(samples_in text touch)" 950 1001
  done
}

test_a_lower_threshold_for_time_in_place_of_cycles_names_the_clock() {
  need_perf
  compile spin
  with_pmu none psrun -q -c papi_profile_cycles -t 100000000 -o report.xml ./spin 50 2>err
  forget_queueing
  expect_match text 'Use .psrun -e task-clock -t '
  expect_match text '^For enough samples: psrun -e task-clock -t [0-9]+ ./spin 50$'
  run_next_command
  expect_equal "$(xpath spin.*.xml //threshold)" "$(sed -En 's/^For enough.* -t ([0-9]+) .*/\1/p' text)"
}

test_a_lower_threshold_is_for_one_event_and_keeps_what_the_run_recorded() {
  need_perf
  compile pages
  cat >two.xml <<'XML'
<ps_hwpc_profile>
  <ps_hwpc_event name="page-faults" threshold="1000"/>
  <ps_hwpc_event name="minor-faults" threshold="1000"/>
</ps_hwpc_profile>
XML
  taskset -c "$(last_cpu)" psrun -q -c two.xml -g --data -o report.xml ./pages 20000
  forget_queueing
  expect_match text '^For enough samples: psrun -e (page|minor)-faults -t 20 -g --data ./pages 20000$'
  run_next_command
  # How many of these large samples a slow psrun loses is chance.
  expect_equal "$(attribute pages.*.xml callgraph) $(attribute pages.*.xml data)" 'dwarf yes'
}

test_the_runs_that_tell_a_change_from_noise_keep_the_domain_and_the_stacks() {
  need_kernel_domain
  compile pages
  cp pages old
  psrun -q -e page-faults -t 1000 -d all -g -o old.xml ./old 20000
  psrun -q -e page-faults -t 1000 -d all -g -o new.xml ./pages 20000
  psprocess --baseline old.xml new.xml >text
  expect_match text '^To tell a change from noise: psrun -e page-faults -t 1000 -d all -g --against .*/old --repeat 5 '
  run_next_command
  expect_equal "$(cat runs/current/* | grep -c 'domain="all"')" 5
}

test_an_advised_run_keeps_the_threshold_that_replaced_the_configs() {
  need_perf
  compile pages
  cp pages old
  psrun -q -c pagefaults -t 37 -o old.xml ./old 20000
  PS_HWPC_THRESHOLD=37 psrun -q -c pagefaults -o report.xml ./pages 20000
  psprocess --baseline old.xml report.xml >text
  expect_match text '^To tell a change from noise: psrun -c pagefaults -t 37 --against '
  run_next_command
  expect_equal "$(cat runs/current/* | grep -c '<threshold>37<')" 5
  psprocess -x report.xml >processed.xml
  psprocess --baseline old.xml processed.xml >text
  expect_in text 'psrun -c pagefaults -t 37 '
  psrun -q -c pagefaults -o own.xml ./pages 20000
  expect_not_in own.xml given-threshold
}

test_a_change_in_counts_is_sought_in_the_domain_that_was_counted() {
  need_kernel_domain
  compile pages
  mkdir old new
  local run
  for run in 1 2 3 4 5; do
    psrun -q -e page-faults -d all -o "old/$run.xml" ./pages 2000
    psrun -q -e page-faults -d all -o "new/$run.xml" ./pages 20000
  done
  psprocess --baseline old new >text
  expect_match text '^To see which functions differ: psrun -c profile -d all --against '
}

test_a_program_that_waits_is_led_to_the_line_that_does() {
  cat >app.c <<'END'
#include <unistd.h>
int main(void) {
  usleep(400000); /* dozes */
  return 0;
}
END
  ${CC:-cc} -O2 -g -o app app.c
  profile ./app
  expect_match text '^Beware: The program mostly waited'
  run_next_command
  psprocess --summary >text 2>err
  expect_match text '^Threads were blocked for .* [34][0-9][0-9] ms is on sleep in main at app.c:3\.$'
  expect_in text 'app.c:3: usleep(400000); /* dozes */'
}

test_misses_lead_to_the_data_in_two_lines_of_psrun() {
  need_own_simulator
  ${CC:-cc} -O2 -g -o chase "$source_dir/examples/chase.c"
  with_pmu none psrun -c l2miss -o report.xml ./chase >out 2>err
  expect_equal "$(wc -l <err)" 2
  expect_match err '^psrun: SIMULATED: .*no hardware counters.*PAPI_L2_TCM.*slower'
  psprocess report.xml >text
  expect_match text '^./chase was simulated, and had [0-9,]+ level 2 demand misses\.$'
  expect_match text '^chase has over 99% of the simulated level 2 demand misses, at chase.c:[0-9]+\.$'
  expect_match text '^ +Events +Self %'
  expect_in text 'The simulated caches are'
  with_pmu none run_next_command
  psprocess --summary >text 2>err
  expect_match text '^The data allocated at chase.c:[0-9]+ \([0-9]+ MB\) has over 99% of the simulated level 2 demand misses'
  psprocess --format callgrind report.xml 2>err | grep -x 'events: PAPI_L2_TCM' >found
}

test_false_sharing_is_a_finding() {
  compile counters
  profile --data ./counters 8
  forget_queueing
  psprocess --format json report.xml | jq -e '.sharing[0].percent >= 5' >out || skip "the threads did not run at once"
  expect_match text '^2 threads write different bytes of one cache line of counters, .* false sharing, in .*counters.c:[0-9]+\.$'
  run_next_command
  expect_in next 'False sharing of counters'
}

test_counts_have_a_summary_and_keep_their_exact_figures() {
  compile pages
  psrun -q -e page-faults,task-clock -o report.xml ./pages 3000
  psprocess report.xml >text
  expect_match text '^It had 3,[0-9]{3} page faults\.$'
  expect_match text 'task-clock .* \([0-9.]+ [mu]s\) \.+ [0-9,]+( |$)'
  run_next_command
  expect_in err 'next: psprocess'
}

test_with_no_report_the_newest_is_read_and_named() {
  expect_refusal 2 'this directory has none' psprocess
  cp "$fixtures"/counts*.xml old.xml
  touch -d '1 hour ago' old.xml
  gzip <"$(echo "$fixtures"/processed*.xml)" >new.xml.gz
  cp "$fixtures"/config*.xml newest.xml
  run psprocess
  expect_in err 'reading new.xml.gz, the newest report here'
  expect_in out 'Function Summary'
}

test_psrun_says_a_thing_once_for_all_runs_and_processes() {
  need_perf
  compile system_time
  psrun -c profile -f --repeat 3 ./system_time >out 2>err
  expect_equal "$(grep -c 'was not sampled' err)" 1
  # shellcheck disable=SC2016 # they are backticks in the text
  expect_match err 'was not sampled; `psrun -d all` samples it. That is the worst of 3 such reports'
}

test_a_teams_budget_is_found_and_is_no_preset() {
  mkdir -p .pskit below
  echo '<ps_hwpc_budget><limit event="page-faults" max="1"/></ps_hwpc_budget>' >.pskit/budget.xml
  cd below
  psrun --list >out
  expect_not_in out broken
  psrun -q -e page-faults -o report.xml true
  for name in budget budget.xml; do
    run psprocess --budget $name report.xml
    expect_status 1
    expect_match out '^The budget is broken: .*\.pskit/budget.xml:1'
  done
}

test_a_resource_report_is_shown() {
  psrun -q -r -o report.xml true
  psprocess ./*.res.xml >text
  expect_match text '^Most resident  : [0-9.]+ [KM]B$'
  psprocess ./*.xml >text
  expect_in text 'Resource Usage'
  expect_in text 'Counter Value'
}

run_tests "$@"
