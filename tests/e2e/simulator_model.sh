#!/usr/bin/env bash
# The simulator's model, against answers that are known beforehand.
# shellcheck source=tests/e2e/simulator_lib.sh
. "$(dirname "$0")/simulator_lib.sh"

caches=(--caches "32K:8,256K:8,1M:16")
accesses=262144

test_counts_agree_with_callgrind() {
  need_own_simulator
  seq 30000 | awk '{ print $1 * 7919 % 30011, $1 }' >numbers
  local program=(sort --parallel=1 -S 8M -n -o sorted numbers) level event
  local events=PAPI_TOT_INS,PAPI_LD_INS,PAPI_SR_INS,PAPI_BR_MSP,PAPI_L1_DCM,PAPI_L1_TCM
  simulate -q --caches 32K:8,256K:8,8M:16 -e $events,PAPI_L2_TCM,PAPI_L3_TCM "${program[@]}"
  mv out.xml ours.xml
  for level in PAPI_L3_TCM $events,PAPI_L2_TCM; do
    PS_HWPC_SIMULATOR=callgrind simulate -q --caches 32K:8,256K:8,8M:16 -e "$level" "${program[@]}"
    expect_equal "$(attribute out.xml model)" callgrind
    for event in ${level//,/ }; do
      expect_near "$(count_of ours.xml "$event")" "$(count_of out.xml "$event")" 1
    done
  done
  expect_near "$(count_of ours.xml PAPI_TOT_INS)" "$(count_of out.xml PAPI_TOT_INS)" 0.1
}

test_only_a_random_walk_has_demand_misses() {
  need_own_simulator
  compile memory_walks
  simulate -q "${caches[@]}" -e PAPI_L1_DCM,PAPI_L2_TCM,PAPI_L3_TCM -t 1 ./memory_walks
  local level walk
  # The reversed walk starts on the lines that the caches still hold.
  for walk in chase sequential reversed stride_128 stride_576; do
    expect_near "$(value $walk PAPI_L2_TCM)" $accesses 2
    expect_near "$(value $walk PAPI_L3_TCM)" $accesses 7
  done
  for level in 1 2 3; do
    expect_between "$(value chase l$level-demand-misses)" $((accesses * 95 / 100)) $((accesses + 1))
  done
  for walk in sequential reversed stride_128 stride_576; do
    expect_between "$(value $walk l2-demand-misses)" 0 $((accesses / 20))
  done
}

test_l2miss_points_at_the_chase_and_stays_one_report() {
  need_own_simulator
  compile memory_walks
  simulate -q "${caches[@]}" -c l2miss ./memory_walks
  psprocess -x -o named.xml out.xml
  for report in out.xml named.xml; do
    xmllint --noout --schema "$source_dir/share/xml/schemas/report.xsd" $report
    psprocess $report >text
    expect_match text '^chase has (over )?(9[0-9]|100)% of the simulated level 2 demand misses'
    expect_match text 'l2-demand-misses +PAPI_L2_TCM'
    expect_not_in text 'Part 1'
    expect_between "$(samples_in text sum)" $((4 * accesses - 5000)) $((4 * accesses + 10))
    expect_equal "$(psprocess --format json $report | jq -c '[.parts[].profile.event.name]')" '["PAPI_L2_TCM"]'
    expect_near "$(psprocess --format folded $report | awk '$1 == "sum" { print $2 }')" $((4 * accesses)) 1
  done
  expect_equal "$(xpath out.xml 'name(/*)') $(xpath named.xml 'name(/*)')" 'hwpcreport hwpcprofilereport'
  echo '<ps_hwpc_budget><limit function="chase" event="l2-demand-misses" max="1000"/></ps_hwpc_budget>' >budget.xml
  run psprocess --budget budget.xml named.xml
  expect_status 1
}

test_a_cache_may_have_any_number_of_sets() {
  need_own_simulator
  compile memory_walks
  # The walk fits 4,160 KB, in 5,120 sets, and not 4,032 KB, in 5,376.
  simulate -q --caches 48K:12,4160K:13 -c l2miss ./memory_walks
  psprocess out.xml >text
  expect_between "$(samples_in text sequential)" 0 1000
  simulate -q --caches 48K:12,4032K:12 -c l2miss ./memory_walks
  expect_between "$(value sequential PAPI_L2_TCM)" 40000 60000
}

test_each_thread_has_levels_1_and_2_and_all_share_level_3() {
  need_own_simulator
  compile_cases
  simulate -q "${caches[@]}" -e PAPI_L2_LDM,PAPI_L3_LDM -t 1 ./simulated_cases threads
  expect_between "$(value read_shared PAPI_L2_LDM)" 768 771
  expect_between "$(value read_shared PAPI_L3_LDM)" 256 259
}

test_a_matrix_multiply_has_2_n_cubed_operations() {
  need_own_simulator
  local builds=(-fno-tree-vectorize -O3) flags
  if grep -qw fma /proc/cpuinfo && grep -qw avx2 /proc/cpuinfo; then
    builds+=('-O3 -mavx2' '-O3 -mavx2 -mfma' '-fno-tree-vectorize -mfma')
  fi
  for flags in "${builds[@]}"; do
    # shellcheck disable=SC2086 # several flags
    compile multiply $flags
    simulate -q -e PAPI_DP_OPS,PAPI_SP_OPS,PAPI_FP_OPS ./multiply
    expect_equal "$(count_of out.xml PAPI_DP_OPS) $(count_of out.xml PAPI_SP_OPS)" '1769472 0'
    # shellcheck disable=SC2086
    compile multiply $flags -DREAL=float
    simulate -q -e PAPI_DP_OPS,PAPI_SP_OPS,PAPI_FP_OPS ./multiply
    expect_equal "$(count_of out.xml PAPI_FP_OPS) $(count_of out.xml PAPI_SP_OPS)" '1769472 1769472'
  done
}

test_flops_per_byte_and_rates_beside_a_timed_run() {
  need_own_simulator
  compile multiply
  with_pmu none psrun -q "${caches[@]}" -c flops -o counts.xml ./multiply
  psprocess counts.xml >text
  expect_in text 'operations per byte'
  expect_not_in text 'FLOP/s'
  # So many that a fast CPU still has the 30 samples that a metric needs, several times over.
  simulate -q "${caches[@]}" -c roofline ./multiply 200
  # Three matrices of 1,152 lines are read once.
  expect_near "$(value multiply flops_per_byte)" 1600 1
  psrun -q -c profile -t 100000 -o time.xml ./multiply 200
  local nanoseconds
  nanoseconds=$(psprocess --format json time.xml | jq '.tables[0] | (if .columns[0].unit == "ns" then 1 else 1000 end) *
    (.rows[] | select(.function == "multiply") | .values[0])')
  expect_near "$(value multiply gflops time.xml out.xml)" "$(awk "BEGIN { print 353894400 / $nanoseconds }")" 0.1
  expect_near "$(value multiply memory_bandwidth time.xml out.xml)" "$(awk "BEGIN { print 221184 / $nanoseconds }")" 1
}

test_calls_and_returns_are_branches() {
  need_own_simulator
  compile_cases
  simulate -q -e PAPI_BR_INS,PAPI_BR_CN -t 1 ./simulated_cases stacks
  expect_equal "$(value first_caller PAPI_BR_INS) $(value first_caller PAPI_BR_CN)" '2 0'
  expect_equal "$(value spin PAPI_BR_INS) $(value spin PAPI_BR_CN)" '1500005 1500000'
}

test_counts_repeat() {
  need_own_simulator
  local flags event
  for flags in -O2 -fopenmp; do
    compile multiply $flags
    simulate -q "${caches[@]}" -e PAPI_TOT_INS,PAPI_FP_OPS,PAPI_L1_DCM ./multiply 20
    mv out.xml first.xml
    simulate -q "${caches[@]}" -e PAPI_TOT_INS,PAPI_FP_OPS,PAPI_L1_DCM ./multiply 20
    for event in PAPI_TOT_INS PAPI_FP_OPS PAPI_L1_DCM; do
      expect_near "$(count_of out.xml $event)" "$(count_of first.xml $event)" 0.1
    done
  done
}

test_other_models_and_caches_are_warned_of() {
  need_own_simulator
  psrun -q --engine simulated "${caches[@]}" -c l2miss -o baseline.xml true
  simulate -q --caches 32K:8,256K:8,8M:16 -c l2miss true
  psprocess --baseline baseline.xml out.xml >text
  expect_not_in text WARNING
  simulate -q --caches 32K:8,1M:16 -c l2miss true
  psprocess --baseline baseline.xml out.xml >text
  expect_in text 'WARNING: the simulated caches differ: 32K:8,256K:8 before, and 32K:8,1M:16 after.'
  PS_HWPC_SIMULATOR=callgrind simulate -q "${caches[@]}" -c l2miss true
  psprocess --baseline baseline.xml out.xml >text
  expect_in text 'WARNING: the simulated models differ: pskit 1 before, and callgrind after.'
  expect_not_in text 'caches differ'
  psprocess baseline.xml out.xml >text
  expect_in text 'Part 2 of 2'
}

test_bad_caches_are_refused() {
  expect_refusal 125 'SIZE:WAYS' psrun --caches 32K -c l2miss touch ran
  expect_refusal 125 'no whole number of sets' psrun --caches 32K:7 -c l2miss touch ran
  need_command valgrind
  expect_refusal 125 '--caches gives no level 3' simulate --caches 32K:8,1M:8 -e PAPI_L3_TCM touch ran
}

run_tests "$@"
