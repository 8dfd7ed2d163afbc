# shellcheck shell=bash
# For the tests of the simulated engine.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# simulate [PSRUN-ARGUMENT]...: into out.xml.
simulate() {
  need_command valgrind
  psrun --engine simulated -o out.xml "$@"
}

need_x86() { [ "$(uname -m)" = x86_64 ] || skip "$1 is x86-64's"; }

# So each call stays a call, and each loop has one branch.
compile_cases() { compile simulated_cases -O1 -fno-optimize-sibling-calls -lm; }

# value FUNCTION EVENT [REPORT]...: from psprocess's table.
value() {
  local reports=("${@:3}")
  psprocess --format json "${reports[@]:-out.xml}" | jq --arg name "$1" --arg event "$2" '.tables[0] |
    (.columns | map(.name) | index($event)) as $column | .rows[] | select(.function == $name) | .values[$column]'
}

# expect_near VALUE WANTED PERCENT
expect_near() {
  local low high
  read -r low high < <(awk -v wanted="$2" -v percent="$3" \
    'BEGIN { printf "%f %f\n", wanted * (1 - percent / 100), wanted * (1 + percent / 100) }')
  [ -n "$2" ] || fail "there is nothing to compare '$1' with"
  expect_between "$1" "$low" "$high"
}
