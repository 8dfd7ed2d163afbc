#!/usr/bin/env bash
# What runner.sh promises of every test.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# Runs the tests on standard input from a checkout, and a build, that only their owner can enter.
run_in_closed_checkout() {
  mkdir -p closed/tests/{e2e,programs} closed/build/bin closed/tools
  cp "$tests_dir"/e2e/{lib,runner}.sh closed/tests/e2e
  cp "$programs/time_limit.c" closed/tests/programs
  printf '#!/bin/sh\n' | tee closed/build/bin/psrun >closed/tools/closed_tool
  # shellcheck disable=SC2016 # for that file
  { echo '. "${0%/*}/lib.sh"' && cat && echo 'run_tests "$@"'; } >closed/tests/e2e/inner.sh
  chmod -R u+x,go= closed
  BUILD_DIR=closed/build PATH=$PWD/closed/tools:$PATH run bash closed/tests/e2e/inner.sh
}

test_a_late_test_fails_and_leaves_no_process() {
  TEST_TIME_LIMIT=3 run_in_closed_checkout <<'END'
test_hangs() {
  setsid env -i sleep 1000 &
  echo "started $!"
  trap '' TERM
  sleep 1000
}
END
  expect_status 1
  expect_in out 'not ok 1 - hangs'
  expect_in out 'did not end within its time limit of 3 s'
  local pid
  pid=$(awk '$2 == "started" { print $3 }' out)
  [ -n "$pid" ] || skip "the machine is too busy to start a test in 3 s"
  [ ! -e "/proc/$pid" ] || fail "process $pid is left"
}

test_failures_and_skips_are_told_apart() {
  run_in_closed_checkout <<'END'
test_a() { false; true; }
test_b() { need_command no_such_tool; }
test_c() { true; }
END
  expect_status 1
  expect_in out 'not ok 1 - a'
  expect_match out '^ok 2 - b # SKIP no_such_tool is not installed$'
  expect_match out '^ok 3 - c$'
}

test_an_ordinary_user_skips_what_needs_root() {
  ! is_root || skip "there is no ordinary user here"
  run_in_closed_checkout <<<'test_a() { need_root "a reason"; false; }'
  expect_in out 'ok 1 - a # SKIP a reason'
}

test_root_runs_tests_as_nobody_unless_they_need_root() {
  need_root "it is about root"
  "${as_nobody[@]}" true || skip "there is no ordinary user here"
  run_in_closed_checkout <<'END'
test_a() { psrun; touch "$HOME/file"; expect_equal "$(id -u) $(grep CapEff /proc/self/status | tr -dc 1-9)" '65534 '; }
test_b() { need_root "a reason"; is_root; }
test_c() { need_command closed_tool; closed_tool; }
END
  expect_equal "$(cat out)" 'ok 1 - a
ok 2 - b (as root: a reason)
ok 3 - c (as root: an ordinary user has no closed_tool)
1..3'
}

run_tests "$@"
