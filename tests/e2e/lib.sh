# shellcheck shell=bash
# A test file sources this, defines functions called test_*, and ends with run_tests. Each function
# runs in an empty directory of its own, and fails at its first failing command. One called
# test_each_engine_* runs twice, with $engine set to kernel and to timer. Root runs them as an
# ordinary user, unless they call need_root: see runner.sh.
#
# To run some tests by hand:  BUILD_DIR=build tests/e2e/FILE.sh [PART-OF-NAME]

tests_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source_dir=${tests_dir%/*}
programs=$tests_dir/programs
build_dir=$(cd "${BUILD_DIR:-$tests_dir/../build}" && pwd)
export PATH=$build_dir/bin:$PATH LC_ALL=C
engine=
# shellcheck source=tests/e2e/runner.sh
. "$tests_dir/e2e/runner.sh"

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Leaves the command's output in the files out and err, and its exit status in $status.
run() {
  status=0
  "$@" >out 2>err || status=$?
}

expect_status() { [ "$status" = "$1" ] || fail "the status is $status, not $1: $(cat err)"; }
expect_equal() { [ "$1" = "$2" ] || fail "got '$1', not '$2'"; }
expect_in() { grep -qaF -- "$2" "$1" || fail "$1 lacks '$2': $(head -c 4000 "$1")"; }
expect_match() { grep -qaE -- "$2" "$1" || fail "$1 does not match '$2': $(head -c 4000 "$1")"; }
expect_not_in() { ! grep -qaF -- "$2" "$1" || fail "$1 holds '$2': $(head -c 4000 "$1")"; }

expect_between() {
  awk -v value="$1" -v low="$2" -v high="$3" \
    'BEGIN { exit !(value != "" && value + 0 >= low && value + 0 <= high) }' ||
    fail "'$1' is not between $2 and $3"
}

# expect_percent_after FILE REGEX PERCENT: the text gives that share, to a whole number or better.
expect_percent_after() {
  expect_between "$(sed -nE "s/.*$2([0-9.]+)%.*/\1/p" "$1" | awk -v exact="$3" 'NR == 1 { print $1 - exact }')" -0.51 0.51
}

# expect_refusal STATUS MESSAGE COMMAND...: it must not get as far as making the file "ran".
expect_refusal() {
  run "${@:3}"
  expect_status "$1"
  expect_in err "$2"
  [ ! -e ran ] || fail "the program ran"
}

count_files() { find . -maxdepth 1 -name "$1" | wc -l; }

wait_until() {
  for _ in $(seq 600); do
    if "$@" 2>/dev/null; then return; fi
    sleep 0.05
  done
  fail "never happened: $*"
}

# Root may have it in a folder that others cannot enter.
need_command() {
  ! command -v "$1" >/dev/null || return 0
  [ -z "${STARTED_BY_ROOT:-}" ] || need_root "an ordinary user has no $1"
  skip "$1 is not installed"
}

need_own_simulator() {
  [ -x "$build_dir/lib/pskit/simulator/launcher" ] || skip "pskit's own simulator is not built"
}

# The line reader of libbfd 2.40 never frees its copy of .debug_rnglists.
allow_libbfds_leak() { export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0; }

need_plain_build() {
  ! grep -qa libasan "$build_dir/bin/psprocess" || skip "pskit is built with AddressSanitizer"
}

works_here() { [ "$(psinv -x | xpath - "//*[@name='$1']/@works")" = yes ]; }
need_perf() { works_here kernel || skip "perf_event_open is refused here"; }
need_kernel_domain() {
  works_here "kernel domain" || need_root "the kernel domain is refused to an ordinary user"
  works_here "kernel domain" || skip "the kernel domain is refused here"
}

# compile NAME [FLAG]...: builds tests/programs/NAME.c or NAME.cpp as ./NAME.
compile() {
  local name=$1 compiler=${CC:-cc} source=$programs/$1.c
  if [ ! -f "$source" ]; then compiler=${CXX:-c++} source=$programs/$1.cpp; fi
  # conda-forge's compilers add no build ID unasked.
  $compiler -O2 -g -pthread -D_GNU_SOURCE -Wl,--build-id -o "$name" "$source" "${@:2}"
}

compile_pmu_shim() {
  [ -f pmu_shim ] || cat "$programs"/pmu_shim/*.c |
    ${CC:-cc} -D_GNU_SOURCE -I"$programs/pmu_shim" -shared -fPIC -o pmu_shim -xc - -ldl
}

# with_pmu none|fake COMMAND...: see tests/programs/pmu_shim/shim.h.
with_pmu() {
  compile_pmu_shim
  PMU_SHIM=$1 LD_PRELOAD=$PWD/pmu_shim "${@:2}"
}

# The number of the line of tests/programs/FILE that holds TEXT.
line_of() { grep -nF -- "$2" "$programs/$1" | cut -d: -f1; }

xpath() { xmllint --xpath "string($2)" "$1"; }
# One of the attributes that pskit adds to PerfSuite's format.
attribute() { xpath "$1" "//@*[name()='k:$2']"; }
count_of() { xpath "$1" "//hwpcevent[@name='$2']"; }

# cell FILE TABLE COLUMN LABEL: from psprocess's text. Rows whose label matches are summed.
cell() {
  LABEL=$4 awk -v title="$2 Summary" -v column="$3" '
    $0 == title { inside = 1; next }
    $0 == "" { inside = 0 }
    inside && $1 ~ /^[0-9]+$/ {
      label = $0
      sub(/^[^%]*%[^%]*%  /, "", label)
      if (label ~ "^" ENVIRON["LABEL"] "$") sum += $column
    }
    END { print sum + 0 }' "$1"
}
samples_in() { cell "$1" Function 1 "$2"; }
share_of() { cell "$1" Function 2 "$2"; }

last_cpu() { taskset -pc $$ | sed 's/.*[-, ]//'; }

milliseconds_used() { xpath "$1" "round(sum(//@*[name()='k:total']) div 1000000)"; }
milliseconds_unsampled() { echo $(($(milliseconds_used "$1") - $(xpath "$1" 'sum(//totalsamples)'))); }

# milliseconds_beyond PLANNED REPORT...: what the runs used in starting or in staying for a tick.
# Any of it may fall in a spin.
milliseconds_beyond() {
  local report more=$((-$1))
  for report in "${@:2}"; do more=$((more + $(milliseconds_used "$report"))); done
  echo $((more < 0 ? 0 : more))
}

# expect_spun FUNCTION MILLISECONDS [REPORT]: by the file text. A virtual machine that stalls takes
# no samples, so what the report owns up to may be missing, up to a third.
# $planned is the milliseconds of all the run's spins, if it has others.
expect_spun() {
  local report=${3:-report.xml} third=$(($2 / 3)) fewer
  fewer=$(milliseconds_unsampled "$report")
  expect_between "$(samples_in text "$1")" \
    $(($2 * 90 / 100 - (fewer < 0 ? 0 : fewer < third ? fewer : third))) \
    $(($2 * 107 / 100 + $(milliseconds_beyond "${planned:-$2}" "$report")))
}

# on_terminal COLUMNS COMMAND...: prints what a terminal of that width would show, less its colours.
on_terminal() {
  need_command script
  NO_COLOR=1 script -qec "stty cols $1 && $(printf '%q ' "${@:2}")" /dev/null </dev/null | tr -d '\r'
}

# Its command names the report.
without_next_command() { grep -v '^To see ' "$@"; }

# From folded stacks on standard input: the percentage of samples whose stacks match.
stack_share() {
  STACK=$1 awk '{ all += $NF } $0 ~ ENVIRON["STACK"] { own += $NF } END { print all ? 100 * own / all : 0 }'
}

# profile [PSRUN-ARGUMENT]...: samples CPU time into report.xml, with its tables in the file text.
profile() {
  psrun ${engine:+--engine "$engine"} -c profile -o report.xml "$@" >out 2>err
  psprocess report.xml >text
}

# On a busy machine any program mostly queues for a CPU, and the summary would lead with that. This
# gives report.xml a wall time too short for it, and makes the file text anew.
forget_queueing() {
  sed -i 's|<wallclock .*</wallclock>|<wallclock units="seconds">0.1</wallclock>|' report.xml
  psprocess report.xml >text
}
