#!/usr/bin/env bash
# Hardware events, on made-up CPUs that keep the kernel's rules: see tests/programs/pmu_shim/shim.h.
# Unless a test maps them otherwise, they count page faults, so `pages` gives known answers.
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

devices=root/sys/bus/event_source/devices

put() {
  mkdir -p "${1%/*}"
  printf '%b\n' "$2" >"$1"
}

start_machine() {
  need_perf
  [ "$(uname -m)" = x86_64 ] || skip "these CPUs can be made up only on x86-64"
  rm -rf root
  export PMU_SHIM_ROOT=$PWD/root PMU_SHIM_LOG=$PWD/log LIBPFM_FORCE_PMU=$1
}

# x86 VENDOR FAMILY MODEL [LIBPFM-NAME]: without the last, libpfm4 and PAPI do not know it.
x86() {
  start_machine "${4:-unknown}"
  put root/proc/cpuinfo "vendor_id : $1\ncpu family : $2\nmodel : $(($3))\nstepping : 1"
  put $devices/cpu/type 4
  put $devices/cpu/format/event config:0-7,32-35
  put $devices/cpu/format/umask config:8-15
  put $devices/cpu/format/inv config:23
  put $devices/cpu/format/ldlat config1:0-15
  put $devices/cpu/events/mem-loads event=0xcd,umask=0x1,ldlat=3
}
skylake() { x86 GenuineIntel 6 0x55 skx; }

# arm IMPLEMENTER PART, then arm_pmu NAME TYPE CPUS EVENT=CODE... for each kind of core.
arm() {
  start_machine unknown
  put root/proc/cpuinfo "CPU implementer : $1\nCPU part : $2\nCPU variant : 0x0"
  export PMU_SHIM_DRIVER=arm
}
arm_pmu() {
  put "$devices/$1/type" "$2"
  put "$devices/$1/cpus" "$3"
  for event in "${@:4}"; do
    put "$devices/$1/events/${event%=*}" "event=${event#*=}"
    # psrun tries whether cycles count, and page faults need not happen meanwhile.
    [[ $event != *cycles=* ]] || export PMU_SHIM_MAP=$2:${event#*=}=time
  done
}

measure() {
  [ -f pages ] || compile pages
  rm -f log
  with_pmu fake psrun -o out.xml "$@" 2>err
  psprocess out.xml | tr -s ' \n' ' ' >text
}
explain() { with_pmu fake psrun --explain "$@" >out; }
# The hardware events that were opened on the program: FIELD of each, once.
opened() { grep 'task=other' log | grep -v 'type=1 ' | grep -o " $1=[^ ]*" | cut -d= -f2 | sort -u | xargs; }

# expect_codes EVENT CODE...
expect_codes() {
  explain --fallback=none -e "$1"
  expect_equal "$1 $(grep '^count' out | grep -o 'config 0x[0-9a-f]*' | cut -dx -f2 | xargs)" "$*"
}

test_sampling_steps_down_to_the_level_that_opens() {
  skylake
  for level in 3 2 1; do
    PMU_SHIM_PRECISE=$level measure -c l2demand -t 200 ./pages 10000
    expect_equal "$(opened config) $(opened precise) $(attribute out.xml precise)" "0x10d1 $level $level"
    expect_between "$(xpath out.xml //totalsamples)" 48 51
    expect_match text "Precise level : $level"
    expect_not_in text SKID
  done
  expect_match <(psprocess --format json out.xml) '"precise": ?1'
  xmllint --noout --schema "$source_dir/share/xml/schemas/report.xsd" out.xml
}

test_unbounded_skid_is_said_before_the_run_and_in_every_view() {
  skylake
  PMU_SHIM_PRECISE=3 PMU_SHIM_PRECISE_FOR=0xc0 measure -c l2demand -t 200 ./pages 2000
  expect_equal "$(opened precise) $(attribute out.xml precise)" '0 0'
  explain -c l2demand
  psprocess --html -o page.html out.xml
  psprocess -x out.xml | psprocess --format json - >figures
  for file in out err text figures page.html; do expect_in $file 'SKID: a sample of l2-demand-misses'; done
  expect_match figures '"kind": ?"skid"'
  # In a sum, the worst level holds.
  mv out.xml skidding.xml
  PMU_SHIM_PRECISE=3 measure -c l2demand -t 200 ./pages 2000
  psprocess out.xml skidding.xml >text
  expect_match text 'Precise level *: 0'
  # Software events have no skid to speak of.
  measure -e page-faults:pp -t 100 ./pages 2000
  expect_not_in out.xml precise=
  expect_not_in text SKID
}

test_an_event_that_no_instruction_causes_skids_at_any_level() {
  skylake
  PMU_SHIM_PRECISE=3 explain -c l2miss
  expect_match out 'SKID: .* does not tie that event to an instruction'
}

test_two_events_do_not_compete_for_the_counter_of_level_3() {
  skylake
  PMU_SHIM_PRECISE=3 measure -e l1-demand-misses,l2-demand-misses -t 200 ./pages 2000
  expect_equal "$(opened precise)" 2
}

test_arm_accepts_any_level_and_gives_none() {
  arm 0x41 0xd0c
  arm_pmu armv8_pmuv3_0 8 0-1023 cpu_cycles=0x11 inst_retired=0x08 l1d_cache=0x04
  measure -c l2demand -t 200 ./pages 2000
  expect_equal "$(opened config) $(attribute out.xml precise)" '0x52 0'
  expect_in text SKID
}

test_a_level_that_is_asked_for_is_given_or_replaced() {
  skylake
  export PMU_SHIM_PRECISE=2
  for name in branches:p=1 branches:upp=2 r10d1:P=2 PAPI_BR_INS:pp=2 MEM_LOAD_RETIRED:L2_MISS:p=1 \
    l2-demand-misses:precise=0=0 cpu/event=0xd1,umask=0x10/p=1; do
    measure --fallback=none -e "${name%=*}" -t 200 ./pages 1000
    expect_equal "$name $(opened precise)" "$name ${name##*=}"
  done
  measure -e branches:ppp -t 200 ./pages 1000
  expect_equal "$(xpath out.xml //profileevent/@name) $(opened precise)" 'branches 2'
  expect_in text 'branches:ppp: replaced by branches: its precise level here is 2 at most'
  expect_refusal 125 'is 2 at most' with_pmu fake psrun --fallback=none -e branches:ppp -t 200 touch ran
  expect_refusal 125 'the most precise level is :ppp' with_pmu fake psrun -e branches:pppp touch ran
  # A count takes no level, and its metrics are those of the plain events.
  measure --fallback=none -e branches:pp,branch-misses:p ./pages 5000
  expect_match text 'branch_miss_percent\] \.* (99|100)\.'
}

test_a_pmus_fields_are_put_where_sysfs_says() {
  skylake
  measure --fallback=none -e 'cpu/event=0x1c0,umask=1,inv/,page-faults,cpu/mem-loads,ldlat=30,name=slow/u' ./pages 5000
  expect_equal "$(opened config) / $(opened config1)" '0x1008001c0 0x1cd / 0 0x1e'
  expect_between "$(count_of out.xml cpu/event=0x1c0,umask=1,inv/)" 5000 5150
  echo '<ps_hwpc_eventlist><ps_hwpc_event name="cpu/event=0xc0,name=mine/"/>
    <ps_hwpc_event type="native" name="cpu/event=0x76,core_id=1/"/><ps_hwpc_event name="armv8_pmuv3/event=8/"/>
    <ps_hwpc_metric name="thousands" formula="mine / 1000"/></ps_hwpc_eventlist>' >config.xml
  measure -c config.xml ./pages 5000
  expect_match text 'thousands \.* 5\.[01]'
  expect_in text "unavailable: this CPU's PMU has no 'core_id'"
  expect_in text "unavailable: 'armv8_pmuv3' is not the PMU of this CPU's cores; that is cpu"
  while IFS='|' read -r name message; do
    expect_refusal 125 "$message" with_pmu fake psrun -e "$name" touch ran
  done <<'END'
cpu/event=0xc0,umsk=1/|did you mean 'umask'
cpu/event=0xc0,umask=0x100/|does not fit umask, which has 8 bits
cpu/event=c0/|'c0' is no number
cpu/event=0xc0|between two slashes
cpu/event=0xc0,/|a field has no name
cpu/event=0xc0/x|'x' is no modifier
cpu/event=0xc0,period=100/|as the threshold
cpu/event=1,name=a/,cpu/event=2,name=a/|two events are called a
END
}

# Each of its 8 terms is the number of faults, and their weights add up to 44.
test_a_group_that_cannot_run_is_split_before_the_program_starts() {
  skylake
  export PMU_SHIM_COUNTERS=8
  measure --fallback=none -e PAPI_FP_OPS ./pages 5000
  expect_not_in text 'take turns'
  expect_equal "$(xpath out.xml //@multiplexed) $(grep -c 'task=other.*member' log)" 'no 7'
  # Too many for the PMU; or not, but for what a watchdog leaves of it.
  for setting in PMU_SHIM_COUNTERS=4 PMU_SHIM_PINNED=1; do
    (
      export "${setting?}"
      explain -e PAPI_FP_OPS
      expect_match out '^group: PAPI_FP_OPS, 2 of 2: r02c7, r08c7, r20c7, r80c7$'
      measure --fallback=none -e PAPI_FP_OPS ./pages 5000
      expect_between "$(count_of out.xml PAPI_FP_OPS)" 219000 227000
      expect_equal "$(xpath out.xml //@multiplexed)" yes
      expect_in err 'too few counters are free for its 8 terms, so they take turns in 2 groups'
    )
  done
  # The sum's halves are the other two events.
  PMU_SHIM_PINNED=3 measure --fallback=none -e PAPI_FP_OPS,PAPI_DP_OPS,PAPI_SP_OPS ./pages 5000
  expect_equal "$(grep -c task=other log)" 8
}

test_an_event_that_can_get_no_counter_is_known_before_the_program_starts() {
  skylake
  export PMU_SHIM_COUNTERS=4 PMU_SHIM_PINNED=4
  expect_refusal 125 'others hold all the counters' with_pmu fake psrun -e branches touch ran
  expect_in err nmi_watchdog
}

test_the_library_splits_groups_too() {
  skylake
  build regions
  config PAPI_FP_OPS
  PMU_SHIM_COUNTERS=8 PMU_SHIM_PINNED=2 PS_HWPC_FILE=out.xml with_pmu fake ./regions nest
  expect_near "$(region out.xml large "*[@event='PAPI_FP_OPS']")" $((44 * 3000))
  expect_between "$(region out.xml large '*/@measured')" 0.74 0.76
}

test_the_library_samples_precisely_on_linux_4_18() {
  skylake
  build regions
  echo '<ps_hwpc_profile><ps_hwpc_event name="cpu/event=0xd1,umask=0x10/pp" threshold="50"/>
    <ps_hwpc_event name="page-faults" threshold="100"/></ps_hwpc_profile>' >config.xml
  PMU_SHIM_KERNEL=4.18 PMU_SHIM_PRECISE=2 PS_HWPC_CONFIG=./config.xml PS_HWPC_FALLBACK=none \
    PS_HWPC_FILE=out.xml with_pmu fake ./regions nest
  expect_match log 'cpu=-1 type=4 config=0x10d1 .*period=50 precise=2'
  in_large() { xpath out.xml "sum(//hwpcreport[$1]//*[@region='outer/large']/@n)"; }
  expect_between "$(in_large 1)" 57 63
  expect_between "$(in_large 2)" 27 33
}

test_psrun_counts_and_samples_on_linux_4_18() {
  skylake
  export PMU_SHIM_KERNEL=4.18
  measure --fallback=none -g -c l2demand -t 200 ./pages 10000
  expect_between "$(xpath out.xml //totalsamples)" 48 51
  expect_refusal 125 'needs Linux 5.13' with_pmu fake psrun --no-inherit -e branches touch ran
}

test_papis_intel_pair_is_withheld_and_a_matched_one_is_given() {
  skylake
  # PAPI_L2_DCM is then all the faults, and the hit rate by PAPI's pair would be a plausible 0.
  PMU_SHIM_MAP=4:0x2424=nothing,4:0x3f24=nothing measure --fallback=none -c cache ./pages 5000
  expect_in out.xml 'k:definition="LLC_REFERENCES - L2_RQSTS:CODE_RD_MISS"'
  expect_match text 'l2d_hit_rate\] \.* unavailable \(on this CPU the misses include prefetches'
  expect_match text 'l2_hit_rate\] \.* 1\.000'
}

test_zens_bandwidth_includes_prefetches() {
  x86 AuthenticAMD 25 1 amd64_fam19h_zen3
  measure -e PAPI_L2_TCM ./pages 5000
  expect_match text 'l2_bandwidth\] \.* unavailable \(on this CPU PAPI_L2_TCM leaves out prefetches'
  measure -c cache ./pages 5000
  expect_between "$(count_of out.xml l2-misses)" 15000 15450
  expect_match text 'l2_bandwidth\] \.* [0-9]'
  expect_match text 'l2_hit_rate\] \.* 0\.400'
}

test_an_impossible_rate_is_withheld_everywhere() {
  skylake
  # The misses are nanoseconds, and far outnumber the accesses.
  export PMU_SHIM_MAP=4:0x3f24=time
  measure -e l2-misses,l2-accesses ./pages 2000
  local reason='outside its range of 0 to 1'
  expect_match text "l2_hit_rate\] \.* unavailable \(it would be $reason"
  for format in json csv; do expect_in <(psprocess --format $format out.xml) "$reason"; done
  psprocess --html -o page.html out.xml
  expect_in page.html "$reason"
  for bound in 'max="1"' 'min="0"' 'max-decrease="5%"'; do
    echo "<ps_hwpc_budget><limit metric=\"l2_hit_rate\" $bound/></ps_hwpc_budget>" >budget.xml
    expect_refusal 2 "is withheld, since it would be $reason" psprocess --budget budget.xml out.xml
  done
  mv out.xml wrong.xml
  PMU_SHIM_MAP='' measure -e l2-misses,l2-accesses ./pages 2000
  expect_refusal 2 withheld psprocess --budget budget.xml --baseline wrong.xml out.xml
  expect_in <(psprocess --baseline wrong.xml out.xml) 'l2_hit_rate is not compared'
  psprocess --by process wrong.xml out.xml | tr -s ' \n' ' ' >text
  expect_in text "l2_hit_rate is left out for at least one process, since it would be $reason"

  build regions
  measure -e l2-misses,l2-accesses ./regions nest
  expect_match text "l2_hit_rate\] unavailable unavailable \(it would be $reason"
  echo '<ps_hwpc_budget><limit region="large" metric="l2_hit_rate" max="1"/></ps_hwpc_budget>' >budget.xml
  expect_refusal 2 'in region outer/large of regions is withheld' psprocess --budget budget.xml out.xml
}

test_a_configs_metric_keeps_its_meaning_and_range_in_a_table() {
  skylake
  echo '<ps_hwpc_profile><ps_hwpc_event name="l2-misses" threshold="20"/><ps_hwpc_event name="l2-accesses" threshold="20"/>
    <ps_hwpc_metric name="double" formula="2 * l2-misses / l2-accesses" meaning="Twice as bad" min="-1" max="1.5"/>
    </ps_hwpc_profile>' >config.xml
  measure -c config.xml ./pages 10000
  xmllint --noout --schema "$source_dir/share/xml/schemas/config.xsd" config.xml
  expect_equal "$(xpath out.xml "//*[name()='k:formula']/@meaning")" 'Twice as bad'
  psprocess --by module out.xml | tr -s ' \n' ' ' >text
  expect_in text 'double is left blank in some rows: it would be outside its range of -1 to 1.5'
}

# The codes are those of the vendors' tables, as libpfm4 and perf give them.
test_cpus_that_papi_does_not_know_get_their_own_codes() {
  x86 GenuineIntel 6 0xad # Granite Rapids
  expect_codes l2-demand-misses 10d1
  expect_codes PAPI_L1_DCM 151
  expect_codes PAPI_L1_DCA 81d0 82d0
  expect_codes PAPI_DP_OPS 1c7 4c7 10c7 40c7
  expect_codes PAPI_TLB_DM e12 e13
  x86 GenuineIntel 6 0x6a # Ice Lake
  expect_codes PAPI_TLB_DM e08 e49
  x86 GenuineIntel 6 0xaf # Sierra Forest's small cores have other codes.
  expect_refusal 125 'pskit knows no event of this CPU' with_pmu fake psrun --fallback=none -c l2demand touch ran
  x86 AuthenticAMD 23 1
  expect_codes PAPI_FP_OPS ff03
  expect_codes PAPI_DP_OPS f003
  explain -c l2demand
  expect_in out 'l2-demand-misses: replaced by PAPI_L2_DCM'
  x86 AuthenticAMD 26 2
  expect_codes PAPI_FP_OPS f03
  expect_codes l2-misses 964 1f71 1f72
  expect_codes l2-demand-misses de43
  expect_in out 'counts the misses of stores too'
  arm 0x41 0xd40 # Neoverse V1
  arm_pmu armv8_pmuv3_0 8 0-1023 l1d_cache=0x04 br_retired=0x21 br_mis_pred_retired=0x22 \
    l2d_tlb_refill=0x2d l2d_cache_lmiss_rd=0x4009
  expect_codes PAPI_BR_INS 21
  expect_codes PAPI_BR_MSP 22
  expect_codes PAPI_LST_INS 70 71
  expect_codes PAPI_TLB_DM 2d
  expect_codes PAPI_FP_OPS 80c1 80c0
  expect_codes l2-demand-misses 4009
  expect_refusal 125 'does not implement' with_pmu fake psrun --fallback=none -e l3-demand-misses touch ran
}

test_both_kinds_of_arm_core_count_before_linux_6_6() {
  arm 0x41 0xd05
  arm_pmu armv8_cortex_a55 8 0 cpu_cycles=0x11 inst_retired=0x08 l1d_cache=0x04
  arm_pmu armv8_cortex_a76 9 1-1023 cpu_cycles=0x11 inst_retired=0x08 l1d_cache=0x04
  export PMU_SHIM_KERNEL=6.1
  measure --fallback=none -e instructions,r70 true
  expect_equal "$(opened type) / $(opened config)" '8 9 / 0x70 0x8'
  expect_equal "$(grep -c 'task=other' log)" 4
  measure --fallback=none -e armv8_cortex_a76/config=0x11/ true
  expect_equal "$(opened type)" 9
}

test_apples_cores_count_without_guests() {
  arm 0x61 0x022
  arm_pmu apple_icestorm_pmu 8 0 cycles=0x02 instructions=0x8c
  arm_pmu apple_firestorm_pmu 9 1-1023 cycles=0x02 instructions=0x8c
  export PMU_SHIM_DRIVER=apple PMU_SHIM_KERNEL=6.1
  measure --fallback=none -c ipc true
  expect_equal "$(opened type) / $(opened config)" '8 9 / 0x2 0x8c'
  # Arm's own numbers mean something else there.
  expect_refusal 125 'cannot measure' with_pmu fake psrun --fallback=none -e PAPI_L2_DCA touch ran
}

run_tests "$@"
