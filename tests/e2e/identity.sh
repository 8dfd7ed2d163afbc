#!/bin/bash
# Code is named by what was really mapped, whatever its path and its pid say.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# plugin FILE [FLAG]...
plugin() {
  compile plugin -shared -fPIC "${@:2}"
  mv plugin "$1"
}

# stack_share REGEX: the percentage of report.xml's samples whose folded stack matches.
stack_share() {
  psprocess --format folded report.xml | PATTERN=$1 awk '
    { count = $NF; total += count; sub(/ [0-9]+$/, ""); if ($0 ~ ENVIRON["PATTERN"]) sum += count }
    END { print 100 * sum / total }'
}

expect_whole_stacks() { expect_between "$(stack_share ';main;in_library')" 85 100; }

need_namespaces() { unshare -Urpfm true 2>/dev/null || skip "user namespaces are refused here"; }

# As `profile`, where psrun and the program may make namespaces.
profile_as_owner() {
  need_namespaces
  unshare -Ur psrun --engine "$engine" -c profile -o report.xml "$@" >out 2>err
  psprocess report.xml >text
}

test_each_engine_a_deleted_library_keeps_its_names_and_stacks() {
  compile hidden_code -ldl
  plugin kept.so
  cp kept.so unpacked.so
  profile -g ./hidden_code deleted ./unpacked.so
  expect_whole_stacks
  tr -s ' \n' ' ' <text >line
  expect_in line "unpacked.so is missing, so its samples have only the names that psrun kept"
  psprocess -e kept.so report.xml >text
  expect_between "$(cell text File 2 '.*plugin.c')" 85 100
}

test_each_engine_a_replaced_library_gets_none_of_the_new_ones_names() {
  compile hidden_code -ldl
  for build_id in sha1 none; do
    plugin old.so -Wl,--build-id=$build_id
    plugin new.so -Wl,--build-id=$build_id -DNAME=never_loaded
    profile -g ./hidden_code replaced ./old.so new.so
    expect_whole_stacks
    expect_not_in text never_loaded
  done
}

test_each_engine_a_program_deleted_before_the_run_ends_keeps_its_names() {
  compile hidden_code -ldl
  plugin lib.so
  profile -g sh -c './hidden_code plain ./lib.so; rm hidden_code lib.so'
  expect_whole_stacks
}

test_each_engine_a_library_in_a_memfd_has_names_and_stacks() {
  compile hidden_code -ldl
  plugin lib.so
  profile -g ./hidden_code memfd lib.so
  expect_whole_stacks
}

test_each_engine_code_moved_to_anonymous_memory_keeps_its_names() {
  compile hidden_code -ldl
  plugin lib.so
  profile -g ./hidden_code moved ./lib.so
  expect_whole_stacks
}

test_each_engine_new_code_in_an_unloaded_librarys_place_is_not_that_library() {
  compile hidden_code -ldl
  plugin lib.so
  profile ./hidden_code unloaded ./lib.so
  expect_between "$(cell text Module 2 '\[anonymous\]')" 85 100
}

test_each_engine_a_library_in_a_chroot_has_lines_and_stacks() {
  compile hidden_code -ldl
  mkdir jail
  plugin jail/lib.so
  profile_as_owner -g ./hidden_code chroot jail /lib.so
  expect_whole_stacks
  expect_in report.xml "/jail/lib.so"
}

test_each_engine_a_path_of_another_mount_namespace_is_not_read_here() {
  compile hidden_code -ldl
  for build_id in sha1 none; do
    plugin inner.so -Wl,--build-id=$build_id
    plugin outer.so -Wl,--build-id=$build_id -DNAME=only_outside_of_the_container
    profile_as_owner -g ./hidden_code mounted inner.so ./outer.so
    expect_whole_stacks
    expect_not_in text only_outside
  done
}

test_each_engine_short_processes_in_a_container_have_names() {
  compile hidden_code -ldl
  plugin inner.so
  plugin outer.so -DNAME=only_outside_of_the_container
  # On a busy CPU, one such process can miss every tick.
  MILLISECONDS=20 profile_as_owner unshare -m sh -c 'mount --bind inner.so outer.so &&
    for _ in 1 2 3 4 5 6 7 8; do ./hidden_code plain ./outer.so; done && sleep 0.5'
  expect_between "$(samples_in text in_library)" 1 1000
  expect_not_in text only_outside
}

test_each_engine_more_libraries_than_descriptors() {
  compile hidden_code -ldl
  plugin lib.so
  for i in $(seq 0 299); do cp lib.so "lib$i.so"; done
  ulimit -n 128
  profile -g ./hidden_code many 300
  expect_between "$(stack_share ';main;in_library')" 75 100
  expect_between "$(cell text File 2 '.*plugin.c')" 75 100
  expect_not_in err "open files"
}

test_a_simulated_library_that_is_gone_takes_only_a_file_with_its_functions() {
  need_command valgrind
  compile hidden_code -ldl
  plugin kept.so
  plugin other.so -DNAME=never_loaded
  cp kept.so unpacked.so
  MILLISECONDS=5 psrun -q --engine simulated -e PAPI_TOT_INS -t 1 -o report.xml \
    ./hidden_code deleted ./unpacked.so
  expect_between "$(stack_share '^in_library$')" 85 100
  psprocess -e kept.so report.xml >text
  expect_between "$(cell text File 2 '.*plugin.c')" 85 100
  run psprocess -e other.so report.xml
  expect_status 2
}

# The maps go before psprocess runs, since the report must not need them.
profile_jit() {
  compile jit
  profile ./jit "$1"
  xargs rm <out
  psprocess report.xml >text
}

test_each_engine_a_reused_jit_address_has_the_name_of_its_time() {
  profile_jit reuse
  expect_between "$(share_of text first)" 30 55
  expect_between "$(share_of text second)" 30 55
  expect_equal "$(samples_in text never_run)" 0
}

test_each_engine_a_jit_address_with_two_possible_names_gets_neither() {
  profile_jit at-exit
  expect_between "$(share_of text alone)" 40 60
  # psrun may happen to read the map between the two lines.
  expect_equal "$(samples_in text other)" 0
  [ "$(samples_in text one)" != 0 ] || expect_in report.xml "they are in one of one"
}

test_each_engine_jit_names_follow_a_fork() {
  profile_jit fork
  for name in inherited childs parents; do expect_between "$(share_of text $name)" 25 40; done
}

test_each_engine_a_jit_map_is_found_in_a_container_that_has_ended() {
  compile jit
  profile_as_owner ./jit container
  expect_equal "$(cat out)" /tmp/perf-1.map
  expect_between "$(share_of text contained)" 85 100
}

test_waiting_is_sampled_in_the_process_itself_and_not_its_pids_namesake() {
  need_namespaces
  # Both this shell and sleep have pid 1, each in its namespace.
  unshare -Urpf --mount-proc bash -c \
    'psrun -q -g -c wallclock -o report.xml unshare -pf sleep 0.5; true'
  expect_in report.xml '/sleep"'
  expect_not_in report.xml '/bash"'
}

test_each_engine_psrun_works_where_proc_is_an_outer_namespaces() {
  need_namespaces
  compile hidden_code -ldl
  plugin lib.so
  unshare -Urpf psrun -q --engine "$engine" -g -o report.xml ./hidden_code deleted ./lib.so
  expect_whole_stacks
}

run_tests "$@"
