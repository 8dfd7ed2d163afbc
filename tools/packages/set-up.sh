# shellcheck shell=bash
# shellcheck disable=SC2154 # bootstrap sets the folders
# For bootstrap: chooses where the packages come from, gets them, and configures the build folder.

# shellcheck source=tools/packages/system.sh
. "$source_dir/tools/packages/system.sh"
# shellcheck source=tools/packages/conda.sh
. "$source_dir/tools/packages/conda.sh"

package_source=${PSKIT_PACKAGES:-auto}
has_new_packages=no
# As in m4/pskit.m4.
readonly status_missing=69

[[ $package_source == @(auto|conda|none) ]] || die "PSKIT_PACKAGES is '$package_source'; use auto, conda or none"

# remember_options [CONFIGURE-OPTION]...: options that were given once stay, until others are given.
remember_options() {
  mkdir -p "$build_dir"
  [ $# = 0 ] || printf '%s\n' "$@" >"$build_dir/options"
  options=()
  [ ! -f "$build_dir/options" ] || mapfile -t options < <(grep . "$build_dir/options")
}

# One that fails may leave a configure that cannot work.
generate_configure() {
  autoreconf --install "$source_dir" && return
  rm -f "$source_dir/configure"
  return 1
}

# configure [OPTION]...: they are added to the user's. Returns configure's status.
configure() {
  # Debug information would take a third of the time; CXXFLAGS=-g as an option brings it back.
  local all=("$@" CXXFLAGS="${CXXFLAGS:--O2}" "${options[@]}")
  if [ -f "$build_dir/Makefile" ]; then
    if [ "$* ${options[*]}" != "$(cat "$build_dir/configured" 2>/dev/null)" ]; then
      make -s -C "$build_dir" clean >/dev/null || return
    elif [ "$has_new_packages" = no ]; then
      return 0
    fi
    rm "$build_dir/Makefile"
  fi
  [ -f "$source_dir/configure" ] || generate_configure || return
  (cd "$build_dir" && "$source_dir/configure" --quiet "${all[@]}") || return
  echo "$* ${options[*]}" >"$build_dir/configured"
  has_new_packages=no
}

missing_build_commands() {
  missing_commands build
  [ -f "$source_dir/configure" ] || missing_commands clone
}

# A compiler that the user names cannot be replaced.
can_use_conda_toolchain() { has_conda && [[ " ${options[*]}" != *\ @(CC|CXX)=* ]]; }

say_what_to_get() {
  local advice
  advice=$(system_advice "$1")
  say "this machine lacks what pskit is built with. With no root, put micromamba, mamba or conda in PATH, and"
  say "run this again, with no CC= or CXX=. It will get these from conda-forge, into $conda_dir:"
  printf '    %s\n' "$(rows "$1" conda | conda_packages | xargs) libxml2-devel" >&2
  [ -n "$advice" ] || return 0
  say "Or ask an administrator to run:"
  printf '    %s\n' "$advice" >&2
}

# Returns status_missing where the system's own compiler and libraries are not enough.
configure_with_system() {
  local status=0
  [ "$package_source" != conda ] || return $status_missing
  if [ -n "$(missing_build_commands)" ] && can_use_conda_toolchain; then return $status_missing; fi
  configure || status=$?
  # Of those commands, only Valgrind can be done without.
  if [ $status != 0 ] && missing_build_commands | grep -vx valgrind >/dev/null; then status=$status_missing; fi
  return $status
}

# add_packages GROUPS: programs that go with either compiler.
add_packages() {
  if has_conda_toolchain; then
    install_conda_toolchain "$1"
  else
    install_system_packages "$1" && install_conda_programs "$1"
  fi
}

# set_up GROUPS [CONFIGURE-OPTION]...: GROUPS are those of the list of packages, joined by commas.
set_up() {
  local groups=$1 status=0
  remember_options "${@:2}"
  if ! has_conda_toolchain; then
    install_system_packages "$groups" || die "the packages could not be installed; PSKIT_PACKAGES=conda or none does without"
    configure_with_system || status=$?
    if [ $status = 0 ]; then
      install_conda_programs "${groups//clone/}"
      configure
      return
    fi
    [ $status = $status_missing ] || exit $status
    can_use_conda_toolchain || { say_what_to_get "$groups" && exit 1; }
  fi
  install_conda_toolchain "$groups" || die "the packages could not be had from conda-forge; the reason is above"
  configure --with-conda="$conda_dir"
}
