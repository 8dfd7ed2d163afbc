#!/usr/bin/env bash
# psprocess's tables, documents and advice.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

profile_spin() {
  compile spin "$@"
  profile ./spin 150
}

test_four_tables_for_pie_and_fixed_executables_by_both_readers() {
  allow_libbfds_leak
  local line
  line=$(line_of spin.c 'SPINNER(spin)')
  for layout in -pie -no-pie; do
    profile_spin -fPIE $layout
    for mapper in bfd dw; do
      psprocess --mapper $mapper -e ./spin report.xml >text
      expect_in text "with lines from lib$mapper"
      expect_between "$(cell text Module 2 "$PWD/spin")" 90 100
      expect_between "$(cell text File 2 '.*/spin.c')" 90 100
      expect_between "$(share_of text spin)" 90 100
      expect_between "$(cell text Function:File:Line 2 "spin:.*/spin.c:$line")" 90 100
    done
  done
}

test_a_shared_library() {
  compile loader -ldl
  compile plugin -shared -fPIC -o libplugin.so
  profile ./loader ./libplugin.so in_library 150
  expect_between "$(cell text Module 2 '.*/libplugin.so')" 90 100
  expect_between "$(cell text Function:File:Line 2 'in_library:.*/plugin.c:[0-9]+')" 90 100
  # The program itself may have no sample, and is the right -e even so.
  psprocess -e ./loader report.xml >text
}

test_cpp_names_are_demangled() {
  compile templates
  profile ./templates
  expect_between "$(share_of text 'physics::Grid<std::vector<float, std::allocator<float> > >::relax\(double\)')" 90 100
  psprocess -x report.xml | xmllint --noout -
}

test_a_processed_document_reads_the_same_without_the_program() {
  profile_spin
  psprocess -x -o named.xml report.xml
  expect_equal "$(xpath named.xml 'sum(/hwpcprofilereport/hwpcprofile/module/file/function/line)')" "$(xpath report.xml //totalsamples)"
  rm spin
  psprocess named.xml | without_next_command | diff <(without_next_command text) -
}

test_several_profiles_are_summed_in_text_and_apart_in_xml() {
  compile spin
  psrun --repeat 2 -c profile ./spin 150
  psprocess spin.*.xml >text
  expect_between "$(samples_in text spin)" 260 $((320 + $(milliseconds_beyond 300 spin.*.xml)))
  psprocess -x spin.*.xml >both.xml
  expect_equal "$(xpath both.xml 'count(/multihwpcprofilereport/hwpcprofilereport)')" 2
}

test_b_leaves_out_the_machine_and_o_writes_a_file() {
  profile_spin
  expect_in text 'Machine Information'
  psprocess -b -o brief.txt report.xml >out
  expect_not_in brief.txt 'Machine Information'
  expect_in brief.txt 'Function Summary'
  test ! -s out
  expect_refusal 2 'would replace the input' psprocess -o report.xml report.xml
}

test_a_moved_program_is_found_by_e() {
  profile_spin
  mv spin renamed
  psprocess report.xml >text
  expect_in text "$PWD/spin is missing"
  expect_between "$(cell text Module 2 "$PWD/spin")" 90 100
  psprocess -e renamed report.xml >text
  expect_between "$(share_of text spin)" 90 100
  expect_refusal 2 'matches no module' psprocess -e /bin/sh report.xml
}

test_a_rebuilt_program_is_never_mapped() {
  for id in sha1 none; do
    profile_spin -Wl,--build-id=$id
    compile ratio -Wl,--build-id=$id -o spin
    touch -d tomorrow spin
    psprocess -e spin report.xml >text
    expect_match text 'spin has (been rebuilt|changed) since the run'
    expect_between "$(share_of text '\?\?  in spin')" 90 100
  done
}

test_advice_on_a_program_without_lines() {
  profile_spin -g0
  expect_between "$(share_of text spin)" 90 100
  expect_in text 'spin has no line information: compile with -g'
}

test_advice_on_a_stripped_program() {
  profile_spin -s
  expect_in text 'spin is stripped'
  expect_between "$(share_of text 'spin\+0x[0-9a-f]+')" 90 100
}

test_advice_on_too_few_samples_names_a_threshold_that_is_enough() {
  need_perf
  compile pages
  psrun -c pagefaults -t 5000 -o report.xml ./pages 20000
  forget_queueing
  expect_in text 'too few to trust'
  expect_in text 'psrun -t 20`'
}

test_bad_inputs_are_explained() {
  profile_spin
  expect_refusal 2 'the newest reports nearby are report.xml' psprocess reprot.xml
  expect_refusal 2 'put -e before it' psprocess ./spin report.xml
  expect_refusal 2 'this is a config' psprocess "$tests_dir/../share/xml/presets/l2miss.xml"
  head -c 900 report.xml >cut.xml
  expect_refusal 2 'cut.xml:' psprocess cut.xml
  expect_refusal 2 'not a percentage' psprocess -t 101 report.xml
}

run_tests "$@"
