#!/usr/bin/env bash
# The real libpapi and libpfm4, on made-up hardware.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# Makes PAPI count its presets with software events.
software_presets() {
  need_perf
  cat >presets.csv <<'END'
CPU,perf
PRESET,PAPI_L2_TCM,DERIVED_ADD,perf::MINOR-FAULTS,perf::MAJOR-FAULTS
PRESET,PAPI_L1_DCM,NOT_DERIVED,perf::PAGE-FAULTS
PRESET,PAPI_L2_DCH,DERIVED_SUB,perf::PAGE-FAULTS,perf::MAJOR-FAULTS
END
  export PAPI_CSV_EVENT_FILE=$PWD/presets.csv
  compile pages
}

explain_on() {
  need_perf
  [ "$(uname -m)" = x86_64 ] || skip "libpfm4 knows these CPUs only on x86-64"
  LIBPFM_FORCE_PMU=$1 with_pmu fake psrun --explain "${@:2}" >out
}

test_papi_counts_a_derived_preset_across_threads_and_children() {
  software_presets
  with_pmu fake psrun --fallback=none -e PAPI_L2_TCM,PAPI_L1_DCM -o out.xml ./pages 1000 thread 2000 child 4000
  expect_equal "$(attribute out.xml engine)" papi
  expect_equal "$(xpath out.xml '//hwpcevent[1]/@derived')" yes
  expect_between "$(count_of out.xml PAPI_L2_TCM)" 7000 7300
  expect_between "$(count_of out.xml PAPI_L1_DCM)" 7000 7300
}

test_a_preset_that_is_a_sum_is_sampled_term_by_term() {
  software_presets
  with_pmu fake psrun --fallback=none -c l2miss -t 100 -o out.xml ./pages 20000
  expect_equal "$(attribute out.xml definition)" 'perf::MINOR-FAULTS + perf::MAJOR-FAULTS'
  psprocess out.xml >text
  expect_between "$(samples_in text touch)" 190 202
}

test_a_difference_is_counted_by_both_engines() {
  software_presets
  for name in papi kernel; do
    with_pmu fake psrun --engine $name -e PAPI_L2_DCH -o out.xml ./pages 5000
    expect_equal "$(attribute out.xml engine)" $name
    expect_between "$(count_of out.xml PAPI_L2_DCH)" 5000 5150
  done
}

test_papi_resolves_presets_for_other_cpus() {
  explain_on amd64_fam17h_zen2 -e PAPI_TOT_INS
  expect_in out 'count: PAPI_TOT_INS = RETIRED_INSTRUCTIONS (from PAPI; type 4, config 0xc0)'
  explain_on amd64_fam19h_zen3 -e PAPI_BR_INS
  expect_in out 'count: PAPI_BR_INS = RETIRED_BRANCH_INSTRUCTIONS (from PAPI; type 4, config 0xc2)'
  explain_on skx -e PAPI_L1_DCM
  expect_in out 'count: PAPI_L1_DCM = L1D:REPLACEMENT (from PAPI; type 4, config 0x151)'
}

test_l2miss_plans_a_hardware_event_on_intel() {
  [ "$(psinv -x | xpath - //levels)" -ge 3 ] || skip "the plan depends on a level 3 cache"
  for model in skx icx spr; do
    explain_on $model --fallback=none -c l2miss
    expect_in out 'engine: kernel'
    # The architectural event for requests to the last level, by PAPI's name or the kernel's.
    expect_match out '^sample: PAPI_L2_TCM = .*type (0, config 0x2|4, config 0x4f2e)\)'
  done
}

test_l2miss_plans_a_hardware_event_on_zen() {
  for model in amd64_fam17h_zen2 amd64_fam19h_zen3 amd64_fam19h_zen4; do
    explain_on $model --fallback=none -c l2miss
    expect_in out 'engine: kernel'
    expect_match out '^sample: PAPI_L2_TCM = .*type 4, config 0x[0-9a-f]+64\)'
  done
}

test_a_near_preset_goes_under_its_own_name() {
  explain_on amd64_fam19h_zen3 -e PAPI_L1_TCM,PAPI_TOT_INS
  expect_in out 'count: PAPI_L1_DCM'
  expect_in out 'PAPI_L1_TCM: replaced by PAPI_L1_DCM'
}

test_native_events_are_encoded_and_their_slips_caught() {
  explain_on skx -e L2_RQSTS:MISS
  expect_in out 'type 4, config 0x3f24'
  LIBPFM_FORCE_PMU=skx expect_refusal 125 "did you mean 'MISS'" psrun -e L2_RQSTS:MSIS touch ran
}

test_a_list_of_64_presets_accounts_for_each() {
  need_perf
  psinv -p | awk '/^PAPI_/ && n++ < 64 { print "<ps_hwpc_event type=\"preset\" name=\"" $1 "\"/>" }' >events
  printf '<ps_hwpc_eventlist class="PAPI">%s</ps_hwpc_eventlist>' "$(cat events)" >all.xml
  with_pmu fake psrun -c all.xml -o out.xml true
  expect_between "$(xpath out.xml 'count(//hwpcevent)')" 5 64
  expect_equal "$(xpath out.xml "count(//hwpcevent | //*[name()='k:unavailable'])")" 64
}

# without LIBRARY...: puts first in PATH copies of the tools that look for them under other names.
without() {
  mkdir -p copy/bin
  cp "$build_dir"/bin/ps{run,inv} copy/bin
  ln -s "$build_dir"/{share,lib} copy
  for name; do sed -i "s/lib$name\.so/off$name.so/g" copy/bin/*; done
  PATH=$PWD/copy/bin:$PATH
}

test_with_no_papi_the_kernel_engine_stands_in_and_says_so() {
  need_perf
  without papi pfm
  compile pages
  # The mock's branches are page faults.
  for event in PAPI_BR_INS branches; do
    with_pmu fake psrun --fallback=none -e $event -o out.xml ./pages 5000 2>err
    expect_equal "$(attribute out.xml engine)" kernel
    expect_between "$(xpath out.xml //hwpcevent)" 5000 5150
    psprocess out.xml >text
    for file in err text; do expect_match <(tr -s '\n ' ' ' <$file) 'stand in, since PAPI cannot be loaded \(offpapi\.so'; done
  done
  psrun -e page-faults -o out.xml true 2>err
  expect_not_in err PAPI
  expect_refusal 125 'PAPI cannot be loaded' with_pmu fake psrun --engine papi -e branches touch ran
  expect_refusal 125 'libpfm4 cannot be loaded' psrun -e L2_RQSTS:MISS touch ran
}

test_with_no_papi_the_tools_still_describe_the_machine() {
  without papi pfm
  psinv -p >out
  expect_in out 'PAPI cannot be loaded'
  expect_in out 'libpfm4 cannot be loaded'
  expect_in <(psrun --version) 'PAPI missing, libpfm missing'
}

test_with_no_libdw_stacks_are_refused_before_the_program_starts() {
  without dw
  expect_refusal 125 'cannot load offdw.so' psrun -g touch ran
  psrun -c profile -o out.xml true
}

run_tests "$@"
