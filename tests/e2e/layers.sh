#!/usr/bin/env bash
# The lints that keep the layers apart, on small trees that break their rules.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# verdict FILE INCLUDED: what the lint says of that one include.
verdict() {
  printf '%s\n' 'base:' '  low high .' 'agent: base/low/channel.h' '  .' 'tool: base' '  .' >order
  mkdir -p "${1%/*}"
  printf '#include <vector>\n#include %s\n' "$2" >"$1"
  run "$tests_dir/layers/check" order "$1"
  echo "$status $(cat err)"
}

test_includes_may_point_down() {
  expect_equal "$(verdict base/high/a.cpp '"base/high/a.hpp"')" '0 '
  expect_equal "$(verdict base/high/a.cpp '"base/low/a.hpp"')" '0 '
  expect_equal "$(verdict base/high/a.cpp '"beside.hpp"')" '0 '
  expect_equal "$(verdict tool/a.cpp '"base/high/a.hpp"')" '0 '
  expect_equal "$(verdict agent/a.c '"base/low/channel.h"')" '0 '
}

test_includes_may_not_point_up_or_across() {
  expect_equal "$(verdict base/low/a.cpp '"base/high/a.hpp"')" '1 base/low/a.cpp:2: base/low may not include base/high/a.hpp; see order'
  expect_match <(verdict base/high/a.hpp '"base/a.hpp"') '^1 .* may not include'
  expect_match <(verdict base/a.cpp '<tool/a.hpp>') '^1 .* may not include'
  expect_match <(verdict tool/a.cpp '"agent/a.h"') '^1 .* may not include'
  expect_match <(verdict agent/a.c '"base/low/other.h"') '^1 .* may not include'
}

test_nothing_escapes_the_order() {
  expect_match <(verdict base/new/a.cpp '<string>') '^1 .*the folder base/new has no place'
  expect_match <(verdict base/low/a.cpp '"../high/a.hpp"') '^1 .*name it from the root'
  printf '%s\n' 'one: two' 'two: one' >order
  expect_refusal 1 'two must come before one' "$tests_dir/layers/check" order
}

test_a_file_that_leans_on_its_neighbour_does_not_compile_alone() {
  alone() { "$tests_dir/layers/compile-alone" "$@" -- -I.; }
  printf '#pragma once\nstruct Base {};\n' >base.hpp
  printf '#pragma once\nstruct Derived : Base {};\n' >derived.hpp
  printf '#include "base.hpp"\n#include "derived.hpp"\nDerived one;\n' >whole.cpp
  printf 'Base another;\n' >leaning.cpp
  alone base.hpp whole.cpp
  expect_refusal 123 derived.hpp:2 alone base.hpp derived.hpp whole.cpp
  expect_refusal 123 leaning.cpp:1 alone whole.cpp leaning.cpp
}

run_tests "$@"
