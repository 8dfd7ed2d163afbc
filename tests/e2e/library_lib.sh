# shellcheck shell=bash
# For the tests of libpshwpc, which use it as `make stage` installs it: under another root than the
# one that it was built for.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

needed_from_build+=(staged)
export PKG_CONFIG_SYSROOT_DIR=$build_dir/staged
PKG_CONFIG_LIBDIR=$(find "$PKG_CONFIG_SYSROOT_DIR" -name pkgconfig)
export PKG_CONFIG_LIBDIR
libdir=${PKG_CONFIG_LIBDIR%/*}
[ -n "$libdir" ] || fail "the library is not staged; run: make -C $build_dir stage"

host_pkg_config() { env -u PKG_CONFIG_SYSROOT_DIR -u PKG_CONFIG_LIBDIR pkg-config "$@"; }

# link_with PACKAGE COMPILER ARGUMENT...
link_with() {
  local flags
  need_plain_build
  # That of conda-forge would guess the prefix, and then add the staging folder to it.
  read -ra flags < <(pkg-config --dont-define-prefix --cflags --libs "$1")
  $2 -O2 -g -pthread -D_GNU_SOURCE "${@:3}" "${flags[@]}" -Wl,-rpath,"$libdir"
}

# build NAME [FLAG]...: builds tests/programs/library/NAME.c as ./NAME.
build() { link_with pshwpc "${CC:-cc}" -o "$1" "$programs/library/$1.c" "${@:2}"; }

# config EVENT...: writes a config that counts them, and names it in the environment.
config() {
  printf '<ps_hwpc_eventlist>%s</ps_hwpc_eventlist>' \
    "$(printf '<ps_hwpc_event name="%s"/>' "$@")" >config
  export PS_HWPC_CONFIG=./config
}

# Runs a command with no psrun, where the library can use only $engine.
alone() {
  if [ "$engine" = timer ]; then
    [ -f deny_perf ] || compile deny_perf
    ./deny_perf true || skip "seccomp is not available"
    ./deny_perf "$@"
  else
    "$@"
  fi
}

regions_of() { echo "//*[name()='k:regions'][@thread=$1]"; }
# region FILE NAME WHAT [THREAD]: WHAT is a path from the region's element.
region() { xpath "$1" "$(regions_of "${4:-0}")/*[@name='$2']/$3"; }
faults_in() { region "$1" "$2" "*[@event='page-faults']" "${3:-0}"; }
expect_near() { expect_between "$1" "$(($2 - $2 / 100))" "$(($2 + $2 / 100))"; }

# expect_nest FILE SCALE THREAD: see nest in regions.c.
expect_nest() {
  expect_near "$(faults_in "$1" small "$3")" $(($2 * 1000))
  expect_near "$(faults_in "$1" large "$3")" $(($2 * 3000))
  expect_near "$(faults_in "$1" outer "$3")" $(($2 * 4000 + 500))
  expect_equal "$(region "$1" large @calls "$3") $(region "$1" large @depth "$3")" '3 1'
}
