#!/usr/bin/env bash
# PerfSuite's calls, exact call counts, the bindings, and the library's manners.
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

needed_from_build+=('libpshwpc/.libs/*.so*')
examples=$tests_dir/../examples

test_each_engine_only_started_stretches_count() {
  build stopwatch
  config page-faults
  alone ./stopwatch faults >out
  read -r name count fraction <out
  expect_equal "$name $fraction" 'page-faults 1'
  expect_near "$count" 1000
  expect_near "$(count_of out.*.xml page-faults)" 4000
  expect_equal "$(xpath out.*.xml //annotation) $(attribute out.*.xml engine)" "late $engine"
  psprocess out.*.xml >text
}

test_each_engine_counters_belong_to_the_thread() {
  build stopwatch
  config page-faults
  alone ./stopwatch threads
  for file in out.*.xml; do count_of "$file" page-faults; done | sort -n | paste -s >counts
  read -r main one other <counts
  expect_between "$main" 1000 1050
  expect_near "$one" 3000
  expect_near "$other" 5000
  expect_equal "$(count_files 'out.[12].*')" 2
}

test_each_engine_a_forked_child_starts_afresh() {
  build stopwatch
  config page-faults
  alone ./stopwatch fork
  expect_near "$(count_of child.*.xml page-faults)" 3000
  expect_between "$(count_of parent.xml page-faults)" 1000 1100
}

test_each_engine_a_profile_holds_only_started_stretches() {
  build stopwatch
  PS_HWPC_CONFIG=profile alone ./stopwatch profile
  psprocess out.xml >text
  expect_spun measured 300 out.xml
  expect_equal "$(samples_in text unmeasured) $(attribute out.xml engine)" "0 $engine"
}

test_each_engine_the_cycle_of_tau_leaks_nothing() {
  build stopwatch
  config page-faults
  for PS_HWPC_CONFIG in profile ./config; do
    rm -f cycle.*
    # What malloc caches for a thread has been freed, but counts as in use.
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0 alone ./stopwatch cycle >out
    expect_equal "$(cut -d' ' -f1 out | uniq | wc -l) $(count_files 'cycle.*')" '1 299'
    # A leak adds 1,600 bytes or more to each 50 cycles. What is made once, for the first sample in
    # some library, adds to just one such stretch: so this takes the median.
    expect_between "$(awk 'NR > 1 { print $2 - last } { last = $2 }' out | sort -n | sed -n 3p)" -100000 800
  done
  expect_near "$(count_of last.xml page-faults)" 1000
}

test_misuse_returns_documented_codes() {
  build stopwatch
  ./stopwatch misuse >out 2>err
  expect_equal "$(cat out) $(echo ./*.xml)" ' ./kept.xml'
  expect_in err missing
  grep -o 'PS_ERROR_[A-Z_]* [0-9]*' "$tests_dir/../libpshwpc/include/pshwpc.h" | grep '[0-9]$' >codes
  while read -r name number; do
    expect_in "$tests_dir/../docs/library.md" "| \`$name\` | $number |"
    expect_in "$tests_dir/../libpshwpc/include/fperfsuite.h" "($name = $number)"
  done <codes
}

test_the_environment_is_read_as_psrun_reads_it() {
  build stopwatch
  PS_HWPC=off ./stopwatch code >out
  expect_equal "$(cat out) $(count_files 'out.xml')" 'success 0'
  PS_HWPC_CONFIG=profile PS_HWPC_THRESHOLD=250000 PS_HWPC_FORMAT=text ./stopwatch code
  expect_in out.xml 'every 250,000 ns'
  PS_HWPC_DOMAIN=kernal run ./stopwatch code
  expect_in err "PS_HWPC_DOMAIN: unknown domain 'kernal'"
  PS_HWPC_CONFIG=profle run ./stopwatch code
  expect_in out 'the config, or a PS_HWPC_ variable, is wrong'
  expect_in err profile
}

test_fallback_rules_hold_and_simulation_needs_psrun() {
  need_perf
  build stopwatch
  build regions
  PS_HWPC_CONFIG=papi_profile_cycles run with_pmu none ./stopwatch code
  expect_in err task-clock
  expect_equal "$(xpath out.xml "//*[name()='k:substitution']/@used")" task-clock
  PS_HWPC_FALLBACK=none run with_pmu none ./stopwatch code
  expect_in out 'cannot be measured here'
  for program in stopwatch regions; do
    PS_HWPC_CONFIG=l2miss run with_pmu none ./$program code
    expect_in out 'simulation needs psrun'
  done
}

test_under_simulation_a_started_stretch_is_a_region() {
  need_command valgrind
  build stopwatch -gdwarf-4
  psrun -q --engine simulated -e PAPI_BR_CN -o simulated.xml ./stopwatch code >out
  expect_equal "$(cat out) $(count_files out.xml)" 'success 0'
  expect_between "$(region simulated.xml ps_hwpc_start '*')" 100000 101000
}

test_a_file_size_limit_does_not_kill_the_program() {
  build stopwatch
  (ulimit -f 0 && ./stopwatch code 2>&1) | cat >out
  expect_in out 'the report cannot be written'
}

test_a_program_that_writes_no_report_itself_loads_no_xml_library() {
  build regions
  LD_DEBUG=files ./regions nest 2>unmeasured
  psrun -q -c profile -o out.xml env LD_DEBUG=files ./regions nest 2>measured
  expect_in out.xml 'outer'
  for loaded in unmeasured measured; do
    expect_in $loaded 'file=libpshwpc.so'
    ! grep -E 'file=[^ ]*lib(xml2|icu|stdc)' $loaded || fail "the $loaded program loads too much"
  done
}

test_it_coexists_with_papi_and_libxml2() {
  need_perf
  # shellcheck disable=SC2046 # several flags
  build neighbor -lpapi $(host_pkg_config --cflags --libs libxml-2.0)
  # A preset, so that the library itself asks PAPI.
  config PAPI_TOT_INS page-faults
  PS_HWPC_FILE=out.xml with_pmu fake ./neighbor >counts
  expect_near "$(faults_in out.xml beside)" 3000
  expect_between "$(count_of first.xml page-faults)" 3000 5000
  psprocess second.xml >text
  if grep -qx -- -1 counts; then skip "this PAPI cannot count, so no event set ran"; fi
  expect_near "$(head -n 1 counts)" 3000
  expect_between "$(tail -n 1 counts)" 3000 4000
}

# Puts "CALLER CALLEE CALLS" for each pair of out.xml into the file pairs.
list_pairs() {
  psprocess -x out.xml >named.xml
  # A stack lists its frames after those that it keeps from the stack before.
  xmllint --xpath "//*[name()='k:calls']" named.xml | awk -F'[<>]' '
    function attribute(name) {
      return match($0, " " name "=\"[^\"]*") ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) : 0
    }
    /<k:frame/ { names[frames++] = $3 }
    /<k:stack/ {
      depth = attribute("kept") + 0
      for (i = 1; i <= split($3, fresh, " "); i++) stack[++depth] = names[fresh[i]]
      for (i = 1; i <= depth; i++) printf "%s ", stack[i]
      print attribute("n")
    }' | sort >pairs
}

expect_known_calls() {
  list_pairs
  printf '%s\n' 'main 1' 'main fib 1' 'fib fib 21890' 'main jumps 1' 'jumps jumper 6' \
    'jumps roomy 3' 'main throws 1' 'throws thrower 4' 'throws roomy 4' 'main descend 1' \
    'descend descend 1999' 'worker 2' 'worker inlined 200' 'inlined leaf 200' "$@" |
    sort | diff - pairs
}

test_calls_are_exact_through_inlining_jumps_and_exceptions() {
  link_with pshwpc-calls "${CXX:-c++}" -o calls "$programs/library/calls.cpp"
  run psrun -q -o out.xml ./calls kill
  expect_status 137
  expect_known_calls 'main in_child 1'
  psprocess out.xml >text
  expect_match text '21,?891 .*fib'
  config page-faults
  PS_HWPC_FILE=out.xml ./calls
  expect_known_calls
}

test_calls_are_exact_with_clang() {
  need_command clang++
  link_with pshwpc-calls clang++ -o calls "$programs/library/calls.cpp"
  psrun -q -c profile -o out.xml ./calls
  expect_known_calls 'main in_child 1'
}

test_it_exports_only_its_versioned_api() {
  nm -D --defined-only "$libdir/libpshwpc.so" | awk '$2 != "A" { print $3 }' >symbols
  expect_in symbols 'ps_hwpc_init@@PSHWPC_1.0'
  expect_equal "$(grep -vE '^psf?_[a-z_]+@@PSHWPC_' symbols || true)" ''
  nm -D --undefined-only "$libdir/libpshwpc.so" >needs
  expect_equal "$(grep -E ' (bfd_.*|_?exit|printf|puts|stdout)(@|$)' needs || true)" ''
  readelf -d "$libdir/libpshwpc.so" >dynamic
  expect_in dynamic 'soname: [libpshwpc.so.1]'
  expect_not_in dynamic bfd
}

test_old_link_lines_and_old_languages_work() {
  printf '#include <perfsuite.h>\n#include <pshwpc.h>\n%s\n' \
    'int main(void) { return ps_hwpc_init() || ps_hwpc_start() || ps_hwpc_stop("old"); }' >old.c
  # shellcheck disable=SC2046 # several flags
  ${CC:-cc} -std=c89 -pedantic -Wall -Werror old.c $(pkg-config --dont-define-prefix --cflags pshwpc) -L"$libdir" \
    -lpshwpc_r -lperfsuite
  LD_LIBRARY_PATH=$libdir ./a.out
  LD_LIBRARY_PATH=$build_dir/libpshwpc/.libs ./a.out
  expect_equal "$(count_files 'old.*.xml')" 2
}

test_fixed_form_fortran_counts() {
  need_command gfortran
  link_with pshwpc gfortran -o old "$programs/library/old_style.f" "$programs/library/faults.c"
  config page-faults
  ./old >out
  read -r name count text <out
  expect_equal "$name $text" 'page-faults the library is not initialized; call ps_hwpc_init first'
  expect_near "$count" 3000
  expect_equal "$(count_of early.xml page-faults) $(count_of old.*.xml page-faults)" "$count $count"
}

test_the_fortran_example_marks_regions() {
  need_command gfortran
  link_with pshwpc gfortran -std=f2008 -Wall -Werror -o heat "$examples/heat.f90"
  psrun -q -o out.xml ./heat
  expect_equal "$(region out.xml sweep @calls) $(region out.xml sweep @depth)" '200 1'
}

test_the_c_and_cpp_examples_work() {
  link_with pshwpc "${CC:-cc}" -Wall -Werror -o solver "$examples/solver.c"
  ./solver
  psprocess solver.*.xml >text
  link_with pshwpc "${CXX:-c++}" -std=c++11 -Wall -Werror -o collector "$examples/collector.cpp"
  psrun -q -o out.xml ./collector >out
  expect_in out "$(region out.xml mark @calls) collections"
  expect_equal "$(region out.xml mark @depth) $(region out.xml mutator @depth)" '1 0'
  link_with pshwpc-calls "${CC:-cc}" -Wall -Werror -o fib "$examples/fib.c"
  psrun -q -o out.xml ./fib
  psprocess out.xml >text
  expect_match text '21,?891 .*fib'
}

run_tests "$@"
