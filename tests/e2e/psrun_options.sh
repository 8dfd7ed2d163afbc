#!/usr/bin/env bash
# psrun's options, variables and file names, and what it refuses before the program starts.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

host=$(uname -n)

write_counting_config() {
  mkdir -p "$(dirname "$1")"
  echo "<ps_hwpc_eventlist><ps_hwpc_event name='$2'/></ps_hwpc_eventlist>" >"$1"
}

counted_event() {
  psrun -q -o "$TMPDIR/out.xml" "$@" true
  xpath "$TMPDIR/out.xml" //hwpcevent/@name
}

test_papi_is_loaded_only_for_an_event_that_needs_it() {
  # shellcheck disable=SC2016 # for the inner shell
  local libraries=(sh -c 'cat /proc/$PPID/maps')
  psrun -c profile "${libraries[@]}" >out
  expect_not_in out libpapi
  psrun -e PAPI_TOT_INS,page-faults "${libraries[@]}" >out
  expect_in out libpapi
}

test_help_leads_to_a_function_profile() {
  psrun --help >out
  expect_equal "$(grep -A1 'functions and lines' out | tail -n 1 | awk '{ print $1, $2, $3 }')" 'psrun -c profile'
}

test_options_end_at_the_program() {
  expect_equal "$(psrun -q echo -c x --help -- -o)" '-c x --help -- -o'
}

test_nothing_goes_to_standard_output() {
  run psrun --report true
  expect_equal "$(wc -c <out)" 0
  expect_match err 'page-faults +Page faults'
  expect_match <(tail -n 1 err) "wrote true\.[0-9]+\.$host\.xml; next: psprocess true\."
  run psrun -q true
  expect_equal "$(wc -c <err)" 0
}

test_report_summarises_a_profile() {
  compile spin
  run psrun --report -c profile ./spin 100
  expect_between "$(share_of err spin)" 80 100
}

test_names_are_prefix_pid_host() {
  mkdir folder
  # shellcheck disable=SC2016
  local tell=(sh -c 'echo $$')
  test -f "sh.$(psrun "${tell[@]}").$host.xml"
  test -f "folder/a b.$(psrun -o 'folder/a b' "${tell[@]}").$host.xml"
  test -f "folder/sh.$(psrun -o folder/ "${tell[@]}").$host.xml"
  test -f "env.$(PS_HWPC_FILE='env' psrun "${tell[@]}").$host.xml"
  test -f "each.0.$(psrun -p -o each "${tell[@]}").$host.xml"
}

test_an_exact_name_gets_the_rank_under_mpi() {
  OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 psrun -o out.xml true
  expect_equal "$(attribute out.3.xml rank)/$(attribute out.3.xml ranks)" 3/4
  PMI_RANK=0 expect_refusal 125 'MPI launcher' psrun --repeat 2 touch ran
}

test_a_default_name_never_replaces_a_file() {
  # The program takes the report's name first.
  psrun sh -c "echo mine >sh.\$\$.$host.xml"
  expect_equal "$(cat sh.*."$host".xml)" mine
  xmllint --noout sh.*."$host".2.xml
}

test_configs_are_sought_in_order() {
  mkdir -p team/deep && cd team/deep
  write_counting_config "$XDG_CONFIG_HOME/pskit/default.xml" major-faults
  expect_equal "$(counted_event)" major-faults
  write_counting_config "$TMPDIR/path/default.xml" minor-faults
  export PS_HWPC_PATH=/nowhere:$TMPDIR/path
  expect_equal "$(counted_event)" minor-faults
  write_counting_config ../.pskit/default.xml page-faults
  expect_equal "$(counted_event -c default.xml)" page-faults
  write_counting_config default.xml context-switches
  expect_equal "$(counted_event -c default)" context-switches
  counted_event -C -c default
  expect_between "$(count_of "$TMPDIR/out.xml" task-clock)" 1 1e10
}

test_a_report_or_a_program_does_not_hide_the_preset_of_its_name() {
  cp /bin/true profile
  for _ in 1 2; do psrun -c profile -o profile.xml ./profile; done
  expect_equal "$(xpath profile.xml //threshold)" 1000000
}

test_flags_override_variables() {
  write_counting_config one.xml minor-faults
  write_counting_config two.xml major-faults
  export PS_HWPC_CONFIG=one.xml PS_HWPC_ANNOTATION='<a> & "b"'
  expect_equal "$(counted_event)" minor-faults
  expect_equal "$(xpath "$TMPDIR/out.xml" //annotation)" '<a> & "b"'
  expect_equal "$(counted_event -c two.xml -a flag)" major-faults
  expect_equal "$(xpath "$TMPDIR/out.xml" //annotation)" flag
  PS_HWPC_THRESHOLD=2M psrun -c profile -o out.xml true
  expect_equal "$(xpath out.xml //threshold)" 2000000
  PS_HWPC_THRESHOLD=2M psrun -c profile -t 3M -o out.xml true
  expect_equal "$(xpath out.xml //threshold)" 3000000
  PS_HWPC_DOMAIN=usr expect_refusal 125 "PS_HWPC_DOMAIN: unknown domain 'usr'" psrun touch ran
}

test_off_runs_the_program_unmeasured() {
  PS_HWPC=off run psrun sh -c 'exit 4'
  expect_status 4
  expect_equal "$(count_files '*.xml')" 0
}

test_text_format_has_index_name_count_rows() {
  compile pages
  psrun -F text -e page-faults,major-faults ./pages 5000
  sed -n '/Index/,$p' pages.*.txt >table
  expect_match <(sed -n 2p table) '^=+$'
  expect_between "$(awk '$1 == 1 && $2 == "page-faults" { print $3 }' table)" 5000 5200
  compile spin
  PS_HWPC_FORMAT=text psrun -c profile -o spin.txt ./spin 100
  expect_between "$(awk '$2 ~ /spin\+0x/ { sum += $3 } END { print sum }' spin.txt)" 80 \
    "$(awk '/^CPU seconds:/ { print ($3 + $5) * 1100 }' spin.txt)"
}

test_md5_is_the_executables() {
  psrun --md5 -o out.xml /bin/sh -c true
  expect_equal "$(attribute out.xml md5)  /bin/sh" "$(md5sum /bin/sh)"
}

test_resource_reports() {
  compile pages
  run psrun -r -o out.xml sh -c './pages 20000; sleep 1.2; exit 5'
  xmllint --noout out.xml
  local megabytes=$((20000 * $(getconf PAGESIZE) / 1048576))
  expect_between "$(xpath out.res.xml //maxrss)" $((megabytes - 1)) $((megabytes + 15))
  expect_between "$(xpath out.res.xml //minor)" 20000 21000
  expect_between "$(xpath out.res.xml /resourcereport/samples)" 1 30
  expect_equal "$(xpath out.res.xml //exitcode)" 5
  psrun --resourceonly=5 -o alone true
  expect_equal "$(xpath alone.*."$host".res.xml //samples/@frequency) $(count_files 'alone*')" '5 1'
}

test_repeat_makes_a_run_and_a_report_each() {
  psrun --repeat 3 sh -c 'echo >>runs'
  expect_equal "$(wc -l <runs) $(for file in sh.*.xml; do attribute "$file" run; done | sort -u | wc -l)" '3 3'
  psrun --repeat 2 -o both.xml true
  expect_equal "$(xpath both.xml 'count(/multihwpcreport/hwpcreport)')" 2
}

test_the_timer_classes() {
  compile spin
  echo '<ps_hwpc_profile class="profil"/>' >profil.xml
  echo '<ps_hwpc_profile class="itimer"><ps_hwpc_event name="ITIMER_VIRTUAL" threshold="10000"/></ps_hwpc_profile>' >virtual.xml
  for config in itimer profil virtual; do
    for choice in --fallback=none --engine=timer; do
      psrun $choice -c $config -o out.xml ./spin 300 ticks >ticked
      periods=30
      [ "$config $(attribute out.xml engine)" != 'virtual timer' ] || periods=$(($(cat ticked) / 10))
      expect_between "$(xpath out.xml //totalsamples)" $((periods - 6)) $((periods + 6))
    done
  done
}

test_the_null_class_records_times_alone() {
  compile spin
  echo '<ps_hwpc_eventlist class="null"/>' >null.xml
  psrun -c null.xml -o out.xml ./spin 200
  expect_equal "$(xpath out.xml 'count(//hwpcevent)')" 0
  expect_between "$(xpath out.xml '//usertime + //systemtime')" 0.19 0.3
}

test_a_bad_config_is_refused_with_file_line_and_cause() {
  printf '<ps_hwpc_eventlist>\n<ps_hwpc_event name="PAPI_L2_TMC"/>\n</ps_hwpc_eventlist>' >slip.xml
  expect_refusal 125 "slip.xml:2: unknown event 'PAPI_L2_TMC'; did you mean 'PAPI_L2_TCM'?" psrun -c slip.xml touch ran
  printf '<ps_hwpc_profile>\n\n<ps_hwpc_event name="task-clock">\n</ps_hwpc_profile>' >open.xml
  expect_refusal 125 'open.xml:4: ' psrun -c open.xml touch ran
  expect_refusal 125 "did you mean 'l2miss'?" psrun -c l2mis touch ran
  expect_refusal 125 'default.xml counts' psrun -t 100 touch ran
  expect_refusal 125 'in nanoseconds' psrun -c profile -t 100 touch ran
}

test_a_bad_output_is_refused() {
  expect_refusal 125 'the directory missing does not exist' psrun -o missing/out.xml touch ran
  write_counting_config mine.xml page-faults
  expect_refusal 125 'would replace mine.xml' psrun -c mine.xml -o mine.xml touch ran
  mkdir folder.xml
  expect_refusal 125 'it is a directory' psrun -o folder.xml touch ran
}

test_a_program_that_cannot_run_gives_126_or_127() {
  expect_refusal 127 'no such command' psrun no-such-program
  touch plain
  expect_refusal 127 'write ./plain' psrun plain
  expect_refusal 126 'not executable' psrun ./plain
  echo '#!/no/such/interpreter' >script
  chmod +x script
  expect_refusal 127 'interpreter' psrun ./script
  expect_equal "$(count_files '*.xml')" 0
}

run_tests "$@"
