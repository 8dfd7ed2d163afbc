#!/usr/bin/env bash
# A budget or a comparison never passes what it cannot know, and still passes what it can.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# It has 256 samples of 770,371 ns, 197 ms in all, and all of them in leaf().
stored=$tests_dir/fixtures/format-1/processed.report.xml

# limit ATTRIBUTES [PSPROCESS-ARGUMENT]...: $root holds the attributes of the budget's root.
limit() {
  printf '<ps_hwpc_budget %s>\n<limit %s/>\n</ps_hwpc_budget>\n' "${root:-}" "$1" >budget.xml
  run psprocess --budget budget.xml "${@:2}"
}

# expect STATUS MESSAGE ATTRIBUTES [PSPROCESS-ARGUMENT]...
expect() {
  limit "${@:3}"
  expect_status "$1"
  cat out err >both
  expect_in both "$2"
}

# runs FOLDER SED-SCRIPT SAMPLES...: copies of the stored profile, with that many samples each.
runs() {
  local number=0 samples
  mkdir "$1"
  for samples in "${@:3}"; do
    sed "s/k:run=\"/&$1$((++number))/; s/>256</>$samples</; s/ n=\"256\"/ n=\"$samples\"/
      s/k:total=\"[0-9]*\"/k:total=\"$((samples * 770371))\"/; $2" "$stored" >"$1/$number.xml"
  done
}

test_a_run_that_failed_cannot_be_judged_unless_all_end_alike() {
  runs good '' 256 257 255
  runs failed 's/k:exit="0"/k:exit="3"/' 20 21 19
  runs also 's/k:exit="0"/k:exit="3"/' 20 21 19
  runs killed 's/k:exit="0"/k:signal="9"/' 256 257 255
  local relative='event="task-clock" max-increase="5%"' absolute='event="task-clock" max="1e12"'
  expect 2 'a run of callers failed: its exit status is 3, not 0' "$relative" --baseline good failed
  expect 2 'a baseline run of callers failed' "$relative" --baseline failed good
  expect 2 'a baseline run of callers was killed by signal 9' "$relative" --baseline killed good
  expect 2 'exit-status="3"' "$absolute" failed
  expect 0 kept "$relative" --baseline also failed
  root='exit-status="3"' expect 0 kept "$absolute" failed
  root='exit-status="3"' expect 2 'is 0, not 3' "$absolute" good
  xmllint --noout --schema "$source_dir/share/xml/schemas/budget.xsd" budget.xml
  root='exit-status="many"' expect 2 'from 0 to 255' "$absolute" good

  psprocess --baseline good failed >text
  expect_in text 'there are no verdicts, since a run of callers failed'
  expect_match text '-92\.2% .* unknown  leaf$'
}

test_a_limit_is_judged_only_where_no_gap_could_change_the_verdict() {
  local gap
  # Each hides as much again as was seen.
  runs lost 's/k:lost="0"/k:lost="256"/; s/k:total="[0-9]*"/k:total="394429952"/' 256
  runs unsampled 's/k:total="[0-9]*"/k:total="394429952"/' 256
  runs multiplexed 's/k:total="[0-9]*"/k:total="394429952" k:measured="0.5"/' 256
  for gap in lost unsampled multiplexed; do
    expect 1 BROKEN 'function="leaf" event="task-clock" max="150M"' $gap
    expect 2 'up to 197,214,976 may be missing' 'function="leaf" event="task-clock" max="300M"' $gap
    expect 0 kept 'function="leaf" event="task-clock" min="150M" max="400M"' $gap
    expect 2 'cannot be judged' 'function="leaf" event="task-clock" min="300M"' $gap
    expect 1 BROKEN 'function="leaf" event="task-clock" min="400M"' $gap
    # The run's total was counted, not sampled.
    expect 0 kept 'event="task-clock" max="395M"' $gap
  done
  runs old '' 256 257 255
  runs new 's/k:lost="0"/k:lost="50"/' 256 257 255
  expect 2 'samples were lost' 'function="leaf" event="task-clock" max-increase="5%"' --baseline old new
  expect 0 kept 'function="leaf" event="task-clock" max-increase="25%"' --baseline old new
  expect_match out 'unknown  leaf$'
}

test_processes_with_no_agent_are_a_gap_of_known_size() {
  compile spin
  psrun -q --engine timer -c profile -o out.xml sh -c './spin 100; env -i ./spin 400'
  expect 1 BROKEN 'function="spin" event="task-clock" max="50M"' out.xml
  expect 2 "ran without the timer engine's agent" 'function="spin" event="task-clock" max="300M"' out.xml
  expect 0 kept 'function="spin" event="task-clock" max="2G"' out.xml
  expect 0 kept 'event="task-clock" max="2G"' out.xml
}

test_system_time_is_no_gap_in_the_user_domain() {
  runs busy 's/k:total="[0-9]*"/k:total="597214976"/; s/<systemtime>0.000000/<systemtime>0.400000/' 256
  expect 0 'of system time' 'function="leaf" event="task-clock" max="200M"' busy
}

test_runs_that_have_lost_their_names_hide_a_function() {
  compile spin
  mkdir runs
  psrun -q --repeat 3 -c profile -o runs/ ./spin 100
  compile spin -Wl,--build-id=0x1234567812345678
  psrun -q -c profile -o runs/ ./spin 100
  expect 2 'samples of spin have no names' 'function="spin" event="task-clock" max="50M"' runs
  expect 0 kept 'function="spin" event="task-clock" max="500M"' runs
}

test_regions_whose_memory_ran_out_keep_no_limit() {
  # shellcheck disable=SC2016 # the note has backquotes
  local note='The memory for regions and call counts ran out, so some are missing; check `ulimit -v` and `ulimit -f`.'
  for element in '<k:note kind="regions-full">' '<k:note>'; do
    sed "s|</hwpceventdata>|$element$note</k:note>&|" "$tests_dir/fixtures/format-1/regions.report.xml" >full.xml
    expect 2 'any amount may be missing' 'region="solve" event="calls" max="1000"' full.xml
    expect 1 BROKEN 'region="solve" event="calls" max="2"' full.xml
    expect 0 kept 'event="page-faults" max="1e9"' full.xml
  done
}

test_a_change_over_its_limit_in_too_few_runs_is_undecided() {
  runs old '' 1000 1100
  runs new '' 1300 1430
  local bound='function="leaf" event="task-clock" max-increase="5%"' runs
  expect 0 'UNDECIDED budget.xml:2: task-clock in function leaf of callers changed by +30.0%' "$bound" --baseline old new
  expect_not_in out kept
  expect_in err 'budget undecided'
  runs=$(sed -n 's/.*About \([0-9]*\) runs a side would tell.*/\1/p' err)
  expect_between "$runs" 3 5
  root='undecided="fail"' expect 2 UNDECIDED "$bound" --baseline old new
  limit "$bound" --format json --baseline old new
  expect_in out '"outcome": "undecided"'
  # That many runs, as noisy, do tell.
  runs more_old '' 1000 1100 1000 1100
  runs more_new '' 1300 1430 1300 1430
  expect 1 BROKEN "$bound" --baseline more_old more_new
}

test_a_function_includes_its_openmp_bodies_and_clones() {
  need_command valgrind
  local steps
  for steps in 2 20; do
    ${CC:-cc} -O2 -g -fopenmp -DSTEPS=$steps -DTHREADS=1 -o app "$programs/function_parts.c" || skip "the compiler has no OpenMP"
    psrun -q --engine simulated -e PAPI_BR_CN -t 1 -o raw.xml ./app
    psprocess -x -o $steps.xml raw.xml
  done
  expect 1 'in function parallel of app changed by +' 'function="parallel" event="PAPI_BR_CN" max-increase="500%"' --baseline 2.xml 20.xml
  expect 0 kept 'function="parallel" event="PAPI_BR_CN" min="2M" max="2.3M"' 20.xml
  expect 0 kept 'function="cloned" event="PAPI_BR_CN" min="20k" max="20.1k"' 20.xml
  expect 0 kept 'function="cloned" event="PAPI_BR_CN" max-increase="901%"' --baseline 2.xml 20.xml
}

test_no_openmp_thread_spins_in_a_simulation() {
  need_command valgrind
  ${CC:-cc} -O2 -g -fopenmp -DSTEPS=2 -DTHREADS=2 -o app "$programs/function_parts.c" || skip "the compiler has no OpenMP"
  unset OMP_WAIT_POLICY
  run psrun --repeat 3 --engine simulated -e PAPI_TOT_INS -t 1 -o out.xml ./app
  expect_in out.xml OMP_WAIT_POLICY
  # Spinning would take millions of instructions.
  psprocess out.xml >text
  expect_between "$(cell text Module 1 '.*lib[gi]?omp.*')" 1 300000
}

test_callees_make_a_limit_inclusive() {
  expect 0 'in function main, with its callees, of callers is 197,214,976' 'function="main" event="task-clock" callees="yes" max="200M"' "$stored"
  xmllint --noout --schema "$source_dir/share/xml/schemas/budget.xsd" budget.xml
  expect 1 BROKEN 'function="main" event="task-clock" callees="yes" max="190M"' "$stored"
  expect 2 'was not measured' 'function="main" event="task-clock" max="200M"' "$stored"
  sed 's|<k:stack n="256">\(.*\)|<k:stack n="156">\1<k:stack n="100" truncated="yes">1</k:stack>|' "$stored" >cut.xml
  expect 2 'some stacks lack callers' 'function="main" event="task-clock" callees="yes" max="150M"' cut.xml
  expect 2 'psrun -g' 'function="host" event="task-clock" callees="yes" max="1"' "$tests_dir/fixtures/format-1/ranks.report.xml"
  expect 2 'fits only a limit on a function' 'event="task-clock" callees="yes" max="1"' "$stored"
}

test_sides_that_were_named_differently_compare_no_function() {
  need_command valgrind
  compile pages
  psrun -q --engine simulated -e PAPI_TOT_INS -t 1 -o raw.xml ./pages 20000
  psprocess -x -o plain.xml raw.xml
  sed 's/ k:inlines="no"//' plain.xml >early.xml
  for baseline in plain.xml early.xml; do
    psprocess --inline --baseline $baseline raw.xml >text
    expect_in text 'only some reports were named with --inline'
    expect_not_in text 'touch_pages'
    expect 2 'cannot be compared' 'function="touch" event="PAPI_TOT_INS" max-increase="5%"' --inline --baseline $baseline raw.xml
  done
  psprocess --inline --html --baseline plain.xml raw.xml >page.html
  expect_in page.html '"why_none":"The functions cannot be compared'
  psprocess --inline plain.xml >text
  expect_in text '--inline has no effect'
  psprocess --inline -x raw.xml | sed 's/ k:inlines="yes"//' >early.xml
  psprocess --inline --baseline early.xml raw.xml >text
  expect_match text '\+0\.0% .* same  touch_pages$'
}

test_against_runs_old_and_new_by_turns() {
  compile pages
  for side in old:2000 new:2400; do
    printf '#!/bin/sh\necho %s "$@" >>order\nexec ./pages %s\n' "${side%:*}" "${side#*:}" >"${side%:*}"
    chmod +x "${side%:*}"
  done
  run psrun --against ./old --repeat 3 -e page-faults -o runs/ ./new 'a b'
  expect_status 0
  expect_in err 'next: psprocess --baseline runs/baseline/ runs/current/'
  expect_equal "$(xargs -d '\n' <order)" 'old a b new a b old a b new a b old a b new a b'
  psprocess --baseline runs/baseline runs/current >text
  expect_in text '(new: 3 runs before, 3 after)'
  expect_match text '\+1[0-9]\.[0-9]% .* higher  page-faults$'
  expect_not_in text WARNING

  mkdir first second
  psrun -q --repeat 2 -e page-faults -o first/ ./old
  psrun -q --repeat 2 -e page-faults -o second/ ./new
  psprocess --baseline first second >text
  expect_in text 'did not interleave'

  expect_refusal 125 '-o DIR/' psrun --against ./old -o out.xml touch ran
  expect_refusal 127 absent psrun --against ./absent -o runs/ touch ran
  expect_refusal 125 --pid psrun --against ./old -o runs/ --pid 1
}

test_a_side_of_several_builds_is_pointed_out() {
  mkdir runs
  for flag in -O1 -O2; do
    compile pages $flag
    psrun -q -e page-faults -o runs/ ./pages 10
  done
  psprocess --baseline runs runs >text
  expect_in text 'the new runs of pages are of 2 builds'
}

run_tests "$@"
