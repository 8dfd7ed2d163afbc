#!/usr/bin/env bash
# Where bootstrap gets its packages. Every packager is a mock that only takes notes, and so are
# configure and the compiler; ./bootstrap check-portable uses real ones.
# shellcheck disable=SC2016 # the mocks expand them
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# mock NAME [SCRIPT]: a command that adds its arguments to the file calls.
mock() {
  printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$PWD" "${2:-}" >"mocks/$1"
  chmod +x "mocks/$1"
}

# A checkout, on a machine with no packager and no build tools but make. Its user is not root.
bare_machine() {
  mkdir -p mocks checkout/tests/html
  cp -R "$source_dir"/{bootstrap,tools} checkout
  cp "$tests_dir"/html/{install,package*.json} checkout/tests/html
  for tool in awk bash cat cmp cp cut dirname echo grep mkdir nproc rm sed sh tail touch tr uname xargs; do
    ln -s "$(type -P $tool)" mocks
  done
  mock id 'echo 1000'
  mock make
  mock configure "case \$* in *--with-conda*) ;; *) [ -f $PWD/complete ] || exit 69 ;; esac; touch Makefile"
  mv mocks/configure checkout
  : >calls
}

with_build_tools() { for tool in gcc g++ pkg-config valgrind; do mock $tool; done; }
with_conda() { mock "$1" 'mkdir -p "$4/conda-meta"'; }
with_dnf() {
  mock rpm '[ "$4" != papi-devel ] && [ "$4" != fmt-devel ]'
  mock dnf "touch $PWD/complete"
}

bootstrap() { run env -u MAMBA_EXE -u CONDA_EXE -u PSKIT_PACKAGES -u TESTS -u CHROMIUM PATH="$PWD/mocks" "${settings[@]}" checkout/bootstrap "$@"; }
settings=()

test_with_no_root_and_no_conda_it_says_what_to_get() {
  bare_machine
  with_dnf
  mock sudo 'exit 1'
  bootstrap build
  expect_status 1
  expect_in err 'put micromamba, mamba or conda in PATH'
  expect_match err '^ +gcc binutils gxx sysroot_linux-[a-z0-9]+=2.28 .* papi '
  expect_in err 'dnf install papi-devel fmt-devel'
  # Anything more would have sudo report the user.
  expect_equal "$(grep -E '^(sudo|dnf)' calls)" 'sudo -nv'
}

test_with_sudo_dnf_gets_just_what_is_missing() {
  bare_machine
  with_build_tools
  with_dnf
  with_conda micromamba
  mock sudo '[ "$1" = -nv ] || "$@"'
  for tool in autoreconf automake libtoolize; do mock $tool; done
  bootstrap build
  expect_status 0
  expect_match calls '^dnf .* install papi-devel fmt-devel$'
  expect_not_in calls micromamba
}

test_with_no_root_any_conda_gets_it_all_once() {
  bare_machine
  for program in micromamba mamba conda; do
    with_conda $program
    bootstrap build --prefix='/opt/a b'
    expect_status 0
    expect_match calls "^$program install .*--prefix $PWD/checkout/build/conda/tools --override-channels --channel conda-forge .* papi "
    expect_match calls "^configure .*--with-conda=$PWD/checkout/build/conda .*--prefix=/opt/a b$"
    : >calls
    bootstrap build
    expect_equal "$(cut -d' ' -f1 calls | xargs)" make
    rm -r checkout/build mocks/$program
  done
}

test_a_system_that_has_it_all_gets_only_missing_programs() {
  bare_machine
  with_build_tools
  with_conda conda
  touch complete
  bootstrap build
  expect_not_in calls conda
  mock xmllint
  bootstrap check
  expect_status 0
  expect_match calls '^conda install .*/conda/programs .* jq '
  expect_not_in calls libxml2
  expect_not_in calls ' gxx'
}

test_packages_that_are_too_old_give_way_to_conda_but_a_wrong_option_does_not() {
  bare_machine
  with_build_tools
  with_conda mamba
  bootstrap build CXX=icpx
  expect_status 1
  settings=(PSKIT_PACKAGES=none)
  bootstrap build --prefix=/opt
  expect_status 1
  settings=()
  sed -i 's/exit 69/exit 3/' checkout/configure
  bootstrap build
  expect_status 3
  expect_not_in calls mamba
  sed -i 's/exit 3/exit 69/' checkout/configure
  bootstrap build
  expect_status 0
  expect_in calls --with-conda
}

test_where_npm_fails_the_tests_run_and_the_browsers_skip_except_in_ci() {
  bare_machine
  with_build_tools
  touch complete
  for tool in chromium node; do mock $tool; done
  mock npm 'echo "npm error network" >&2; exit 1'
  bootstrap check
  expect_status 0
  expect_match calls '^make .* check '
  for CI in '' true; do
    run env CI=$CI BUILD_DIR="$PWD/checkout/build" PATH="$PATH:$PWD/mocks" CHROMIUM="$PWD/mocks/chromium" \
      bash "$tests_dir/e2e/html.sh" --function test_markup_in_names_paths_annotations_and_source_stays_text ''
    expect_status "$([ -z "$CI" ] && echo 77 || echo 1)"
    expect_in err 'npm could not install playwright-core: npm error network'
  done
}

run_tests "$@"
