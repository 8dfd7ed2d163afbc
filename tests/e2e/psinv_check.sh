#!/usr/bin/env bash
# psinv --check passes what counts rightly, and catches what does not.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

test_with_no_counters_it_checks_software_events_and_the_simulator() {
  need_perf
  PS_HWPC=off PS_HWPC_FORMAT=text run with_pmu none psinv --check
  expect_not_in out WRONG
  expect_status 0
  expect_match out '^page-faults +new-pages +kernel counts +[13]0,000 +[0-9,]+  ok$'
  expect_match out '^task-clock +spin +timer samples .* ok$'
  tr -s '\n ' ' ' <out >line
  expect_match line 'PAPI_TOT_INS, [^:]*: not checked, since [^.]*no hardware counters'
  works_here simulated || skip "there is no simulator here"
  expect_match out '^PAPI_TOT_INS +loop +simulated +4,000,000 +4,000,[0-9]{3}  ok$'
  expect_match out '^PAPI_BR_MSP +coin-tosses +simulated .* ok$'
}

# The mock counts nanoseconds for instructions, and page faults for branches.
test_it_catches_counters_that_count_something_else() {
  need_perf
  run with_pmu fake psinv --check
  expect_status 1
  expect_match out '^PAPI_TOT_INS +loop +kernel counts .* WRONG: not from 594,000,000 to 606,000,000$'
  expect_match out '^PAPI_TOT_INS +loop +kernel samples .* WRONG'
  expect_match out '^PAPI_BR_INS +loop +kernel counts .* WRONG'
  expect_match out '^page-faults +new-pages +kernel counts .* ok$'
  expect_match out '^Do not trust these here: PAPI_TOT_INS, PAPI_BR_INS'
}

run_tests "$@"
