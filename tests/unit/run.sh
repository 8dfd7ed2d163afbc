#!/usr/bin/env bash
# Runs each unit test as an end-to-end test is run: alone, as an ordinary user, with a time limit.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/../e2e/lib.sh"

needed_from_build+=(bin/unit_test)

run_unit_test() {
  run unit_test --gtest_filter="$1" --gtest_brief=1
  [ "$status" = 0 ] || fail "$(cat out err)"
  ! grep -q '^\[  SKIPPED \]' out || skip "$(sed -n '/: Skipped$/ { n; p }' out)"
  expect_in out '[  PASSED  ] 1 test.'
}

if [ "${1:-}" = --function ]; then
  names=${2#test_}
else
  names=$(unit_test --gtest_list_tests | awk '/^[^ ]/ { suite = $1; next } { print suite $1 }')
fi
[ -n "$names" ] || fail "there are no unit tests; run: make -C $build_dir bin/unit_test"
for name in $names; do eval "test_$name() { run_unit_test $name; }"; done

run_tests "$@"
