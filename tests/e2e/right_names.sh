#!/usr/bin/env bash
# Nothing is counted twice, added to what it is unlike, or given another's name.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

fixtures=$tests_dir/fixtures/format-1

test_a_run_counts_once_however_it_is_given() {
  compile ratio
  profile ./ratio 30
  psprocess -x -o named.xml report.xml
  psprocess --combine -o combined.xml report.xml
  local once
  once=$(samples_in text three_parts)
  for files in 'report.xml named.xml' 'named.xml report.xml' 'combined.xml report.xml'; do
    # shellcheck disable=SC2086 # two files
    run psprocess --asm --annotate=three_parts $files
    expect_in out "$once samples"
    expect_in out Address
    expect_in err 'repeats a measurement of another input; it counts once'
  done
}

test_each_kernel_names_its_own_addresses() {
  local pid name symbol
  for pid in 1:schedule 2:do_page_fault 3:; do
    name=${pid#*:}
    symbol=${name:+"<k:symbol start='100' length='64'>$name</k:symbol>"}
    cat >"${pid%:*}.xml" <<END
<hwpcreport xmlns:k="urn:pskit"><executioninfo><pid>${pid%:*}</pid></executioninfo><hwpcprofiledata k:engine="kernel">
<profileinfo><profileevent name="task-clock"/><threshold>1</threshold></profileinfo>
<module file="[kernel]" offset="0">$symbol
<sample pc="110">${pid%:*}0</sample></module></hwpcprofiledata></hwpcreport>
END
  done
  for order in '1.xml 2.xml 3.xml' '3.xml 2.xml 1.xml' '2.xml 3.xml 1.xml'; do
    # shellcheck disable=SC2086 # three files
    expect_equal "$(psprocess --format folded $order | xargs)" '?? in [kernel] 30 do_page_fault 20 schedule 10'
  done
}

test_simulations_of_different_caches_are_not_added_up() {
  sed 's/k:run="/&other/; s|>1024</size>|>512</size>|' "$fixtures/simulated.report.xml" >other.xml
  psprocess "$fixtures/simulated.report.xml" other.xml >text
  expect_in text 'Part 2 of 2'
  psprocess --baseline "$fixtures/simulated.report.xml" other.xml >text
  expect_in text 'WARNING: the simulated caches differ'
}

test_exact_calls_count_once_with_several_events() {
  sed 's/name="task-clock"/name="cpu-clock"/; s/name="page-faults"/name="minor-faults"/' "$fixtures/calls.report.xml" >second.xml
  cmp -s second.xml "$fixtures/calls.report.xml" && fail 'the second report is of the same event'
  echo '<ps_hwpc_budget><limit function="fib" event="calls" max="0"/></ps_hwpc_budget>' >budget.xml
  run psprocess --budget budget.xml "$fixtures/calls.report.xml"
  grep BROKEN out >alone
  run psprocess --budget budget.xml "$fixtures/calls.report.xml" second.xml
  expect_equal "$(grep BROKEN out)" "$(cat alone)"
}

test_a_regions_cpu_time_has_its_metrics_in_any_spelling() {
  psprocess "$fixtures/regions.report.xml" | grep cpu_percent >plain
  sed 's/"task-clock"/"perf::TASK-CLOCK"/' "$fixtures/regions.report.xml" >spelt.xml
  expect_between "$(wc -l <plain)" 3 3
  psprocess spelt.xml | grep cpu_percent | diff plain -
}

test_a_regions_cpu_seconds_are_right_to_the_last_digit() {
  sed 's/exclusive="37369135">37369135/exclusive="3">3/' "$fixtures/regions.report.xml" >short.xml
  psprocess --format json short.xml >short.json
  expect_equal "$(jq '.parts[0].regions[1].metrics[0] | .name == "cpu_seconds" and .value == 3e-9' short.json)" true
}

test_a_metric_file_applies_to_a_profile() {
  echo '<psmetrics><ps_hwpc_metric name="ms" formula="task-clock / 1e6"/>
    <ps_hwpc_metric name="other" formula="PAPI_TOT_INS"/></psmetrics>' >metrics.xml
  psprocess -m metrics.xml "$fixtures/processed.report.xml" >text
  expect_match text ' 197\.215  leaf$'
  expect_in text 'The metric other has no column, since the rows have no PAPI_TOT_INS'
}

test_no_sample_lands_on_the_lines_of_a_dropped_function() {
  {
    printf '#include "work.h"\nSPINNER(hot)\nint main(void) { hot(60); }\nvolatile long sink;\nvoid dropped(void) {\n'
    seq -f '  sink = %g;' 1500
    echo '}'
  } >app.c
  allow_libbfds_leak
  local flags
  for flags in -O0 -O2 '-O2 -gdwarf-4' '-O2 -gz'; do
    # shellcheck disable=SC2086 # several flags
    ${CC:-cc} $flags -g -I"$programs" -fPIE -pie -ffunction-sections -Wl,--gc-sections -o app app.c
    profile ./app
    for mapper in dw bfd; do
      psprocess --mapper=$mapper report.xml >text
      expect_between "$(cell text Function:File:Line 1 'hot:.*app.c:2')" 30 100
      expect_equal "$(cell text Function:File:Line 1 'hot:.*app.c:([3-9]|[0-9][0-9]+)')" 0
    done
  done
}

test_functions_that_were_folded_into_one_are_pointed_out() {
  need_command ld.lld
  printf '#include "work.h"\nSPINNER(idle)\nSPINNER(the_busy_one)\n
    int main(int count, char** words) { if (count > 5) idle(1); the_busy_one(60); }\n' >app.c
  ${CC:-cc} -O2 -g -I"$programs" -ffunction-sections -fuse-ld=lld -Wl,--icf=all -o app app.c
  profile ./app
  expect_in text 'The samples of idle may be those of the_busy_one'
  ${CC:-cc} -O2 -g -I"$programs" -o app app.c
  profile ./app
  expect_not_in text 'may be those of'
}

# advise_on LIBRARY SAMPLES OTHERS: a function with two names and no lines has SAMPLES, and the
# kernel has OTHERS.
advise_on() {
  echo 'void map(void) {} void map64(void) __attribute__((alias("map")));' | ${CC:-cc} -shared -o "$1" -xc -
  cat >report.xml <<END
<hwpcreport><executioninfo/><hwpcprofiledata>
<profileinfo><profileevent name="task-clock"/><threshold>1</threshold></profileinfo>
<module file="$PWD/$1" offset="0"><sample pc="$(nm "$1" | awk '$3 == "map" { print $1 }')">$2</sample></module>
<module file="[kernel]" offset="0"><sample pc="1">$3</sample></module></hwpcprofiledata></hwpcreport>
END
  psprocess report.xml >text
  expect_equal "$(samples_in text map)" "$2"
}

test_advice_on_a_library_needs_two_percent_of_the_samples() {
  local samples
  for samples in '1 49' '3 147'; do
    advise_on libmine.so "${samples% *}" "${samples#* }"
    expect_in text 'The samples of map may be those of map64'
    expect_in text 'libmine.so has no line information'
  done
  for samples in '1 50' '3 148'; do
    advise_on libmine.so "${samples% *}" "${samples#* }"
    expect_not_in text 'may be those of'
    expect_not_in text 'has no line information'
  done
}

test_the_aliases_of_the_loader_and_the_c_library_get_no_advice() {
  local library
  for library in ld-linux.so.2 libc.so.6; do
    advise_on $library 50 50
    expect_not_in text 'may be those of'
  done
}

test_elements_that_are_never_read_take_no_memory() {
  need_plain_build
  local element
  for element in '<a/>' '<a>1</a>' '<line/>'; do
    {
      sed '$d' "$fixtures/processed.report.xml"
      awk -v element="$element" 'BEGIN { for (i = 0; i < 3000000; i++) printf "%s", element }'
      tail -n 1 "$fixtures/processed.report.xml"
    } | gzip >padded.xml.gz
    (ulimit -v 300000 && psprocess padded.xml.gz >text)
    expect_equal "$(samples_in text leaf)" 256
  done
}

run_tests "$@"
