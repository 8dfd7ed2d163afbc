#!/usr/bin/env bash
# Every format and view of psprocess gives the output that is stored in tests/golden, for the cases
# in tests/golden/cases. With --update, this stores what it gives now.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

golden=$tests_dir/golden
pprof_proto=/usr/share/gocode/src/github.com/google/pprof/proto
export TZ=UTC

copy_fixtures() {
  local file name
  for file in "$tests_dir"/fixtures/format-1/*.xml; do
    name=${file##*/}
    cp "$file" "${name%%.*}.xml"
  done
}

# What no fixture has: a change to compare, threads, a limit on a function, and things gone wrong.
derive_inputs() {
  sed -E 's/(name="page-faults".*>)5(..<)/\17\2/' repeated.xml >more-faults.xml
  sed 's/>1812</>1993</' simulated.xml >more-misses.xml
  sed -E 's/ k:rank="." k:ranks="2"//; /<pid>3749/ { s/3749/3747/; n; s/0/1/ }' ranks.xml >threads.xml
  sed 's/>256</>400</; s/ n="256"/ n="400"/; s/k:total="[0-9]*"/k:total="315337196"/' processed.xml >slower.xml
  sed 's/k:exit="0"/k:exit="3"/; s/k:lost="0"/k:lost="7"/; s/k:throttled="0"/k:throttled="2"/
    s/k:total="[0-9]*"/k:total="300000000"/
    s|<k:stack n="256">\(.*\)|<k:stack n="200">\1<k:stack n="40" kept="4">1</k:stack><k:stack n="16" truncated="yes">5 5 0 1</k:stack>|' \
    processed.xml >troubled.xml
  sed 's/name="task-clock"/name="PAPI_TOT_INS"/; s/ k:description="[^"]*" k:unit="ns"//
    s|<k:stack n="256"|<k:process pid="3591">./callers libc</k:process><k:task process="0" number="0">callers</k:task><k:task process="0" number="1">worker</k:task>& tasks="1:56"|' \
    processed.xml >two-threads.xml
  echo '<ps_hwpc_budget><limit function="host" event="task-clock" max="100M"/></ps_hwpc_budget>' >function-budget.xml
}

# It stands for the measured machine, so that no file of this one counts: sources, and no binaries.
make_sysroot() {
  mkdir -p root/opt/demo
  seq -f 'line %g;' 80 | tee root/opt/demo/fib.c >root/opt/demo/callers.c
  touch -d 2020-01-01 root/opt/demo/*.c
}

# Hides the version, who converted a report and when, and the last digits of floating point.
mask() {
  perl -0pe 's/pskit \d+\.\d+\.\d+/pskit VERSION/g; s/libdw \d+\.\d+/libdw VERSION/g;
    s{<hwpcprofilereport .*\n\K( *<(date|hostname|domainname|username)>.*\n)+}{$& =~ s|>.*</|>MASKED</|gr}ge;
    s/\d+\.\d{10,}(e[-+]?\d+)?/sprintf("%.9g", $&)/ge'
}

# readable ARGUMENT...: turns the output for these arguments into text that diffs well.
readable() {
  case " $* " in
    *' pprof '*) gunzip | protoc -I$pprof_proto --decode perftools.profiles.Profile profile.proto |
      perl -0pe 's/\n +/ /g; s/\n\}/ }/g' ;;
    *' --html '*) perl -ne 'print $1 =~ s/,("\w+":)/,\n$1/gr, "\n" if m{id="data">(.*?)</script>}' ;;
    *' --extract '*) tee names && xargs cat <names ;;
    *) cat ;;
  esac
}

transcript() {
  echo "\$ psprocess $*"
  run psprocess --sysroot root "$@"
  [ ! -s out ] || readable "$@" <out
  [ ! -s err ] || { echo '--- standard error' && cat err; }
  [ "$status" = 0 ] || echo "--- exit status $status"
}

cases() { grep -v -e '^#' -e '^$' "$golden/cases"; }
file_name_of() { sed -E 's/\.xml//g; s/ --format//; s/[ =]-*/./g; s/$/.txt/' <<<"$1"; }

# write_outputs FOLDER: for the cases on standard input.
write_outputs() {
  local arguments
  copy_fixtures
  derive_inputs
  make_sysroot
  mkdir -p "$1"
  while read -ra arguments; do
    transcript "${arguments[@]}" </dev/null | mask >"$1/$(file_name_of "${arguments[*]}")"
  done
}

# expect_stored_outputs GREP-ARGUMENT...: for the cases that match.
expect_stored_outputs() {
  local file changed=0
  cases | grep "$@" | write_outputs now
  for file in now/*; do diff -u "$golden/${file#now/}" "$file" || changed=$((changed + 1)); done
  [ $changed = 0 ] || fail "$changed outputs changed; if that is meant, run: tests/e2e/golden.sh --update"
}

need_pprof_decoder() {
  need_command protoc
  [ -f $pprof_proto/profile.proto ] || skip "pprof's profile.proto is not installed"
}

test_outputs_are_those_stored() { expect_stored_outputs -v pprof; }

test_pprof_outputs_are_those_stored() {
  need_pprof_decoder
  expect_stored_outputs pprof
}

test_each_stored_output_has_one_case() {
  diff <(file_name_of "$(cases)" | sort) <(cd "$golden" && printf '%s\n' *.txt)
}

update() {
  set -e -o pipefail
  need_pprof_decoder
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT
  cd "$scratch"
  cases | XDG_CONFIG_HOME=$scratch write_outputs now
  rm -f "$golden"/*.txt
  cp now/* "$golden"
}

if [ "${1:-}" = --update ]; then update; else run_tests "$@"; fi
