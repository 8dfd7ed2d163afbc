#!/usr/bin/env bash
# When samples fell: phases, parts of a report, and parts of a run.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

json() {
  need_command jq
  psprocess --format json "${@:2}" | jq -rc ".parts[0] | $1"
}
main_functions() { json '.profile.functions | map(select(.function | test("^(read_input|solve|write_output)$")).function) | sort | join(" ")' "$@"; }

test_each_engine_three_phases_come_out_as_three() {
  compile phases
  profile ./phases cpu
  json '.profile.timeline' --timeline report.xml >found.json
  # On a busy machine, a stretch in which the program got little CPU is rightly a phase too.
  jq '.phases |= reduce (.[] | select(.samples >= 30)) as $next ([];
    if .[-1].functions[0].function == $next.functions[0].function then .[-1].to = $next.to else . + [$next] end)' \
    found.json >timeline.json
  expect_equal "$(jq -r '.phases | map(.functions[0].function) | join(" ")' timeline.json)" 'first second third'
  # Each ends within 3% of the run of when the program says, but for the time that it queued.
  local slack phase
  slack=$(jq '0.039 + ([.to - 1.3, 0] | max)' timeline.json)
  for phase in 0 1; do
    expect_between "$(jq ".phases[$phase].to - $(sed -n $((phase + 1))p out)" timeline.json)" "-$slack" "$slack"
  done
  expect_between "$(jq '(.to - .from) / .slice' timeline.json)" 100 200
  expect_between "$(jq '.phases | map(.cpus_busy * (.to - .from)) | add' found.json)" 1.1 1.4
  expect_match <(psprocess --timeline report.xml) '^ *[0-9]+\.[0-9]{3} +[0-9]+\.[0-9]{3} +[01]\.[0-9]+ +[0-9]+  second ([89][0-9]|100)%'
  expect_equal "$(psprocess --timeline --format csv report.xml | grep -c ',phase,')" "$(jq '.phases | length' found.json)"
}

test_a_window_cuts_every_view_and_states_its_bounds() {
  compile phases
  profile -g ./phases
  local window=(--from 0.6 --to 0.901) format
  expect_equal "$(main_functions "${window[@]}" report.xml)" solve
  expect_equal "$(json '.execution | [.from, .to, .wall_seconds]' "${window[@]}" report.xml)" '[0.6,0.9,0.3]'
  for format in text csv folded callgrind perf-script; do
    psprocess "${window[@]}" --format $format report.xml >shown 2>&1
    expect_in shown 'from 0.600 s to 0.900 s'
    expect_in shown solve
    expect_not_in shown read_input
  done
  expect_equal "$(($(json .profile.samples --to 0.5 report.xml) + $(json .profile.samples --from 0.5 report.xml)))" \
    "$(json .profile.samples report.xml)"
  expect_equal "$(psprocess --format json --by time report.xml | jq '[.tables[0].rows[].values[0]] | add')" \
    "$(json '.profile | .samples * .threshold' report.xml)"
  psprocess "${window[@]}" -x -o part.xml report.xml
  xmllint --noout --schema "$source_dir/share/xml/schemas/report.xsd" report.xml part.xml
  expect_equal "$(json .profile.functions part.xml)" "$(json .profile.functions "${window[@]}" - <report.xml)"
  expect_equal "$(json .profile.samples --from 0.7 part.xml)" "$(json .profile.samples --from 0.7 --to 0.9 report.xml)"
  psrun -q -g -o again.xml ./phases >out
  psprocess "${window[@]}" --baseline report.xml again.xml >text
  expect_match text 'solve$'
  expect_not_in text read_input
}

test_a_window_needs_times_and_must_meet_the_run() {
  profile sleep 0.1
  expect_refusal 2 '--from 60.000 is outside the run, which was measured from 0.000 s to' psprocess --from 60 report.xml
  expect_refusal 2 '--to must be later than --from' psprocess --from 2 --to 1 report.xml
  expect_refusal 2 "--to: '1s' is not a number of seconds" psprocess --to 1s report.xml
  expect_refusal 2 'does not say when its samples fell' psprocess --timeline "$tests_dir/fixtures/format-1/stacks.report.xml"
  expect_refusal 2 'is simulated, so it has no times' psprocess --from 1 "$tests_dir/fixtures/format-1/simulated.report.xml"
  psrun -q -e page-faults -o counts.xml true
  expect_refusal 2 'psrun --delay' psprocess --to 1 counts.xml
}

test_ranks_line_up_by_their_wall_clocks() {
  compile phases
  PMI_RANK=0 PMI_SIZE=2 psrun -q -c profile -o ranks.xml ./phases >out
  # The same again, as a rank that started 10 s later.
  local started
  started=$(attribute ranks.0.xml started)
  sed "s/k:started=\"$started\"/k:started=\"$((started + 10000000000))\"/; s/k:rank=\"0\"/k:rank=\"1\"/" ranks.0.xml >ranks.1.xml
  expect_equal "$(json .profile.samples --from 5 ranks.?.xml)" "$(json .profile.samples ranks.0.xml)"
  expect_equal "$(main_functions --from 10.6 --to 10.9 ranks.?.xml)" solve
  expect_equal "$(json .profile.samples --from 3 --to 9 ranks.?.xml)" 0
}

test_each_engine_a_part_of_a_run_is_sampled() {
  compile phases
  profile --delay 0.6 --duration 0.2 ./phases
  expect_equal "$(wc -l <out)" 3
  expect_equal "$(main_functions report.xml)" solve
  expect_between "$(json .execution.from report.xml)" 0.6 0.7
  expect_between "$(json .execution.wall_seconds report.xml)" 0.2 0.3
  expect_in text 'PART: this covers only the time from 0.6'
  psrun -q --engine "$engine" -c wallclock --delay 0.2 --duration 0.5 -o report.xml sleep 1
  expect_between "$(json '.profile.threads[0].blocked' report.xml)" 0.48 0.6
}

test_each_engine_a_part_of_a_run_is_counted() {
  compile phases
  local count=(psrun --engine "$engine" -e page-faults -o counts.xml)
  "${count[@]}" -q --delay 0.6 --duration 1 ./phases faults
  expect_between "$(count_of counts.xml page-faults)" 2000 2030
  "${count[@]}" -q --delay 1.6 ./phases faults
  expect_between "$(count_of counts.xml page-faults)" 4000 4030
  run "${count[@]}" --delay 5 true
  expect_in err 'the run ended before its --delay did'
  expect_equal "$(count_of counts.xml page-faults)" ''
}

test_a_simulation_has_no_parts() {
  expect_refusal 125 'a simulation has no clock' psrun --engine simulated -c l2miss --delay 1 touch ran
}

run_tests "$@"
