#!/usr/bin/env bash
# --data in each view, with the other features, and where it cannot see everything.
# shellcheck source=tests/e2e/data_lib.sh
. "$(dirname "$0")/data_lib.sh"

sharing() {
  record ./counters "$1"
  psprocess --sharing --format json report.xml >sharing.json
  jq -r '.sharing | map("\(.kind) \(.data) \(.threads) \([.writes[].offset] | unique)") | join(";")' sharing.json
}

test_each_engine_neighbouring_counters_share_a_line_and_padded_ones_do_not() {
  need_command jq
  compile counters
  expect_equal "$(sharing 128)" ''
  expect_equal "$(sharing 0)" 'true counters 2 [0]'
  expect_equal "$(sharing 8)" 'false counters 2 [0,8]'
  psprocess --sharing report.xml >text
  expect_in text 'False sharing of counters: 2 threads'
  expect_match text "\.1 +8-15 +counters +bump  counters.c:$(line_of counters.c '/* bumps */')"
  psprocess -x -o named.xml report.xml
  psprocess --sharing named.xml report.xml >text
  expect_in text 'False sharing of counters: 2 threads'
}

test_a_listing_names_the_objects_of_its_lines() {
  compile objects
  record ./objects globals
  psprocess --annotate=gather report.xml >text
  expect_match <(grep -A1 gathers text) 'data: big [0-9]+%'
}

test_processed_merged_and_split_reports_keep_their_objects() {
  compile objects
  MILLISECONDS=100 record -g -p ./objects heap
  local name size
  name=$(site objects.c "heap's big")
  size=$(about "$name" bytes)
  psprocess -x -o named.xml report.xml
  xmllint --noout --schema "$source_dir/share/xml/schemas/report.xsd" report.xml named.xml
  expect_equal "$(psprocess --format json named.xml | jq -c .data)" "$(jq -c .data rows.json)"
  MILLISECONDS=100 psrun -q -g --data -o again.xml ./objects heap
  psprocess --format json --by data,thread named.xml again.xml >rows.json
  expect_equal "$(about "$name" bytes)" "$size"
  expect_equal "$(jq --arg name "$name" '[.tables[0].rows[] | select(.data == $name)] | length' rows.json)" 2
  psprocess --format csv --by data again.xml >out.csv
  expect_in out.csv "$name"
}

test_runs_are_compared_by_object() {
  need_command jq
  compile objects
  mkdir old new
  MILLISECONDS=60 psrun -q --data --repeat 3 -o old/ ./objects globals
  MILLISECONDS=400 psrun -q --data --repeat 3 -o new/ ./objects globals
  psprocess --format json --baseline old new >out.json
  expect_equal "$(jq -r '.comparison.programs[0].changes[] | select(.scope == "data" and .place == "big") | .verdict' out.json)" higher
  MILLISECONDS=60 psrun -q -c profile -o plain.xml ./objects globals
  psprocess --baseline plain.xml new >text
  expect_in text 'Data is not compared'
  expect_not_in text 'Data: task-clock'
}

test_a_static_program_has_its_globals_and_says_what_it_lacks() {
  need_perf
  compile objects -static
  record ./objects globals search stack
  expect_blamed gather big indexes out small
  expect_blamed follow '[stack]'
  expect_between "$(share search '.data == "[unknown]"')" 85 100
  expect_between "$(share search '.data == "[unknown]" or .data == "[no memory access]"')" 95 100
  expect_in text 'Heap blocks are [unknown]: the program is statically linked'
}

test_a_running_program_has_its_mapped_files() {
  need_perf
  need_command jq
  compile objects
  MILLISECONDS=60000 ./objects file &
  wait_until test -s table
  run psrun --data --pid $! --duration 1.5 -o report.xml
  kill $!
  if grep -q ptrace_scope err; then skip 'this user may not attach'; fi
  psprocess --format json --by data,function report.xml >rows.json
  expect_blamed follow "$(pwd -P)/table"
  expect_in err 'Heap blocks are [unknown]: the program was running already'
}

test_sanitized_programs_run_as_they_do_alone() {
  need_plain_build
  local sanitizer
  for sanitizer in address thread; do
    { compile sanitized -fsanitize=$sanitizer && ./sanitized; } || skip "-fsanitize=$sanitizer does not work here"
    record ./sanitized
    expect_in text 'a sanitizer manages them'
    record sh -c './sanitized; exit $?'
    expect_in text 'has a malloc of its own'
  done
}

test_a_config_can_ask_for_data() {
  sed 's/class="PAPI"/& data="yes"/' "$source_dir"/share/xml/*/profile.xml >own.xml
  xmllint --noout --schema "$source_dir/share/xml/schemas/config.xsd" own.xml
  psrun -q -c ./own.xml -o report.xml true
  expect_equal "$(attribute report.xml data)" yes
}

test_what_has_no_data_says_so() {
  expect_refusal 125 'this run counts' psrun --data -c default touch ran
  echo '<ps_hwpc_eventlist data="yes"><ps_hwpc_event name="task-clock"/></ps_hwpc_eventlist>' >own.xml
  expect_refusal 125 'only samples have data' psrun -c ./own.xml touch ran
  profile true
  expect_not_in report.xml k:object
  expect_refusal 2 'psrun --data' psprocess --by data report.xml
  expect_refusal 2 'psrun --data' psprocess --sharing report.xml
  need_perf
  psrun --data -e alignment-faults -t 1 -o report.xml true 2>err
  expect_in err 'The data of alignment-faults is [unknown]'
}

run_tests "$@"
