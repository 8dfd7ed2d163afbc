#!/usr/bin/env bash
# Whose code the cost is: categories, --own-code, OpenMP's regions, MPI, --focus and --ignore.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# share_by KEYS JQ-CONDITION [PSPROCESS-ARGUMENT]...: the percentage in the rows that pass.
share_by() {
  psprocess --format json --by "$1" "${@:3}" |
    jq ".tables[0].rows | 100 * ([.[] | select($2) | .values[0]] | add // 0) / ([.[].values[0]] | add)"
}

test_each_engine_credits_a_library_to_the_line_that_called_it() {
  compile copies
  profile -g ./copies
  local line
  line=$(line_of copies.c '/* copies */')
  expect_between "$(share_by category '.category == "library"' report.xml)" 90 100
  psprocess --own-code report.xml >text
  expect_between "$(cell text Function:File:Line 2 "copy:.*copies.c:$line")" 90 100
  expect_match text "^ *[0-9]+ +(9|10)[0-9]\...%  memcpy at copies.c:$line in copy$"
  expect_in text 'Own code is that of copies,'
  expect_match text "^copy has .* of the CPU time, mostly in memcpy at copies.c:$line\.$"
  expect_between "$(psprocess --own-code --format folded report.xml | stack_share ';main;copy [0-9]')" 90 100
  psprocess --own-code --asm --annotate=copy report.xml >text
  expect_match text '(9|10)[0-9]\...%.*(call|bl).*memcpy@plt'
  expect_refusal 2 'stores reports whole' psprocess --own-code -x report.xml
}

test_the_user_can_change_what_is_own() {
  compile copies
  profile -g ./copies
  expect_between "$(share_by category '.category == "own"' --own 'libc\.so' report.xml)" 90 100
  psprocess --own-code --not-own '^copy$' report.xml >text
  expect_between "$(share_of text main)" 90 100
  expect_match text 'copy at copies.c:[0-9]+ in main$'
  expect_refusal 2 'not a regular expression' psprocess --own '(' report.xml
}

test_with_no_stacks_a_library_keeps_its_samples_and_the_text_says_so() {
  compile copies
  profile ./copies
  forget_queueing
  expect_between "$(share_by category '.category == "library"' report.xml)" 90 100
  expect_match text '^To see which of your lines call those: psrun -c profile -g ./copies$'
  psprocess --own-code report.xml >text
  expect_match text '(9|10)[0-9]\..% of the samples have no own code on their stacks.*psrun -g'
}

test_a_static_c_library_is_no_own_code() {
  compile copies -static 2>err || skip "there is no static C library"
  need_perf
  profile -g ./copies
  expect_between "$(share_by category,call '.category == "library" and (.call | startswith("mem"))' report.xml)" 90 100
}

test_code_from_system_headers_goes_to_the_line_that_uses_it() {
  compile geometry
  profile -g ./geometry
  psprocess --own-code report.xml >text
  expect_between "$(cell text File 2 '.*geometry.cpp')" 97 100
  # Its comparison is the user's own, though it is inlined into the library's code.
  expect_between "$(cell text Function:File:Line 1 ".*geometry.cpp:$(line_of geometry.cpp '// sort')")" 20 10000
  psprocess report.xml >text
  expect_between "$(cell text File 2 '.*geometry.cpp')" 0 96
}

expect_wait_at_the_uneven_region() {
  local line
  line=$(line_of uneven_regions.c '/* uneven */')
  # Spinning is CPU time, however many CPUs there are.
  OMP_WAIT_POLICY=active KMP_USE_YIELD=0 profile -g ./uneven_regions "$@"
  expect_between "$(share_by category '.category == "openmp"' report.xml)" 10 95
  psprocess --own-code --format json --by category,line report.xml >lines.json
  expect_equal "$(jq -r '[.tables[0].rows[] | select(.category == "openmp")][0].line | sub(".*/"; "")' lines.json)" "uneven_regions.c:$line"
  expect_match text "^The OpenMP runtime has .* threads waiting.* at the region in uneven at uneven_regions.c:$line\.$"
  expect_equal "$(sed -n '/^Function Summary/,/^$/p' text | grep -c 'even\|omp_outlined\|_omp_fn')" 2
  psprocess --callgraph report.xml >text
  ! grep 'even (recursive)' text || fail "a body seems to call itself"
}

test_each_engine_credits_a_wait_to_its_region_with_gccs_runtime() {
  CC=gcc compile uneven_regions -fopenmp
  expect_wait_at_the_uneven_region 4 100000000
  expect_between "$(psprocess --format folded report.xml 2>err | stack_share ';uneven._omp_fn.0;[^;]*gomp')" 10 95
  psprocess --clones report.xml >text
  expect_between "$(share_of text 'uneven._omp_fn.0')" 2 60
}

test_a_wait_is_credited_to_its_region_with_clangs_runtime() {
  need_command clang
  CC=clang compile uneven_regions -fopenmp 2>err || skip "clang has no OpenMP runtime here"
  ldd uneven_regions >libraries
  grep -q 'lib[gi]\?omp.* => /' libraries || skip "clang's OpenMP runtime cannot be loaded"
  expect_wait_at_the_uneven_region 4 100000000
  ! grep -q libomp libraries || expect_in text 'OpenMP workers is inferred'
}

test_an_uneven_load_shows_as_time_in_mpi() {
  need_command mpirun
  need_command mpicc
  CC=mpicc compile uneven_ranks
  mkdir runs
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_oob_tcp_if_include=lo mpirun --oversubscribe --mca btl self,vader --mca pml ob1 \
    --mca mpi_yield_when_idle 0 -np 2 psrun -q -g -o runs/ ./uneven_ranks
  psprocess --by rank runs >text
  expect_match text "^MPI has .* is in MPI_Allreduce from total_of at uneven_ranks.c:$(line_of uneven_ranks.c '/* waits */')\.$"
  expect_match text '^The load is uneven: rank 1 has [4-7][0-9]% more work than the mean rank, so rank 0 is'
  expect_match text '^ *own .* mpi .*Rank$'
  psprocess --format json --by rank runs | jq -r '.parts[0].spread.rows[] | select(.scope == "category") | "\(.place) \(.values | join(" "))"' >rows
  expect_between "$(awk '$1 == "own" { print $3 / $2 }' rows)" 3.5 4.5
  expect_between "$(awk '$1 == "mpi" { print $2 / ($3 + 1) }' rows)" 2 1e12
  psprocess --summary runs >text
  expect_match text '^To see (each rank: psprocess --by rank runs|what it waits for: mpirun -n 2 psrun .*)$'
}

test_focus_and_ignore_apply_to_every_view_and_say_what_they_kept() {
  compile ratio
  profile -g ./ratio 100
  local three all
  three=$(psprocess --format folded report.xml | awk '/three_parts/ { sum += $NF } END { print sum }')
  all=$(psprocess --format json report.xml | jq '.parts[0].profile.samples')
  psprocess --focus '^three' report.xml >text
  expect_equal "$(samples_in text '.*')" "$three"
  expect_match text "FILTERED: --focus '?\^three'? kept [0-9.]+% of .*\($three of $all samples\)"
  expect_match text 'kept [0-9]+% of the CPU time'
  expect_percent_after <(grep FILTERED text) 'kept ' "$(jq -n "100 * $three / $all")"
  expect_percent_after <(grep -E 'kept [0-9]+% of the CPU time' text) 'kept ' "$(jq -n "100 * $three / $all")"
  expect_not_in text unexplained
  expect_equal "$(psprocess --format json --ignore three report.xml | jq '.parts[0].profile.samples')" $((all - three))
  expect_equal "$(psprocess --format json --focus main --ignore one_part --focus three report.xml |
    jq '[.parts[0].profile.functions[].function] | index("one_part")')" null
  local view
  for view in --callgraph --annotate --timeline --by=thread,function --by=thread --format={folded,csv,callgrind,perf-script} --html; do
    run psprocess "$view" --focus three report.xml
    expect_status 0
    expect_in out three_parts
    # The page holds the source around it.
    [ "$view" = --html ] || [ "$view" = --annotate ] || expect_not_in out one_part
    grep -qa FILTERED out err || fail "$view does not say what it kept"
  done
  expect_refusal 2 'left no sample' psprocess --focus absent report.xml
  expect_refusal 2 'stores reports whole' psprocess --focus three -x report.xml
}

test_a_filter_applies_to_both_sides_and_to_budgets() {
  compile ratio
  mkdir old new
  psrun -q -g -o old/ ./ratio 50
  psrun -q -g -o new/ ./ratio 50
  psprocess --ignore three --baseline old new >text
  expect_in text one_part
  expect_not_in text three_parts
  local event
  event=$(psprocess --format json new | jq -r '.parts[0].profile.event.name')
  echo "<ps_hwpc_budget><limit event='$event' max='0'/></ps_hwpc_budget>" >budget.xml
  run psprocess --format json --focus one_part --budget budget.xml new
  expect_status 1
  expect_equal "$(jq -r '.budget[0].text | capture("is (?<n>[0-9,]+)").n | gsub(","; "")' out)" \
    "$(jq '.parts[0].profile | .samples * .threshold' out)"
}

run_tests "$@"
