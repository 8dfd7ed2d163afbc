#!/usr/bin/env bash
# The HTML report, in headless browsers. What is done in the page is in tests/html/checks.mjs.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

export WEB_DIR=$build_dir/web
needed_from_build+=(web/node_modules/playwright-core web/node_modules/speedscope web/npm.log)

# A user may have no way to get a browser, but CI must not pass without one.
[ -z "${CI:-}" ] || skip() { fail "in CI, this may not be skipped: $*"; }

need_browser() {
  [ ! -f /etc/redhat-release ] || : "${CHROMIUM:=chromium-browser}"
  : "${CHROMIUM:=chromium}"
  need_command "$CHROMIUM"
  need_command node
  CHROMIUM=$(command -v "$CHROMIUM")
  export CHROMIUM
  [ ! -d "$WEB_DIR/node_modules/playwright-core" ] || return 0
  [ ! -s "$WEB_DIR/npm.log" ] || skip "npm could not install playwright-core: $(head -n 3 "$WEB_DIR/npm.log" | tr '\n' ' ')"
  skip "playwright-core is not installed; run: tests/html/install BUILD-DIR"
}

# In Firefox too, where there is one that Playwright can drive.
in_browser() {
  local firefox
  FIREFOX='' node "$tests_dir/html/checks.mjs" "$@"
  firefox=$(command -v "${FIREFOX:-firefox-esr}") || return 0
  [ "$("$firefox" --version | grep -oE '[0-9]+' | sed -n 1p)" -ge 153 ] || return 0
  FIREFOX=$firefox node "$tests_dir/html/checks.mjs" "$@" || fail "that was in Firefox"
}
write_reports() { node "$tests_dir/html/reports.mjs" "$@"; }

# both NAME [PSPROCESS-ARGUMENT]...: writes NAME.html and NAME.txt.
both() {
  psprocess --html -o "$1.html" "${@:2}"
  psprocess "${@:2}" >"$1.txt"
}

test_a_real_profile_leads_from_function_to_source_to_assembly() {
  need_browser
  compile ratio
  profile -g ./ratio 100
  both page report.xml
  psprocess --annotate=three_parts -t 0 report.xml >source.txt
  psprocess --asm --annotate=three_parts -t 0 report.xml >assembly.txt
  psprocess --html --asm --annotate=one_part -o asked.html report.xml
  psprocess --html --no-source -b -o bare.html report.xml
  expect_in page.html 'LOOP(count)'
  expect_not_in bare.html 'LOOP(count)'
  in_browser realProfile
  expect_refusal 2 "no function called 'absent'" psprocess --html --annotate=absent report.xml
}

test_tables_and_flame_graph_sort_filter_zoom_and_link() {
  need_browser
  write_reports known
  both page known.xml
  psprocess --html -t 10 -o least.html known.xml
  write_reports extremes
  psprocess --html -o deep.html deep.xml
  psprocess --html -o empty.html empty.xml
  write_reports large 3000 >large.xml
  psprocess --html -o large.html large.xml
  in_browser tables flameGraph limits place appearance
}

test_long_names_have_short_labels_that_can_be_found() {
  need_browser
  compile geometry -O1 -fno-inline
  profile -g ./geometry
  psprocess --html -o page.html report.xml
  in_browser names
}

test_markup_in_names_paths_annotations_and_source_stays_text() {
  need_browser
  write_reports markup
  psprocess --html -o page.html markup.xml
  in_browser markup
}

test_counts_metrics_and_regions_are_those_of_the_text() {
  need_browser
  write_reports counts
  both page counts.xml
  psprocess --html -o simulated.html simulated.xml
  write_reports known
  psprocess --html -o parts.html counts.xml known.xml
  in_browser counts
}

test_events_side_by_side_and_threads_are_those_of_the_text() {
  need_browser
  need_perf
  compile two_costs
  psrun -q -c "$programs/two_costs.xml" -o report.xml ./two_costs
  both page report.xml
  psprocess --html --by thread,function -o threads.html report.xml
  in_browser sideBySide
}

test_data_leads_from_an_object_to_its_lines_and_back() {
  need_browser
  compile objects
  profile --data ./objects globals
  both page report.xml
  compile counters
  profile --data ./counters 8
  psprocess --html --sharing -o sharing.html report.xml
  in_browser dataObjects
}

test_dragging_over_the_timeline_cuts_tables_and_flame_graph() {
  need_browser
  write_reports phases
  psprocess --html --timeline -o page.html phases.xml
  psprocess --from 0.6 --to 0.9 phases.xml >page.txt
  compile waits
  psrun -q -c wallclock -o report.xml ./waits idle_pool >out
  both pool report.xml
  in_browser timeline waiting
}

test_speedscope_reads_timed_samples() {
  need_browser
  compile phases
  psrun -q -c wallclock -t 2000 -o report.xml sh -c './phases; sleep 0.5' >out
  psprocess --format perf-script -o script.txt report.xml
  node "$tests_dir/html/speedscope.mjs" script.txt >seconds
  seconds_in() { awk -F '\t' -v thread="$1" -v stack="$2" '$1 ~ thread && $2 ~ stack { sum += $3 } END { print sum }' seconds; }
  expect_between "$(seconds_in '^phases' ';main;solve')" 0.5 0.7
  expect_between "$(seconds_in '^sleep' '[[]blocked: sleep[]]$')" 0.45 0.55
}

test_ranks_and_comparisons_are_those_of_the_text() {
  need_browser
  write_reports runs
  both ranks --by rank ranks
  psprocess --baseline old new >page.txt
  echo '<ps_hwpc_budget><limit function="solve" event="task-clock" max-increase="5%"/>
    </ps_hwpc_budget>' >budget.xml
  run psprocess --html -o page.html --budget budget.xml --baseline old new
  expect_status 1
  in_browser spread comparison
}

run_tests "$@"
