# shellcheck shell=bash
# What the checks are written in. A failed assertion prints why, and ends its check.

passed=0
failed=0

# check TITLE COMMAND...: prints one line, with the figures or the complaint that COMMAND printed.
check() {
  local title=$1 detail status
  shift
  # Not inside a condition, where bash would ignore set -e.
  detail=$(
    set -e
    "$@" 2>&1
  )
  status=$?
  if [ $status = 0 ]; then
    passed=$((passed + 1))
    printf 'ok    '
  else
    failed=$((failed + 1))
    printf 'FAIL  '
  fi
  printf '%s%s\n' "$title" "${detail:+: ${detail//$'\n'/; }}"
}

summarize() {
  echo "$passed passed, $failed failed"
  [ $failed = 0 ]
}

complain() {
  echo "$*" >&2
  exit 1
}

# value FILE XPATH. xmllint cannot bind a prefix, so k:name is matched by its spelling.
value() {
  xmllint --xpath "string($(sed -E "s/\bk:([a-z-]+)/*[name()='k:\1']/g" <<<"$2"))" "$1"
}

# is FILE XPATH EXPECTED
is() {
  local found
  found=$(value "$1" "$2")
  [ "$found" = "$3" ] || complain "$2 is '$found', not '$3'"
}

# holds FILE XPATH
holds() {
  [ "$(value "$1" "boolean($2)")" = true ] || complain "$1 fails $2"
}

# near FOUND EXPECTED PERCENT: prints the error.
near() {
  awk -v found="$1" -v expected="$2" -v percent="$3" 'BEGIN {
    if (found !~ /^[0-9]+$/ || expected <= 0) { print "no count to compare"; exit 1 }
    error = 100 * (found - expected) / expected
    printf "%s for %s (%+.3f%%)\n", found, expected, error
    exit (error > percent || error < -percent)
  }' || complain "the limit is $3%"
}

# exited NAME STATUS: of the guest's command.
exited() {
  [ "$(cat "$1.status")" = "$2" ] || complain "status $(cat "$1.status"), not $2: $(cat "$1.err")"
}
