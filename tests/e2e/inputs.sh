#!/usr/bin/env bash
# Files as people type them, files that are damaged, and the limits.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

fixtures=$tests_dir/fixtures/format-1

# Prints what the file typed.xml means, as a config, a metric file or a budget.
meaning() {
  case $1 in
    *config) psrun --engine timer --explain -c typed.xml 2>&1 ;;
    metrics) psprocess -m typed.xml "$fixtures/counts.report.xml" ;;
    budget) psprocess --budget typed.xml --baseline "$fixtures/repeated.report.xml" "$fixtures/repeated.report.xml" | sed 's/typed.xml:[0-9]*//' ;;
  esac
}

# Each turns the standard input into another form of the same file.
with_bom() { printf '\xef\xbb\xbf' && cat; }
with_crlf() { sed 's/$/\r/'; }
in_utf16() { iconv -f UTF-8 -t UTF-16; }
with_latin1_comment() { sed $'2i<!-- caf\xe9 -->'; }
after_blank_lines() { printf '\n  \n' && cat; }
without_prologue() { tail -n +2; }
with_doctype() { sed '2i<!DOCTYPE any SYSTEM "/nowhere/any.dtd">'; }
in_other_case() { sed -E 's/PAPI_TOT_CYC|perf::PAGE-FAULTS|"PAPI"/\L&/; s/"(preset|native|user|dwarf|task-clock|page-faults|cpu_seconds)"|>page-faults/\U&/g'; }
with_stray_spaces() { sed -E '1!s/="([^"]*)"/ = " \1 "/g; s/>([^<]+)</> \1 </g'; }

test_each_form_of_a_file_means_the_same() {
  for kind in config profile-config metrics budget; do
    cat "$fixtures/$kind.typed.xml" >typed.xml
    meaning $kind >clean
    for form in with_bom with_crlf in_utf16 with_latin1_comment after_blank_lines without_prologue \
      with_doctype in_other_case with_stray_spaces; do
      $form <"$fixtures/$kind.typed.xml" >typed.xml
      meaning $kind | diff clean - || fail "$kind $form"
    done
  done
}

test_what_is_ambiguous_or_wrong_gets_file_line_cause_and_fix() {
  local attributes message
  while IFS='|' read -r attributes message; do
    printf '<ps_hwpc_profile>\n<ps_hwpc_event name="page-faults" threshold="5"/>\n<ps_hwpc_event %s/>\n</ps_hwpc_profile>' "$attributes" >c.xml
    expect_refusal 125 "$message" psrun -c c.xml touch ran
    expect_in err 'c.xml:3: '
  done <<'END'
name="minor-faults" threshold="100.000"|is ambiguous; write
name="minor-faults" threshold="1,5"|is ambiguous; write
name="minor-faults" threshold="0"|must be at least 1
name="minor-faults" threshold="99999999999999999999"|too large; the limit is
name=“minor-faults” threshold="5"|straight quotes
name="minor-faults" treshold="5"|did you mean 'threshold'
name="Page-Faults" threshold="5"|listed twice
name="minor-faults"|needs a threshold
END
  echo '<ps_hwpc_budget><limit event="page-faults" max="100.000"/></ps_hwpc_budget>' >b.xml
  expect_refusal 2 "b.xml:1: max '100.000' is ambiguous" psprocess --budget b.xml "$fixtures/counts.report.xml"
}

test_output_is_the_same_in_every_locale() {
  need_command localedef
  localedef -i de_DE -f ISO-8859-1 ./de_DE || skip "the locale sources are not installed"
  in_german() { LOCPATH=$PWD LC_ALL=de_DE LANGUAGE=de "$@"; }
  expect_equal "$(in_german env printf '%.1f' 1)" 1,0
  for format in text json csv; do
    psprocess --format $format "$fixtures"/{counts,stacks}.report.xml >plain
    in_german psprocess --format $format "$fixtures"/{counts,stacks}.report.xml | diff plain -
  done
  in_german psrun -o out.xml true
  expect_match out.xml '<usertime>0\.[0-9]{6}<'
  expect_match out.xml '<date>(Mon|Tue|Wed|Thu|Fri|Sat|Sun) '
}

repeated() { awk -v text="$1" -v count="$2" 'BEGIN { for (i = 0; i < count; ++i) printf text, i }'; }

# A sanitized build needs more addresses than the limit allows, and many times as long.
limited() (
  local seconds=600
  if (ulimit -v 600000 && ASAN_OPTIONS='' psinv --version) >/dev/null 2>&1; then
    ulimit -v 600000
    seconds=60
  fi
  timeout $seconds "$@"
)

test_limits_on_configs() {
  refused() {
    printf '<ps_hwpc_eventlist>%s</ps_hwpc_eventlist>' "$2" >c.xml
    expect_refusal 125 "$1" limited psrun -c c.xml touch ran
  }
  refused 'larger than the limit' "$(repeated '<!-- padding -->' 70000)"
  refused 'more than 512 events' "$(repeated '<ps_hwpc_event name="e%d"/>' 600)"
  refused 'nest deeper than 64' "$(repeated '<a>' 100000)"
  refused 'nests deeper than 64' "<ps_hwpc_metric name='m' formula='$(repeated '(' 100000)'/>"
  refused 'more than 512 names' "<ps_hwpc_metric name='m' formula='$(repeated 'e%d + ' 90000)1'/>"
  for i in $(seq 20); do echo "<ps_hwpc_eventlist><ps_hwpc_include href='$((i + 1))'/></ps_hwpc_eventlist>" >"$i.xml"; done
  refused 'includes nest deeper than 16' '<ps_hwpc_include href="1"/>'
  expect_refusal 125 'larger than the limit' limited psrun -c /dev/zero touch ran
}

# profile_with: a raw profile around the standard input.
profile_with() {
  echo '<hwpcreport xmlns:k="urn:pskit"><executioninfo/><hwpcprofiledata><profileinfo>
    <profileevent name="e"/><threshold>1</threshold></profileinfo>'
  cat
  echo '</hwpcprofiledata></hwpcreport>'
}

test_limits_on_reports() {
  local module='<k:binary file="[a]"/>'
  echo "$module<k:stack n='1'>$(repeated '0:1 ' 20000)</k:stack>" | profile_with >deep.xml
  expect_refusal 2 'from 1 to 16384 frames' limited psprocess deep.xml
  echo "$module<k:stack n='1'>$(repeated '0:1 ' 16000)</k:stack>$(repeated '<k:stack n="1" kept="16000">0:%x</k:stack>' 20000)" | profile_with >wide.xml
  expect_refusal 2 'frames in all, which is the limit' limited psprocess wide.xml
  { echo '<k:note>' && head -c 11M /dev/zero | tr '\0' a; } | profile_with >long.xml
  expect_refusal 2 'over 10 MB of text' limited psprocess long.xml
  { head -c 40M /dev/zero | tr '\0' ' '; } | profile_with | gzip >packed.xml.gz
  expect_refusal 2 'over 500 times its size' limited psprocess packed.xml.gz
  gzip <"$fixtures/stacks.report.xml" | head -c 600 >cut.xml.gz || true
  expect_refusal 2 'cut short' psprocess cut.xml.gz
}

test_entities_and_dtds_are_never_loaded() {
  mkfifo pipe
  for entity in '<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">' '<!ENTITY b SYSTEM "pipe">' '<!ENTITY % b SYSTEM "pipe">%b;'; do
    echo "<!DOCTYPE x [$entity]><ps_hwpc_eventlist>&b;</ps_hwpc_eventlist>" >c.xml
    expect_refusal 125 'entities are never expanded' limited psrun -c c.xml touch ran
    expect_refusal 2 'entities are never expanded' limited psprocess c.xml
  done
  sed '2i<!DOCTYPE hwpcreport SYSTEM "pipe">' "$fixtures/counts.report.xml" >r.xml
  limited psprocess r.xml >text
}

test_a_fifo_or_a_device_as_module_or_source_does_not_hang() {
  mkfifo pipe
  for path in "$PWD/pipe" /dev/zero; do
    echo "<module file='$path'><samples><sample pc='1'>5</sample></samples></module>" | profile_with >r.xml
    limited psprocess --asm r.xml >text
    expect_in text 'is not a regular file'
    sed "s|<file name=\"[^\"]*\"|<file name=\"$path\"|" "$fixtures/processed.report.xml" >r.xml
    limited psprocess --annotate r.xml >text
    expect_in text 'The source is not there'
  done
}

test_a_damaged_binary_costs_only_its_own_names() {
  compile loader -ldl
  for name in first second; do compile plugin -shared -fPIC -DNAME=$name -o $name.so; done
  profile ./loader ./first.so first 100 ./second.so second 100
  cp first.so whole.so
  for size in 0 60 700 5000 14000; do
    head -c $size whole.so >first.so
    psprocess --asm report.xml >text
    psprocess report.xml >text
    expect_between "$(share_of text second)" 40 60
    expect_between "$(cell text Module 2 '.*/first.so')" 40 60
  done
}

test_control_characters_never_reach_the_terminal() {
  # Every name, in each kind of report, becomes an escape sequence.
  for report in "$fixtures"/{counts,stacks,processed,regions,calls}.report.xml; do
    sed -E 's/<(hwpcevent|profileevent|function|file|k:region|k:formula) /&k:name-hex="1b5b324a07" /
      s/<(command|hostname|username|date|brand|annotation|k:note|k:frame)([ >])/<\1 k:text-hex="1b5b324a07"\2/
      s/<(module|k:binary) /&k:file-hex="1b5b324a07" k:name-hex="1b5b324a07" /' "$report" >r.xml
    for view in '' --annotate --callgraph '--by thread' '--by region' '--baseline r.xml' '--format '{json,csv,folded,callgrind} -x; do
      # shellcheck disable=SC2086 # several words
      psprocess $view r.xml >text 2>&1 || true
      expect_not_in text $'\x1b'
    done
    psprocess r.xml >text
    expect_in text '\x1b[2J\x07'
  done
}

run_tests "$@"
