#!/usr/bin/env bash
# Events side by side, and tables by any keys.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# value FILE COLUMN JQ-CONDITION: the sum over the rows of the first table that meet the condition.
value() {
  # From 1.7, jq prints a number as it was written, unless it has computed with it.
  jq --arg name "$2" ".tables[0] | (.columns | map(.name) | index(\$name)) as \$column
    | [.rows[] | select($3) | .values[\$column]] | add | if . then . + 0 else . end" "$1"
}

two_events() {
  need_command jq
  need_perf
  compile two_costs
  psrun -q -c "$programs/two_costs.xml" -o report.xml ./two_costs
}

test_two_events_of_one_run_are_columns_with_their_metric() {
  two_events
  psprocess --format json report.xml >out.json
  expect_equal "$(jq -c '[.tables[] | .by, [.columns[] | [.name, .kind, .unit, .origin]]]' out.json)" \
    '[["function"],[["task-clock","event","ns","measured"],["page-faults","event","","measured"],["per_ms","metric","","measured"]]]'
  expect_between "$(value out.json task-clock '.function == "spin"')" 240e6 330e6
  expect_equal "$(value out.json page-faults '.function == "fault"')" 3000
  expect_equal "$(value out.json per_ms '.function == "spin"')" 0
  expect_equal "$(value out.json per_ms '.function == "main"')" null
  expect_equal "$(jq '.parts | length' out.json)" 2

  psprocess report.xml >text
  expect_match text '^ *measured +measured +measured  Function$'
  expect_match text ' 3,000 +9[0-9]\.[0-9]+% .* fault$'
  expect_match text " 3,000 .* fault:.*work.h:$(line_of work.h 'the faulting line')$"
  psprocess --annotate=fault report.xml >text
  expect_match text ' 3,000 100\.00% .*the faulting line'
  psprocess --asm --annotate=fault report.xml >text
  expect_match text ' 3,000 100\.00% .*:  (mov|str)'
  psprocess --format csv --by line report.xml >out.csv
  expect_match out.csv '^line,function,file,module,task-clock,task-clock origin,page-faults,page-faults origin,per_ms,'
  expect_match out.csv "work.h:$(line_of work.h 'the faulting line'),fault,.*,measured,3000,measured,"
}

test_a_timed_and_a_simulated_run_of_one_build_are_joined() {
  need_command jq
  need_command valgrind
  compile ratio
  psrun -q --repeat 2 -c profile -o time.xml ./ratio 30
  psrun -q --engine simulated -e PAPI_TOT_INS,PAPI_L2_TCM -t 1 -o misses.xml ./ratio 30
  psprocess -x -o named.xml misses.xml
  for simulated in misses.xml named.xml; do
    psprocess --format json time.xml $simulated >out.json
    expect_equal "$(jq -c '[.tables[].columns[] | [.origin, .mean_of_runs]][:3]' out.json)" \
      '[["measured",2],["simulated",1],["simulated",1]]'
    expect_equal "$(jq -c '.tables[0].columns[] | select(.name == "l2_mpki") | .origin' out.json)" '"simulated"'
    # 30 rounds have 38,500,000 steps, of which three_parts runs three times as many.
    local one three
    one=$(value out.json PAPI_TOT_INS '.function == "one_part"')
    three=$(value out.json PAPI_TOT_INS '.function == "three_parts"')
    expect_between "$((1000 * three / one))" 2995 3005
    expect_between "$one" 77e6 200e6
    expect_between "$(value out.json l2_mpki '.function == "three_parts"')" 0 0.001
  done
  psprocess time.xml misses.xml >text
  expect_match text 'mean of 2 +simulated, mean of 1'
}

test_builds_that_differ_are_never_joined() {
  need_command jq
  need_perf
  compile pages
  psrun -q -e page-faults -t 1 -o raw.xml ./pages 100
  psprocess -x -o old.xml raw.xml
  compile pages -O1
  psrun -q -c profile -o new.xml ./pages 100
  psprocess --format json old.xml new.xml >out.json
  expect_equal "$(jq -c '[.tables[].columns | length]' out.json)" '[1,1]'
  psprocess old.xml new.xml >text
  expect_in text 'their builds of pages differ'
  expect_not_in text 'Events by function'
  psprocess --format csv --by function old.xml new.xml >out.csv
  expect_match out.csv '^touch,[^,]*,,,100,measured,'
}

test_each_engine_any_profile_splits_by_thread_with_names() {
  need_command jq
  compile two_costs
  profile ./two_costs
  psprocess -x -o named.xml report.xml
  for report in report.xml named.xml; do
    psprocess --format json --by thread,function $report >out.json
    expect_between "$(value out.json "$(jq -r '.tables[0].columns[0].name' out.json)" \
      '(.thread | test("^.*:[0-9]+\\.1 spinner$")) and .function == "spin"')" 1 400e6
    expect_equal "$(jq '[.tables[0].rows[] | select(.function == "spin")] | length' out.json)" 1
  done
  psprocess --by thread report.xml >text
  expect_match text '%  [^ ]+:[0-9]+\.1 spinner$'
}

test_threads_have_their_exact_page_faults_and_their_spread() {
  two_events
  psprocess --format json --by thread report.xml >out.json
  expect_between "$(value out.json page-faults '.thread | endswith(".2 faulter")')" 3000 3050
  expect_equal "$(jq -r '.parts[0].spread.rows[] | select(.place == "fault") | .highest[-2:], .max + 0' out.json | xargs)" '.2 3000'
}

test_each_engine_processes_are_named_by_their_command_lines() {
  need_command jq
  compile ratio
  profile sh -c './ratio 200 "a b" & ./ratio 500 slow.cpp; wait'
  psprocess --format json --by process report.xml >out.json
  expect_match <(jq -r '.tables[0].rows[0].process' out.json) '^[^ ]+:[0-9]+ \./ratio 500 slow\.cpp$'
  expect_match <(jq -r '.tables[0].rows[1].process' out.json) "^[^ ]+:[0-9]+ \./ratio 200 'a b'$"
}

test_counts_split_by_their_labels_and_never_by_code() {
  need_command jq
  compile pages
  psrun -q -f -e page-faults -o counts.xml ./pages 2000 child 500
  psprocess --format json --by process counts.xml >out.json
  expect_between "$(jq '.tables[0].rows[0].values[0]' out.json)" 2000 2400
  expect_between "$(jq '.tables[0].rows[1].values[0]' out.json)" 500 700
  expect_refusal 2 'psrun -c profile' psprocess --by function counts.xml
}

test_wrong_keys_are_refused_with_the_right_ones() {
  local report=$tests_dir/fixtures/format-1/processed.report.xml
  expect_refusal 2 "did you mean 'function'" psprocess --by thread,functoin "$report"
  expect_refusal 2 'given twice' psprocess --by line,line "$report"
  expect_refusal 2 'has no rank' psprocess --by rank,function "$report"
  expect_refusal 2 'has no regions' psprocess --by region,function "$report"
  expect_refusal 2 'cannot show' psprocess --by thread,function --format folded "$report"
}

test_many_reports_go_into_one_document_and_out_again() {
  local fixture=$tests_dir/fixtures/format-1/processed.report.xml
  mkdir many
  # More than is kept in memory, of either the document or its reports.
  awk '{ text = text $0 "\n" } END { split(text, halves, /<pid>[0-9]+/)
    for (pid = 3000; pid > 0; pid--) { file = "many/" pid ".xml"; printf "%s<pid>%d%s", halves[1], pid, halves[2] >file; close(file) } }' "$fixture"
  psprocess --combine -o all.xml many
  expect_between "$(wc -c <all.xml)" 9e6 1e9
  sed -n 's/ *<pid>\(.*\)<.*/\1/p' all.xml | diff - <(seq 3000)
  psprocess all.xml >text
  expect_equal "$(samples_in text leaf)" $((3000 * 256))
  expect_refusal 2 'set TMPDIR' bash -c "trap '' XFSZ; ulimit -f 100; exec psprocess --combine -o none.xml many"
  [ ! -e none.xml ] || fail 'a partial document was left'
}

test_pprof_gets_the_addresses_that_lead_back_into_the_file() {
  need_command protoc
  local proto=/usr/share/gocode/src/github.com/google/pprof/proto flags
  [ -f $proto/profile.proto ] || skip "pprof's profile.proto is not installed"
  for flags in -pie -no-pie; do
    compile ratio $flags
    profile ./ratio 30
    psprocess --format pprof report.xml | gunzip | protoc -I$proto --decode perftools.profiles.Profile profile.proto >decoded
    # As pprof does it: from the address to a place in the file, by its mapping.
    local start offset address
    read -r start offset < <(awk '/memory_start/ { start = $2 } /file_offset/ { offset = $2 } /filename/ { print start, offset + 0; exit }' decoded)
    address=$(awk '/address:/ { print $2; exit }' decoded)
    local pc text_address text_offset
    pc=$(xpath report.xml "//module[contains(@file, 'ratio')]//sample[1]/@pc")
    read -r text_address text_offset < <(objdump -h ratio | awk '$2 == ".text" { print $4, $6 }')
    expect_equal $((address - start + offset)) $((0x$pc - 0x$text_address + 0x$text_offset))
  done
}

run_tests "$@"
