#!/usr/bin/env bash
# --data blames the object that a function waits for.
# shellcheck source=tests/e2e/data_lib.sh
. "$(dirname "$0")/data_lib.sh"

in_objects() { site objects.c "/* $1 */"; }

# A gather's other arrays take up to a tenth of its time. The timer engine samples only at ticks, so
# it needs this long to tell 90% from 85%.
record_gather() { MILLISECONDS=2000 record ./objects "$@"; }

test_each_engine_a_gather_waits_for_its_big_array() {
  compile objects
  record_gather globals
  expect_blamed gather big indexes out small
  expect_equal "$(about big kind) $(about big bytes)" 'global 67108864'
  expect_equal "$(jq -r '.tables[0].columns[0].origin' rows.json)" inferred
  expect_match text "64 MB +big \(global\) +gather  objects.c:$(line_of objects.c gathers)"
}

test_each_engine_heap_arrays_are_named_past_their_wrappers() {
  compile objects
  record_gather heap search
  expect_blamed gather "$(in_objects "heap's big")" "$(site objects.c 'sizeof out')" \
    "$(site objects.c 'sizeof indexes')" "$(site objects.c 'sizeof small')"
  expect_blamed search "$(in_objects sorted)"
  expect_between "$(about "$(in_objects sorted)" bytes)" 67108864 67200000
  expect_in text "heap, $(in_objects "heap's big")  double* from = xmalloc("
}

test_each_engine_chains_are_followed_in_any_memory() {
  compile objects
  record ./objects follow
  expect_blamed follow "$(in_objects mapped)"
  record ./objects file
  expect_blamed follow "$(pwd -P)/table"
  record ./objects stack
  expect_blamed follow '[stack]'
}

test_each_engine_a_list_is_one_object_and_so_is_the_next_in_its_place() {
  compile objects
  record ./objects lists
  expect_blamed walk "$(in_objects 'first list')"
  expect_blamed walk_again "$(in_objects 'second list')"
  expect_equal "$(share walk ".data == \"$(in_objects 'second list')\"")" 0
  # 2^20 blocks, of 56 usable bytes.
  expect_between "$(about "$(in_objects 'first list')" bytes)" 58000000 59400000
}

test_each_engine_a_block_that_changes_hands_is_true_to_the_time() {
  compile objects
  record ./objects turns
  # Their loads hit level 1, so on some CPUs a quarter of the samples fall on the loop's branch.
  for turn in even odd; do
    expect_between "$(share pass_$turn ".data == \"$(in_objects "$turn block")\"")" 50 100
    expect_equal "$(share pass_$turn "(.data | test(\"^objects.c\")) and .data != \"$(in_objects "$turn block")\"")" 0
    expect_between "$(share pass_$turn '.data | test("^(objects.c|.unknown|.no memory)") | not')" 0 4.99
  done
}

test_each_engine_arithmetic_blames_nothing() {
  compile objects
  record ./objects divide
  expect_between "$(share divide '.data == "[no memory access]"')" 95 100
}

test_each_engine_a_child_keeps_the_blocks_that_its_parent_frees() {
  compile objects
  record sh -c './objects fork; true'
  expect_blamed follow "$(in_objects inherited)"
}

expect_containers() {
  expect_blamed follow_first "$(site containers.cpp '// the first')"
  expect_blamed follow_second "$(site containers.cpp '// the second')"
  expect_blamed descend "$(site containers.cpp '// a node')"
}

test_each_engine_vectors_stay_apart_and_a_tree_is_one() {
  compile containers
  record ./containers
  expect_containers
}

large_sites() { jq -r '.data[0].rows[] | select(.kind == "heap" and .bytes > 1e6) | .data' rows.json; }

# Few of such a program's time samples have a known address, so page faults find the vectors.
test_sites_are_the_users_lines_with_no_optimization() {
  need_perf
  compile containers -O0
  record ./containers
  large_sites >sites
  psrun -q --data -e page-faults -t 1 -o report.xml ./containers
  psprocess --format json --by data,function report.xml >rows.json
  large_sites >>sites
  # The tree may get no sample at all.
  expect_equal "$(sort -u sites | grep -vxF "$(site containers.cpp '// a node')" | xargs)" \
    "$(for text in 'the first' 'the second'; do site containers.cpp "// $text"; done | xargs)"
}

test_other_allocators_are_followed() {
  local library found=no
  compile containers
  for library in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
    [ -z "$(LD_PRELOAD=$library /bin/true 2>&1)" ] || continue
    found=yes
    need_plain_build
    LD_PRELOAD=$library record ./containers
    expect_containers
  done
  [ $found = yes ] || skip "neither jemalloc nor tcmalloc is installed"
}

test_each_engine_fortrans_arrays_have_their_names() {
  need_command gfortran
  gfortran -O2 -g -fno-inline -fno-ipa-cp -fno-ipa-sra -o arrays "$programs/arrays.f90"
  record ./arrays
  for name in mesh::links /grid/neighbours "$(site arrays.f90 '! allocates')"; do
    expect_between "$(share follow_ ".data == \"$name\"")" 25 40
  done
}

test_page_faults_have_the_kernels_addresses() {
  need_perf
  need_command jq
  compile objects
  psrun -q --data -e page-faults -t 1 -o report.xml ./objects faults
  psprocess --format json --by data,function report.xml >rows.json
  expect_between "$(share first_touch ".data == \"$(in_objects 'many pages')\"")" 74.5 75.5
  expect_between "$(share first_touch ".data == \"$(in_objects 'few pages')\"")" 24.5 25.5
  expect_equal "$(jq -r '.tables[0].columns[0].origin' rows.json)" measured
}

test_simulated_misses_add_up_by_object() {
  need_own_simulator
  need_command jq
  compile objects
  local simulate=(psrun -q --engine simulated --caches '32K:8,256K:8' -c l2miss) plain
  MILLISECONDS=0 "${simulate[@]}" -o plain.xml ./objects globals heap
  MILLISECONDS=0 "${simulate[@]}" --data -o report.xml ./objects globals heap
  psprocess --format json --by data,function report.xml >rows.json
  expect_equal "$(jq '[.data[0].rows[].values[1]] | add' rows.json)" "$(attribute report.xml total)"
  plain=$(attribute plain.xml total)
  expect_between "$(attribute report.xml total)" $((plain * 99 / 100)) $((plain * 101 / 100))
  # Each of the two gathers makes 2^18 random loads from 64 MB.
  for name in big "$(in_objects "heap's big")"; do
    expect_between "$(jq --arg name "$name" '.tables[0].rows[] | select(.function == "gather" and .data == $name) | .values[0]' rows.json)" 255000 262144
  done
  expect_between "$(jq '[.data[0].rows[] | select(.data == "[unknown]") | .values[1]] | add // 0' rows.json)" 0 2000
}

run_tests "$@"
