#!/usr/bin/env bash
# Call stacks, inlined functions, and annotated source and assembly.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# stacks SHAPE [PSRUN-OPTION]: leaves the call graph in the file text.
stacks() {
  [ -f callers ] || compile callers -fomit-frame-pointer
  profile "${2:--g}" ./callers "$1"
  psprocess --callgraph report.xml >text
}

inclusive_share() { awk -v name="$1" '/^Inclusive Summary/, /^$/ { if ($5 == name) print $2 + 0 }' text; }

# The share of the call from $1 in the entry of $2.
call_share() {
  sed -n '/^Index/,$p' text | awk -v RS= "/(^|\n)\\[[0-9]+\\][^\n]* $2( |\n|\$)/" |
    awk -v caller="$1" '/^\[/ { exit } $4 == caller { print $1 + 0 }'
}

in_terminal() {
  need_command script
  script -qec "stty cols 70; $*" /dev/null | tr -d '\r'
}

test_each_engine_one_leaf_under_two_parents_reads_75_and_25() {
  stacks parents
  expect_between "$(call_share three_parts leaf)" 70 80
  expect_between "$(call_share one_part leaf)" 20 30
  expect_between "$(inclusive_share main)" 98 100
  expect_between "$(inclusive_share _start)" 98 100
}

test_ever_new_stacks_are_coarsened_and_keep_their_totals() {
  need_perf
  compile new_stacks
  psrun -g -e page-faults -t 1 -o report.xml ./new_stacks faults 4000 2>err
  expect_in err 'COARSENED: there were too many distinct stacks'
  psprocess report.xml >text
  expect_in text 'COARSENED: there were too many distinct stacks'
  # A starved psrun loses a few, and counts them.
  local least=$((4000 - $(attribute report.xml lost)))
  # A call of it may also be the first to reach a page of the stack or of the data.
  expect_between "$(samples_in text leaf)" $least 4003
  psprocess --callgraph report.xml >text
  expect_between "$(awk '/^Inclusive Summary/, /^$/ { if ($5 == "main") print $1 }' text)" $least 4100
  expect_between "$(inclusive_share '[coarsened]')" 30 100
}

test_frame_pointers_are_the_cheap_kind() {
  need_perf
  compile callers -fno-omit-frame-pointer
  stacks parents --callgraph=fp
  expect_between "$(call_share three_parts leaf)" 70 80
  expect_in text '-fno-omit-frame-pointer'
  stacks frameless --callgraph=fp
  expect_between "$(call_share above_frameless frameless_leaf)" 90 100
}

test_each_engine_stacks_pass_through_libc_signals_and_the_vdso() {
  for shape in libc signal vdso; do
    stacks $shape
    expect_between "$(inclusive_share main)" 95 100
  done
  stacks thread
  expect_between "$(inclusive_share in_thread)" 95 100
  expect_between "$(inclusive_share '[truncated]' | grep . || echo 0)" 0 2
}

test_each_engine_stacks_pass_through_the_cpp_library() {
  compile stream_buffer
  profile -g ./stream_buffer
  psprocess --callgraph report.xml >text
  expect_between "$(inclusive_share main)" 95 100
  expect_match text '^\[[0-9]+\] +(9[5-9]|100).*std::ostream::_M_insert<long>'
}

test_each_engine_stacks_pass_through_a_loaded_library() {
  compile loader -ldl
  compile plugin -shared -fPIC -fno-asynchronous-unwind-tables -o plugin.so
  profile -g ./loader ./plugin.so in_library 200
  psprocess --callgraph report.xml >text
  expect_between "$(call_share main in_library)" 95 100
}

test_each_engine_recursion_counts_once() {
  stacks recursion
  expect_between "$(inclusive_share recurse)" 95 100
  expect_in text 'recurse (recursive)'
}

test_each_engine_truncated_stacks_are_counted() {
  stacks deep
  expect_match text "TRUNCATED: the outermost callers of $(psprocess --format folded report.xml |
    awk '/^\[truncated\];/ { sum += $NF } END { print sum }') samples"
  expect_between "$(inclusive_share '[truncated]')" 95 100
  psprocess report.xml >text
  expect_spun leaf 200
}

test_stacks_are_stored_once_and_survive_processing() {
  stacks parents
  expect_between "$(xpath report.xml "count(//*[name()='k:stack'])")" 2 60
  expect_equal "$(xpath report.xml "sum(//*[name()='k:stack']/@n)")" "$(xpath report.xml //totalsamples)"
  psprocess -x report.xml | psprocess --callgraph - | without_next_command | diff <(without_next_command text) -
}

test_waiting_has_stacks_too() {
  compile sleeper
  psrun -g -c wallclock -t 2000 -o report.xml ./sleeper
  psprocess --callgraph report.xml >text
  ! grep -qF '[unknown]' text || skip "this kernel does not show where another process waits"
  expect_between "$(psprocess --format folded report.xml | awk '/^_start;.*;main;poll[ ;]/ { sum += $NF } END { print sum }')" 90 300
}

test_kernel_frames_sit_on_the_programs() {
  need_kernel_domain
  compile system_time
  profile -g -d all ./system_time
  psprocess --callgraph report.xml >text
  expect_between "$(inclusive_share main)" 95 100
  expect_between "$(inclusive_share read)" 85 100
}

test_what_has_no_stacks_says_so() {
  expect_refusal 125 'this run counts' psrun -g -c default touch ran
  PS_HWPC_SIMULATOR=callgrind expect_refusal 125 'with -g' with_pmu none psrun -g -c l2miss touch ran
  profile true
  expect_refusal 2 'psrun -g' psprocess --callgraph report.xml
}

test_inline_credits_inlined_functions() {
  stacks inlined
  psprocess report.xml >text
  expect_between "$(share_of text host)" 90 100
  psprocess --inline report.xml >text
  expect_between "$(cell text Function:File:Line 2 "inner:.*:$(line_of callers.c 'the inlined line')")" 90 100
  psprocess --inline --callgraph report.xml >text
  expect_between "$(call_share outer inner)" 90 100
  expect_between "$(call_share host outer)" 90 100
}

profile_own_copy() {
  mkdir -p tree/src
  cp "$programs"/{ratio.c,work.h} tree/src
  ${CC:-cc} -O2 -g "$@" -o ratio tree/src/ratio.c
  profile ./ratio 200
}

test_annotate_shows_hot_lines_with_context() {
  profile_own_copy
  psprocess --annotate report.xml >text
  expect_between "$(awk '/%.*LOOP.*three/ { print $2 + 0 }' text)" 95 100
  expect_match text "^ +$(line_of ratio.c 'void one_part')  __attribute__"
  expect_not_in text 'strtol'
  expect_not_in text Warning
  psprocess --annotate=one_part report.xml >text
  expect_not_in text 'Source of three_parts'
  expect_refusal 2 "did you mean 'one_part'" psprocess --annotate=one_prat report.xml
}

test_annotate_finds_a_moved_tree_and_warns_of_a_changed_one() {
  profile_own_copy
  mv tree moved
  chmod u+w moved/src/ratio.c
  psprocess --annotate report.xml >text
  expect_in text --source-dir
  printf '\033[2J' | cat - "$programs/ratio.c" | sed 's|/\* one|\x1b[2J&|' >moved/src/ratio.c
  touch -d tomorrow moved/src/ratio.c
  psprocess --annotate --source-dir moved report.xml >text
  expect_in text 'moved/src/ratio.c is newer than ratio'
  expect_in text '\x1b[2J/* one'
}

test_asm_puts_every_sample_on_an_instruction() {
  profile_own_copy
  local samples
  samples=$(samples_in text one_part)
  psprocess --asm --annotate=one_part report.xml >text
  expect_equal "$(awk '$2 ~ /%$/ && $3 ~ /:$/ { sum += $1 } END { print sum }' text)" "$samples"
  expect_match text "ratio.c:$(line_of ratio.c '/* one */')  LOOP"
  expect_match text ' [0-9a-f]+:  ret'
}

test_asm_needs_no_debug_information() {
  profile_own_copy -s
  psprocess --asm report.xml >text
  expect_match text '^Assembly of ratio\+0x'
  expect_match text '%  +[0-9a-f]+:  [a-z]'
  psprocess -x report.xml | psprocess --asm - >text
  expect_in text 'keeps no addresses'
}

test_only_a_terminal_gets_colour_and_short_names() {
  compile templates
  profile ./templates
  psprocess --annotate report.xml >text
  expect_not_in text $'\x1b'
  TERM=xterm NO_COLOR='' in_terminal psprocess --annotate report.xml >text
  expect_in text $'\x1b[1;31m'
  TERM=xterm NO_COLOR=1 in_terminal psprocess --annotate report.xml >text
  expect_not_in text $'\x1b'
  in_terminal psprocess report.xml >text
  expect_in text '  physics::Grid<...>::relax:templates.cpp'
}

run_tests "$@"
