#!/usr/bin/env bash
# Features that work one at a time can fail together. Each two values of different columns meet in
# some row of this table, and each row must give the known answers of tests/programs/library/crew.c.
# shellcheck disable=SC2016 # for jq
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

# The timer engine samples one event, and must say that the second is unavailable.
#        engine split stacks events regions calls loss order
table='
        kernel -  -     1 -       -     -    forward
        kernel -  dwarf 2 regions calls loss reverse
        kernel -f fp    2 -       calls -    reverse
        kernel -f -     1 regions -     loss reverse
        kernel -p dwarf 2 regions -     -    forward
        kernel -p -     2 -       calls loss forward
        kernel -p fp    1 regions -     loss reverse
        timer  -  fp    1 regions calls loss forward
        timer  -f dwarf 1 -       calls loss forward
        timer  -p -     2 regions calls -    reverse
        timer  -f -     2 -       -     -    forward
'

test_the_table_crosses_each_pair() {
  awk 'NF { for (a = 1; a <= NF; ++a) { values[a, $a]; for (b = 1; b <= NF; ++b) met[a, $a, b, $b] } }
    END {
      for (x in values) for (y in values) {
        split(x, one, SUBSEP); split(y, other, SUBSEP)
        if (one[1] < other[1] && !((x, y) in met)) print one[1] "=" one[2], other[1] "=" other[2]
      }
    }' <<<"$table" >unmet
  expect_equal "$(cat unmet)" ''
}

# The totals of some reports, which no splitting or merging may change.
totals_of() {
  psprocess --format json "$@" | jq -S '[.parts[] | {
    event: .profile.event.name, period: .profile.threshold, total: .profile.total,
    samples: .profile.samples, lost: .profile.lost,
    unsampled: ([.caveats[] | select(.kind | test("^(other-domain|last-periods|unsampled)$")) | {(.kind): .amount}] | add // {}),
    functions: (.profile.functions | map({(.module + " " + .function): .samples}) | add),
    regions: (.regions | map({(.path | join("/")): .calls}) | add),
    ticks: ([.calls[] | select(.function == "tick") | .calls] | add)}] | sort_by(.event)'
}

# expect_of_each FILE JQ-CONDITION
expect_of_each() {
  jq -e "length > 0 and all(.[]; $2)" "$1" >/dev/null || fail "not so in $1: $2: $(jq -c 'map(del(.functions))' "$1")"
}

# A period that one thread began can end in another, so samples may exceed a total by a few.
expect_balance() {
  expect_of_each "$1" '.total == null or
    (((.samples + .lost) * .period + (.unsampled | add // 0) - .total) as $excess |
     $excess == 0 or ($excess > 0 and .unsampled == {} and .period > 1 and $excess <= 12 * .period))'
}

expect_known_answers() {
  expect_balance whole.json
  expect_of_each whole.json '((.samples + .lost) * .period) as $seen | if .event == "page-faults"
    then $seen >= 19900 and $seen <= 22000 and (.period > 1 or .total == null or $seen == .total)
    else $seen >= 120e6 and $seen <= 1.1 * (.total // 2e9) end'
  if [ "$engine" = kernel ]; then
    expect_equal "$(jq length whole.json)" "$events"
  elif [ "$events" = 2 ]; then
    expect_match err 'page-faults: unavailable'
  fi
  [ "$split" != - ] || expect_of_each whole.json '.total != null'
  [ "$loss" = - ] || expect_of_each whole.json '.lost > 0'
  [ "$loss$stacks" != -- ] || expect_of_each whole.json '.lost == 0'
  expect_of_each whole.json ".regions == $([ "$regions" = - ] && echo null || echo '{work: 4}')"
  expect_equal "$(jq -c '[.[].ticks | values] | unique' whole.json)" "$([ "$calls" = - ] && echo '[]' || echo '[4000]')"
}

expect_same_totals() { totals_of "$@" | diff whole.json - || fail "the totals of $* differ"; }

expect_totals_to_survive_merging() {
  local pieces piece key
  mkdir pieces named
  psprocess --extract -o pieces/piece out.xml >/dev/null 2>&1
  mapfile -t pieces < <(printf '%s\n' pieces/* | if [ "$order" = reverse ]; then tac; else cat; fi)
  for piece in "${pieces[@]}"; do
    psprocess -x -o "named/${piece#*/}" "$piece"
    totals_of "named/${piece#*/}" >"$piece.json"
    expect_balance "$piece.json"
  done
  expect_same_totals "${pieces[@]}"
  expect_same_totals "${pieces[@]/#pieces/named}"
  psprocess --combine -o combined.xml "${pieces[@]}"
  expect_same_totals combined.xml
  psprocess -x -o sum.xml "${pieces[@]}"
  expect_same_totals sum.xml
  for key in thread region; do
    [ "$key$regions" != region- ] || continue
    psprocess --format json --by "$key,function" "${pieces[@]}" >table.json
    expect_equal \
      "$(jq -cS '.tables[0] | [.columns, ([.rows[].values] | transpose)] | transpose |
        map(select(.[0].kind == "event") | {(.[0].name): (.[1] // [] | add // 0)}) | add' table.json)" \
      "$(jq -cS 'map({(.event): (.samples * .period)}) | add' whole.json)"
  done
}

write_config() {
  local time='<ps_hwpc_event name="task-clock" threshold="1000000"/>' faults period=16
  [ "$loss" = - ] || period=1
  faults="<ps_hwpc_event name=\"page-faults\" threshold=\"$period\"/>"
  if [ "$events" = 1 ]; then
    if [ "$engine $loss" = 'kernel loss' ]; then time=; else faults=; fi
  fi
  echo "<ps_hwpc_profile>$time$faults</ps_hwpc_profile>" >config.xml
}

check_row() {
  local options=(--engine "$engine" -c ./config.xml -o out.xml)
  [ "$split" = - ] || options+=("$split")
  [ "$stacks" = - ] || options+=("--callgraph=$stacks")
  write_config
  psrun "${options[@]}" "../crew$calls" "$regions" "$loss" 2>err || fail "$(cat err)"
  totals_of out.xml >whole.json
  expect_known_answers
  expect_totals_to_survive_merging
}

test_each_engine_features_work_together() {
  need_command jq
  [ "$engine" = timer ] || need_perf
  local row number=0
  build crew -fno-omit-frame-pointer -o crew-
  link_with pshwpc-calls "${CC:-cc}" -fno-omit-frame-pointer -o crewcalls "$programs/library/crew.c"
  while read -r row <&3; do
    read -r _ split stacks events regions calls loss order <<<"$row"
    echo "row: $row" >&2
    mkdir "row$((++number))"
    cd "row$number"
    check_row
    cd ..
  done 3< <(grep "^ *$engine " <<<"$table")
}

run_tests "$@"
