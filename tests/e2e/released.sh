#!/usr/bin/env bash
# What earlier releases wrote still opens whole, and the tutorial still works.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# Fields may be added to JSON, and sentences may change; every stored figure and name must remain.
test_each_stored_report_gives_its_figures() {
  need_command jq
  local figures
  for figures in "$tests_dir"/fixtures/*/*.figures.json; do
    local report=${figures%.figures.json}.report.xml
    psprocess --format json "$report" >direct.json
    psprocess --combine "$report" | psprocess --format json - >rewritten.json
    for now in direct.json rewritten.json; do
      expect_equal "$(jq -c --slurpfile now $now '. as $stored | [paths(scalars) | . as $path
        | select(($stored | getpath($path)) != ($now[0] | getpath($path)))]' "$figures")" '[]'
    done
  done
}

test_each_stored_config_means_what_it_did() {
  local folder=$tests_dir/fixtures/format-1
  with_pmu none psrun -c "$folder/config.typed.xml" -o counts.xml true
  expect_equal "$(attribute counts.xml config-hash)" "$(attribute "$folder/counts.report.xml" config-hash)"
  with_pmu none psrun -c "$folder/profile-config.typed.xml" -o stacks.xml true
  expect_equal "$(attribute stacks.xml config-hash)" "$(attribute "$folder/stacks.report.xml" config-hash)"
  psprocess -m "$folder/metrics.typed.xml" counts.xml >text
  expect_match text "^twice \.+ $((2 * $(count_of counts.xml perf::PAGE-FAULTS)))\.000$"
  psprocess --budget "$folder/budget.typed.xml" --baseline "$folder/repeated.report.xml" "$folder/repeated.report.xml" >text
  expect_equal "$(grep -c '^kept' text)" 5
}

test_the_tutorials_commands_find_and_fix_the_problem() {
  works_here "hardware counters" || need_command valgrind
  need_plain_build # psrun would take minutes over the millions of addresses that miss
  cp "$tests_dir/../examples/columns.c" .
  sed -n 's/^    \$ //p' "$tests_dir/../docs/tutorial.md" >commands
  bash -e commands >text
  expect_match text '^add_squares has .* of the CPU time.* columns.c:1[67]'
  # A hardware sample has a data address only where it is precise.
  works_here "hardware counters" || expect_match text '^The variable table \(32 MB\) has (over )?(9[0-9]|100)% of the simulated level 2 demand misses'
  expect_match text ' -[3-9][0-9]\.[0-9]% .* (lower|unclear)  add_squares$'
  expect_in report.html add_squares
}

run_tests "$@"
