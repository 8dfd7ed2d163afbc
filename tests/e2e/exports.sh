#!/usr/bin/env bash
# Each export, as its real reader sees it, has the totals of the text.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# Leaves the text's figures in $total, $leaf and $parent.
measure() {
  compile callers
  profile "$@" ./callers parents
  total=$(xpath report.xml //totalsamples) leaf=$(samples_in text leaf)
  [ $# = 0 ] || parent=$(psprocess --callgraph report.xml | awk '$5 == "three_parts" && $2 ~ /%/ && $4 ~ /%/ { print $1 }')
}

test_json() {
  need_command jq
  measure -g
  psprocess --format json report.xml >out.json
  expect_equal "$(jq -c '[.format, (.parts[0].profile | .samples, (.modules, .files, .functions, .lines | map(.samples) | add))]' out.json)" \
    "[1,$total,$total,$total,$total,$total]"
  expect_equal "$(jq '.parts[0].profile.call_graph[] | select(.function == "three_parts").inclusive' out.json)" "$parent"
  with_pmu none psrun -q -a $'"\x1b\xff' -o counts.xml true
  psprocess --format json counts.xml >out.json
  expect_equal "$(jq '.parts[0].counts.events[] | select(.name == "page-faults").value' out.json)" "$(count_of counts.xml page-faults)"
  expect_equal "$(jq -r '.parts[0] | .method.unavailable[0].event, .execution.annotation' out.json | paste -s)" $'PAPI_TOT_CYC\t"\\x1b\\xff'
}

csv() {
  need_command python3
  python3 -c "import csv; rows = list(csv.DictReader(open('out.csv', newline=''))); print($1)"
}

test_csv() {
  measure
  psprocess -x report.xml | sed 's/name="leaf"/name="=SUM(1,\&quot;2\&quot;)"/' | psprocess --format csv - >out.csv
  expect_equal "$(csv "sum(int(row['samples']) for row in rows if row['kind'] == 'line')")" "$total"
  expect_equal "$(csv "rows[0]['function']")" "'=SUM(1,\"2\")"
  psprocess --format csv --baseline report.xml report.xml >out.csv
  expect_equal "$(csv "[(row['before'], row['change']) for row in rows if row['place'] == 'leaf']")" "[('${leaf}000000', '0')]"
  psprocess --format csv --by process report.xml >out.csv
  expect_equal "$(csv "[row['max'] for row in rows if row['place'] == 'leaf']")" "['${leaf}000000']"
}

test_folded_stacks() {
  measure -g
  psprocess --format folded report.xml >out
  expect_equal "$(awk '{ sum += $NF } END { print sum }' out)" "$total"
  expect_equal "$(awk '/;main;three_parts[; ]/ { sum += $NF } END { print sum }' out)" "$parent"
  measure
  psprocess --format folded report.xml >out
  expect_match out "^leaf $leaf\$"
}

test_callgrind() {
  need_command callgrind_annotate
  measure -g
  psprocess --format callgrind -o out.callgrind report.xml
  cost_of() { callgrind_annotate --auto=no --threshold=100 "${@:2}" out.callgrind 2>err | grep -F "$1" | awk '{ gsub(",", ""); sum += $1 } END { print sum }'; }
  expect_equal "$(cost_of 'PROGRAM TOTALS') $(cost_of ':leaf') $(cost_of ':three_parts' --inclusive=yes)" "$total $leaf $parent"
  expect_equal "$(cat err)" ''
}

test_pprof() {
  need_command protoc
  local proto=/usr/share/gocode/src/github.com/google/pprof/proto
  [ -f $proto/profile.proto ] || skip "pprof's profile.proto is not installed"
  measure -g
  psprocess --format pprof -o out.pb.gz report.xml
  gunzip <out.pb.gz | protoc -I$proto --decode perftools.profiles.Profile profile.proto >out
  expect_equal "$(awk '$1 == "value:" && n++ % 2 == 0 { sum += $2 } END { print sum }' out)" "$total"
  # From each sample's first location, to its function, to that one's name.
  expect_equal "$(awk '/^[a-z_]+ \{/ { kind = $1; first = "" } $1 == "string_table:" { text[strings++] = $2 }
    $1 == "id:" { id = $2 } $1 == "function_id:" { function_of[id] = $2 } kind == "function" && $1 == "name:" { name[id] = $2 }
    $1 == "location_id:" && first == "" { first = $2 } $1 == "value:" && first != "done" { at[first] += $2; first = "done" }
    END { for (place in at) if (text[name[function_of[place]]] == "\"leaf\"") sum += at[place]; print sum }' out)" "$leaf"
}

test_formats_with_no_room_for_notes_print_them() {
  compile spin
  with_pmu none psrun -q -c papi_profile_cycles -o report.xml ./spin 50
  for format in folded pprof callgrind; do
    run psprocess --format $format report.xml
    expect_in err 'replaced by task-clock'
  done
  expect_refusal 2 'cannot show' psprocess --format folded --baseline report.xml report.xml
  psrun -q -o counts.xml true
  expect_refusal 2 'use json or csv' psprocess --format pprof counts.xml
}

run_tests "$@"
