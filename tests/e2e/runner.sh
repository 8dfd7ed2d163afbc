# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets the folders
# Runs the functions of a test file, each in a new shell, in an empty directory, with a time limit.
#
# Faults that only ordinary users meet stay hidden from root. So root runs the tests as nobody, from
# a copy of the checkout and the build, whose own folders may be closed to that user.

# In seconds. A file of slow tests may raise it.
time_limit=${TEST_TIME_LIMIT:-300}
# What is copied of the build, as patterns. A file that needs more adds it.
needed_from_build=('bin/ps*' lib share)

readonly status_skipped=77 status_needs_root=78
as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)

is_root() { [ "$(id -u)" = 0 ]; }

skip() {
  printf '%s\n' "$*" >&2
  exit $status_skipped
}

# need_root REASON: the test starts again as root, or is skipped if root did not start the tests.
need_root() {
  ! is_root || return 0
  printf '%s\n' "$*" >&2
  exit $status_needs_root
}

# copy_for_nobody FOLDER
copy_for_nobody() {
  local entry pattern
  mkdir "$1" "$1/build"
  for entry in "$source_dir"/*; do
    [ -f "$entry/config.status" ] || [[ $entry == */@(build|_build|autom4te.cache) ]] || cp -R "$entry" "$1"
  done
  for pattern in "${needed_from_build[@]}"; do
    (cd "$build_dir" && compgen -G "$pattern" | xargs -r cp -RL --parents -t "$1/build")
  done
  chmod -R a+rX "$1"
}

# With a closed folder in PATH, a missing command would be called forbidden.
path_for_nobody() {
  # shellcheck disable=SC2016 # for the inner shell
  "${as_nobody[@]}" "$BASH" -c 'IFS=:; for folder in $PATH; do [ ! -x "$folder" ] || open+=("$folder"); done; echo "${open[*]}"'
}

# Moves the tests to the copy, and sets become_user to what a command needs to run as nobody.
prepare_nobody() {
  copy_for_nobody "$run_dir/copy"
  test_file=$run_dir/copy/${test_file#"$source_dir"/}
  export BUILD_DIR=$run_dir/copy/build
  become_user=("${as_nobody[@]}" env -u XDG_CACHE_HOME -u XDG_DATA_HOME -u XDG_RUNTIME_DIR -u CCACHE_DIR
    USER=nobody LOGNAME=nobody PATH="$(path_for_nobody)" STARTED_BY_ROOT=yes)
  # shellcheck disable=SC2016 # for the inner shell
  "${become_user[@]}" HOME=/nonexistent sh -c 'cd / && "$BUILD_DIR/bin/psrun" --version && command -v ${CC:-cc}' >/dev/null && return
  echo '# The tests run as root: the user nobody cannot run psrun or the compiler.'
  become_user=()
}

# In the test's own shell: run_function FUNCTION ENGINE
run_function() {
  set -eE -o pipefail
  trap 'echo "line $LINENO: $BASH_COMMAND" >&2; [ ! -f err ] || cat err >&2' ERR
  cd "$TMPDIR/work"
  unset "${!PS_HWPC@}" "${!SLURM_@}" "${!OMPI_@}" "${!PMI@}" "${!FLUX_@}" "${!PALS_@}" PBS_JOBID LSB_JOBID
  unset MPI_LOCALNRANKS
  engine=$2
  [ "$engine" != kernel ] || need_perf
  "$1"
}

# attempt FUNCTION ENGINE [COMMAND-PREFIX]...: leaves its output in $run_dir/log.
attempt() {
  local scratch result settings
  scratch=$(mktemp -d)
  mkdir "$scratch/work"
  chmod 755 "$scratch" "$scratch/work"
  settings=(TMPDIR="$scratch" XDG_CONFIG_HOME="$scratch/config")
  : >"$run_dir/log"
  if [ $# -gt 2 ]; then
    chown -R 65534:65534 "$scratch" "$run_dir/log"
    settings+=(HOME="$scratch")
  fi
  (cd "$scratch" && exec "$run_dir/time_limit" "$time_limit" "${@:3}" env "${settings[@]}" \
    "$BASH" "$test_file" --function "$1" "$2") >"$run_dir/log" 2>&1 </dev/null
  result=$?
  rm -rf "$scratch"
  return $result
}

run_one() {
  local name=${1#test_} result reason
  name="${name#each_engine_}${2:+ ($2)}"
  name=${name//_/ }
  attempt "$1" "$2" "${become_user[@]}"
  result=$?
  if [ $result = $status_needs_root ] && is_root; then
    reason=$(tail -n 1 "$run_dir/log")
    attempt "$1" "$2"
    result=$?
    [ $result = $status_skipped ] || name+=" (as root: $reason)"
  fi
  number=$((number + 1))
  case $result in
    0) echo "ok $number - $name" ;;
    "$status_skipped" | "$status_needs_root") echo "ok $number - $name # SKIP $(tail -n 1 "$run_dir/log")" ;;
    *)
      echo "not ok $number - $name"
      sed 's/^/#   /' "$run_dir/log"
      failures=$((failures + 1))
      ;;
  esac
}

prepare_run() {
  local can_become_nobody=no
  test_file=$(cd "$(dirname "$0")" && pwd)/${0##*/}
  become_user=()
  export BUILD_DIR=$build_dir
  unset STARTED_BY_ROOT
  if is_root; then
    "${as_nobody[@]}" true && can_become_nobody=yes || echo '# The tests run as root, which cannot become the user nobody.'
  fi
  [ $can_become_nobody = no ] || "${as_nobody[@]}" test -x "${TMPDIR:-/tmp}" || export TMPDIR=/tmp
  umask 022
  run_dir=$(mktemp -d)
  trap 'rm -rf "$run_dir"' EXIT
  chmod 755 "$run_dir"
  ${CC:-cc} -o "$run_dir/time_limit" "$programs/time_limit.c" || exit
  [ $can_become_nobody = no ] || prepare_nobody
}

# Speaks TAP, which Automake's harness reads.
run_tests() {
  if [ "${1:-}" = --function ]; then
    run_function "$2" "$3"
    exit
  fi
  local number=0 failures=0 test
  prepare_run
  for test in $(compgen -A function test_); do
    [[ $test == *"${1:-}"* ]] || continue
    if [[ $test == test_each_engine_* ]]; then
      run_one "$test" kernel
      run_one "$test" timer
    else
      run_one "$test" ""
    fi
  done
  echo "1..$number"
  [ $failures = 0 ]
}
