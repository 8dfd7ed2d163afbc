# shellcheck shell=bash
# For the tests of --data.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# record [PSRUN-ARGUMENT]...: leaves the table by data and function in rows.json.
record() {
  need_command jq
  profile --data "$@"
  psprocess --format json --by data,function report.xml >rows.json
}

# site FILE TEXT: the name of what the line with that text allocates.
site() { echo "$1:$(line_of "$1" "$2")"; }

# share FUNCTION JQ-CONDITION: the percentage of the function's first column whose row meets it.
share() {
  jq --arg name "$1" "[.tables[0].rows[] | select(.function == \$name)]
    | 100 * (map(select($2) | .values[0]) | add // 0) / (map(.values[0]) | add)" rows.json
}

# expect_blamed FUNCTION OBJECT [OTHER-THAT-IT-TOUCHES]...
expect_blamed() {
  local allowed
  allowed=$(jq -nc '$ARGS.positional + ["[unknown]", "[no memory access]"]' --args "${@:2}")
  {
    (expect_between "$(share "$1" ".data == \"$2\"")" 85 100) &&
      (expect_between "$(share "$1" "[.data] - $allowed != []")" 0 4.99)
  } || fail "$1 is not blamed on $2: $(psprocess -b --by data,function report.xml | sed -n "/^Events by/,+12p")"
}

# about OBJECT FIELD
about() { jq -r --arg name "$1" ".data[0].rows[] | select(.data == \$name) | .$2" rows.json; }
