#!/usr/bin/env bash
# Comparisons and budgets, on runs whose difference is known.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# Five runs a side; the new ones take 2,200 page faults where the old took 2,000.
measure_faults() {
  compile pages
  mkdir old new
  psrun -q --repeat 5 -e page-faults -o old/ ./pages 2000
  psrun -q --repeat 5 -e page-faults -o new/ ./pages 2200
}

# The old build is gone by the time of the comparison, as it would be in CI.
simulate_two_builds() {
  need_command valgrind
  compile ratio
  psrun -q --engine simulated -e PAPI_BR_CN -t 1 -o raw.xml ./ratio 1
  psprocess -x -o old.xml raw.xml
  sed 's|count \*= 1;|count += count / 10;|' "$programs/ratio.c" >ratio.c
  ${CC:-cc} -O2 -g -I"$programs" -o ratio ratio.c
  psrun -q --engine simulated -e PAPI_BR_CN -t 1 -o new.xml ./ratio 1
}

budget() {
  printf '<ps_hwpc_budget>\n<limit %s/>\n</ps_hwpc_budget>\n' "$1" >budget.xml
  run psprocess --budget budget.xml "${@:2}"
}

test_a_change_has_its_size_interval_and_verdict() {
  measure_faults
  psprocess --baseline old new >text
  expect_match text '2,0.. +2,2.. +\+(9|10)\.[0-9]% +\+(9|10)\.[0-9]% to \+(9|10)\.[0-9]% +higher  page-faults$'
  expect_in text 'the arguments differ: (2000) before, and (2200) after'
  psprocess --baseline old old >text
  expect_match text '\+0\.0% .* same  page-faults$'
}

test_single_runs_get_no_verdict() {
  need_command jq
  measure_faults
  local old=(old/*) new=(new/*)
  psprocess --baseline "${old[0]}" "${new[0]}" >text
  # A program's start takes a few faults more or fewer each time.
  expect_percent_after <(grep -E '% +- +unknown  page-faults$' text) '\+' \
    "$(jq -n "100 * $(count_of "${new[0]}" page-faults) / $(count_of "${old[0]}" page-faults) - 100")"
  expect_in text 'psrun --repeat'
}

test_functions_are_matched_by_name_across_builds_in_absolute_cost() {
  simulate_two_builds
  psprocess --baseline old.xml new.xml >text
  expect_match text '1,000,00. +1,100,00. +\+10\.0% .* higher  one_part$'
  # Its share fell, and its cost did not.
  expect_match text '\+0\.0% .* same  three_parts$'
  expect_in text SIMULATED
}

test_a_baseline_whose_program_is_gone_blames_no_function() {
  simulate_two_builds
  psprocess --baseline raw.xml new.xml >text
  expect_in text 'are not compared'
  expect_not_in text three_parts
  budget 'function="one_part" event="PAPI_BR_CN" max-increase="5%"' --baseline raw.xml new.xml
  expect_status 2
}

test_a_suite_has_a_row_each_and_the_geometric_mean() {
  compile pages
  mkdir old new
  for run in old:first:10000 old:second:10000 new:first:10000 new:second:40000; do
    IFS=: read -r folder name pages <<<"$run"
    printf '#!/bin/sh\nexec ./pages %s\n' "$pages" >"$name"
    chmod +x "$name"
    psrun -q --repeat 3 -e page-faults -o "$folder/" "./$name"
  done
  psprocess --baseline old new | sed -n '/^page-faults$/,/^$/p' >text
  expect_match text ' first$'
  expect_match text '\+29[0-9.]+% .* higher  second$'
  expect_match text '\+9[89]\.[0-9]% .* higher  Geometric mean$'
}

test_unlike_machines_and_configs_are_pointed_out() {
  measure_faults
  sed -i 's/<brand>/&Other /; s/config-hash="./config-hash="x/' old/*
  psprocess --baseline old new >text
  expect_in text 'WARNING: the machines differ'
  expect_in text 'WARNING: the configs differ'
  need_perf
  psrun -q -e page-faults -t 10 -o new/ ./pages 10
  expect_refusal 2 'are not alike' psprocess --baseline old new
}

test_an_absolute_limit() {
  measure_faults
  budget 'event="page-faults" min="2k" max="2,300"' new
  expect_status 0
  xmllint --noout --schema "$tests_dir/../share/xml/schemas/budget.xsd" budget.xml
  budget 'event="PAGE-FAULTS" max="2100"' new
  expect_status 1
  expect_match err 'budget broken: budget.xml:2: page-faults of pages is 2,2..; the most allowed is 2100'
  expect_in out BROKEN
  budget 'metric="cpu_percent" min="1000"' new --format json
  expect_status 1
}

test_a_relative_limit() {
  measure_faults
  budget 'event="page-faults" max-increase="5%"' --baseline old new
  expect_status 1
  budget 'event="page-faults" max-increase="15%" max-decrease="0%"' --baseline old new
  expect_status 0
  budget 'event="page-faults" max-decrease="5%"' --baseline new old
  expect_status 1
}

test_the_ci_recipe_needs_one_simulated_run_a_side() {
  simulate_two_builds
  budget 'function="one_part" event="PAPI_BR_CN" max-increase="5%"' --baseline old.xml new.xml
  expect_status 1
  expect_in err 'in function one_part of ratio changed by +10.0%; the limit is +5.0%'
  budget 'function="three_parts" event="PAPI_BR_CN" max-increase="0%"' --baseline old.xml new.xml
  expect_status 0
}

test_what_was_not_measured_is_never_a_pass() {
  measure_faults
  with_pmu none psrun -q -o default.xml true
  expect_error() {
    budget "${@:2}"
    expect_status 2
    expect_in err "$1"
  }
  expect_error 'PAPI_TOT_CYC was not measured: ' 'event="PAPI_TOT_CYC" max="1e12"' default.xml
  expect_error 'ipc was not measured' 'metric="ipc" min="0"' default.xml
  expect_error "did you mean 'page-faults'" 'event="page-fualts" max="1e9"' new
  expect_error 'function solve was not measured' 'function="solve" event="page-faults" max="1e9"' new
  expect_error 'add --baseline' 'event="page-faults" max-increase="5%"' new
  expect_error 'psrun --repeat' 'event="page-faults" max-increase="5%"' --baseline default.xml default.xml
  expect_error 'is not a percentage' 'event="page-faults" max-increase="5"' new
  expect_error "did you mean 'max-increase'" 'event="page-faults" max_increase="5%"' new
  psrun -q -e page-faults -o killed.xml sh -c 'kill -9 $$' || true
  expect_error 'killed by signal 9' 'event="page-faults" max="1e9"' killed.xml
}

test_regions_are_compared_and_limited() {
  local fixture=$tests_dir/fixtures/format-1/regions.report.xml
  sed 's/\(name="solve" depth="[0-9]*" calls="\)/\11/' "$fixture" >more.xml
  psprocess --baseline "$fixture" more.xml >text
  expect_match text '\+[1-9][0-9.]+% .*solve: calls$'
  budget 'region="solve" event="page-faults" min="1e9"' "$fixture"
  expect_status 1
  expect_match err 'page-faults in region .*solve'
}

run_tests "$@"
