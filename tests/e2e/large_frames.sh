#!/usr/bin/env bash
# Stacks cross frames that are larger than what a sample copies, and never get a wrong caller.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

fold() {
  profile -g "$@"
  psprocess --format folded report.xml >stacks
}

# The percentage of the samples whose stack matches.
share() {
  PATTERN=$1 awk '{ all += $NF } $0 ~ ENVIRON["PATTERN"] { some += $NF } END { print 100 * some / all }' stacks
}

need_known_callers() {
  [ "$engine" = timer ] || [ "$(uname -m)" = x86_64 ] || skip "callers are found in x86-64 code only"
}

test_each_engine_nested_frames_are_crossed() {
  need_known_callers
  for flags in '-DBYTES=14000' '-DBYTES=65536 -no-pie -fno-pie' '-DBYTES=1048576 -O0'; do
    # shellcheck disable=SC2086 # several flags
    compile large_frames $flags
    fold ./large_frames nested
    expect_between "$(share '^_start;.*;main;outer;inner;leaf')" 85 100
  done
}

test_each_engine_variable_length_arrays_are_crossed() {
  need_known_callers
  compile large_frames -DBYTES=500000
  fold ./large_frames varying
  expect_between "$(share ';main;outer_varying;inner_varying;leaf')" 85 100
}

test_each_engine_a_fortran_array_is_crossed() {
  need_known_callers
  need_command gfortran
  gfortran -O1 -g -fno-inline -o large_array "$programs/large_array.f90"
  fold ./large_array
  expect_between "$(share '^_start;.*;main;.*solve_?;smooth')" 75 100
}

test_each_engine_callers_that_take_turns_are_right_or_missing() {
  for flags in -DDIRECTLY -DBY_JUMP -DBY_POINTER '-DBY_POINTER -no-pie -fno-pie'; do
    # shellcheck disable=SC2086 # several flags
    compile large_frames -DBYTES=100000 $flags
    fold ./large_frames turns
    expect_equal "$(share ';left;shared;right_leaf|;right;shared;left_leaf')" 0
    if [ "$engine" = timer ]; then
      expect_between "$(share ';main;(left|right);shared;')" 75 100
    else
      expect_between "$(share '^.truncated.;shared;')" 85 100
    fi
  done
}

test_each_engine_untouched_pages_do_not_cut_the_copy() {
  [ "$engine" = timer ] || [ "$(ulimit -l)" = unlimited ] || [ "$(ulimit -l)" -ge $((2052 * $(nproc --all))) ] ||
    skip "ulimit -l makes the copy small"
  compile large_frames -DBYTES=20000
  fold ./large_frames turns
  expect_between "$(share ';main;(left;shared;left|right;shared;right)_leaf')" 60 100
}

run_tests "$@"
