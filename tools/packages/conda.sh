# shellcheck shell=bash
# shellcheck disable=SC2154 # bootstrap sets source_dir
# For bootstrap: installing from conda-forge into the build folder, which needs no root.
#
# The compiler and the libraries come all together or not at all, since one packager's C++ libraries
# do not go with another's compiler. Beside the system's compiler, only missing programs are fetched.

conda_dir=$source_dir/build/conda

# In a user's shell these are often functions, and only the variables name the programs.
conda_program() {
  [ "$package_source" != none ] || return
  local program
  for program in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    ! type -P "$program" || return 0
  done
  return 1
}

has_conda() { conda_program >/dev/null; }
has_conda_toolchain() { [ -f "$conda_dir/has-toolchain" ]; }

conda_packages() {
  local subdir=64
  [ "$(uname -m)" = x86_64 ] || subdir=$(uname -m)
  cut -d' ' -f2- | sed "s/SUBDIR/$subdir/" | tr ' ' '\n' | awk '!seen[$0]++'
}

# run_conda VERB ENVIRONMENT [PACKAGE]...: the downloads stay out of the home folder, which has a quota.
run_conda() {
  mkdir -p "$conda_dir"
  CONDA_PKGS_DIRS=${CONDA_PKGS_DIRS:-$conda_dir/downloads} "$(conda_program)" "$1" --yes \
    --prefix "$conda_dir/$2" --override-channels --channel conda-forge "${@:3}" >"$conda_dir/log" 2>&1 && return
  tail -n 20 "$conda_dir/log" >&2
  return 1
}

# conda_install ENVIRONMENT PIN [PACKAGE]...: those that it has not installed before.
conda_install() {
  local folder=$conda_dir/$1 missing=() package
  for package in "${@:3}"; do grep -qsxF "$package" "$folder/installed" || missing+=("$package"); done
  [ ${#missing[@]} != 0 ] || return 0
  if ! has_conda; then
    say "with micromamba, mamba or conda in PATH, these would come from conda-forge: ${missing[*]}"
    return 0
  fi
  say "getting from conda-forge, into $folder: ${missing[*]}"
  [ -d "$folder/conda-meta" ] || run_conda create "$1" || return
  [ -z "$2" ] || echo "$2" >"$folder/conda-meta/pinned"
  run_conda install "$1" "${missing[@]}" || return
  printf '%s\n' "${missing[@]}" >>"$folder/installed"
  # shellcheck disable=SC2034 # bootstrap reads it
  has_new_packages=yes
}

# install_conda_toolchain GROUPS
install_conda_toolchain() {
  local packages
  mapfile -t packages < <(rows "$1" conda | conda_packages)
  conda_install tools '' "${packages[@]}" || return
  # Boost brings ICU, and with it libxml2 would need a newer libstdc++ than users' programs have.
  conda_install libxml2 'icu <0a0' libxml2-devel || return
  touch "$conda_dir/has-toolchain"
  PATH=$conda_dir/tools/bin:$PATH
}

# install_conda_programs GROUPS
install_conda_programs() {
  local command rest packages
  mapfile -t packages < <(rows "$1" conda | while read -r command rest; do
    [ "$command" = - ] || has_command "$command" || echo "$command $rest"
  done | conda_packages)
  [ ${#packages[@]} != 0 ] || return 0
  conda_install programs '' "${packages[@]}" || return
  PATH=$PATH:$conda_dir/programs/bin
}
