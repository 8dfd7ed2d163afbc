#!/usr/bin/env bash
# What `make install` puts beside the tools, from a prefix that it was not built for.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

needed_from_build+=(staged)
prefix=$(dirname "$(find "$build_dir/staged" -name bin -type d | head -n 1)")

test_the_main_job_runs() {
  compile spin
  for name in auto timer; do
    "$prefix/bin/psrun" "$([ $name = auto ] && echo -q || echo --engine=timer)" -C -c profile -o out.xml ./spin 100
    "$prefix/bin/psprocess" -e ./spin out.xml >text
    expect_between "$(share_of text spin)" 85 100
  done
}

test_cmake_finds_the_library() {
  need_command cmake
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(fib C)
find_package(pshwpc 0.1 REQUIRED)
add_executable(fib "$tests_dir/../examples/fib.c")
target_link_libraries(fib pshwpc::calls)
END
  env -u MAKEFLAGS cmake -DCMAKE_PREFIX_PATH="$prefix" .
  env -u MAKEFLAGS make
  psrun -o out.xml ./fib
  psprocess out.xml >text
  expect_match text '21,891  fib$'
}

test_man_pages_have_every_option() {
  need_command help2man
  for tool in psrun psprocess psinv; do
    sed 's/\\f[BIR]//g; s/\\-/-/g' "$prefix/share/man/man1/$tool.1" >page
    for option in $($tool --help | grep -oE -- ' --[a-z-]+'); do expect_in page "$option"; done
    expect_in page 'SEE ALSO'
  done
}

test_versions_name_the_libraries() {
  expect_match <(psrun --version) '^PAPI [0-9.]+, libpfm [0-9.]+, libxml2 [0-9.]+$'
  expect_match <(psprocess --version) '^libbfd [0-9][^ ]*, libdw [0-9.]+, libxml2 [0-9.]+$'
}

completions_of() {
  # shellcheck disable=SC2016 # for the inner shell
  bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _pskit "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' \
    "$prefix/share/bash-completion/completions/$1" "$@"
}

test_bash_completion() {
  expect_equal "$(completions_of psrun --ex)" --explain
  expect_equal "$(completions_of psrun -o out.xml -c l2)" l2miss
  expect_equal "$(completions_of psrun --engine = ti)" timer
  expect_equal "$(completions_of psrun -e PAPI_TOT_C)" PAPI_TOT_CYC
  expect_equal "$(completions_of psrun -f ./app --ex)" ''
  expect_equal "$(completions_of psprocess out.xml --format c)" 'csv callgrind'
}

run_tests "$@"
