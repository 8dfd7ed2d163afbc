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

# expect_usable SHELL COMMAND: after it, a program builds and is measured with no path or flag.
expect_usable() {
  rm -f solver*
  env -u LD_LIBRARY_PATH PATH="${PATH#"$build_dir/bin:"}" MANPATH=/man "$1" -c "$2
    ${CC:-cc} -o solver $source_dir/examples/solver.c -lpshwpc -lm && psrun -q -o out.xml ./solver && env" >variables
  expect_equal "$(count_files 'solver*.xml')" 1
  expect_match variables "^PATH=$prefix/bin:/"
  expect_match variables "^LD_LIBRARY_PATH=$prefix/lib[^:]*$"
  expect_match variables "^MANPATH=$prefix/share/man:/man$"
  expect_match variables "^PKG_CONFIG_PATH=$prefix/lib[^:]*/pkgconfig"
}

test_psenv_sets_up_the_shell() {
  expect_usable bash "set -eu; . $prefix/bin/psenv.sh; . $prefix/bin/psenv.sh"
  PSKIT_ROOT=$prefix expect_usable sh "set -eu; . $prefix/bin/psenv.sh"
}

test_psenv_sets_up_tcsh() {
  need_command tcsh
  PSKIT_ROOT=$prefix expect_usable tcsh "source $prefix/bin/psenv.csh"
}

test_the_module_loads_through_a_link() {
  [ -f /usr/share/modules/init/bash ] || skip "Environment Modules is not installed"
  mkdir -p site/pskit
  ln -s "$prefix"/share/modulefiles/pskit/* site/pskit
  expect_usable bash ". /usr/share/modules/init/bash; MANPATH=/man; module use $PWD/site; module load pskit"
}

# A function of a later glibc has no version as old as that. Some came only as a new name for what
# the headers declare: the stat calls, and those with two underscores.
test_nothing_needs_a_function_that_glibc_2_28_lacks() {
  local libc
  libc=$(ldd "$prefix/bin/psrun" | awk '$1 == "libc.so.6" { print $3 }')
  # The names that are left out are the compiler's own choice, which fits the glibc that it has.
  objdump -T "$libc" | awk '!/UND/ && match($0, /GLIBC_2\.[0-9]+/) {
    if (substr($0, RSTART + 8, RLENGTH - 8) + 0 <= 28) old[$NF]; else later[$NF] }
    END { for (name in later) if (!(name in old)) print name }' | grep -vE '^(__|_dl_find_object$|[fl]?stat(at)?(64)?$)' | sort >later
  grep -qx gettid later || skip "this glibc is 2.28 itself"
  objdump -T "$prefix"/bin/ps{run,inv,process} "$prefix"/lib/pskit/*.so "$(find "$prefix" -name libpshwpc.so)" |
    awk '/UND/ { print $NF }' | sort -u >needed
  expect_in needed mmap
  expect_equal "$(comm -12 later needed)" ''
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
  expect_equal "$(completions_of psrun -o out.xml -c l2m)" l2miss
  expect_equal "$(completions_of psrun --engine = ti)" timer
  expect_equal "$(completions_of psrun -e PAPI_TOT_C)" PAPI_TOT_CYC
  expect_equal "$(completions_of psrun -f ./app --ex)" ''
  expect_equal "$(completions_of psprocess out.xml --format c)" 'csv callgrind'
}

run_tests "$@"
