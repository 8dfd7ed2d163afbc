#!/usr/bin/env bash
# Shared presets, metric files, schemas, MPI, and many reports at once.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

schemas=$tests_dir/../share/xml/schemas

# as_rank RANK SIZE COMMAND...
as_rank() { PMI_RANK=$1 PMI_SIZE=$2 PMI_KVSNAME=job "${@:3}"; }

# Rank R takes (R + 1) * 1,000 page faults.
count_ranks() {
  compile pages
  mkdir -p ranks
  for rank; do as_rank "$rank" 4 psrun -q -e page-faults -o ranks/ ./pages $((rank * 1000 + 1000)); done
}

test_a_colleague_needs_only_the_report() {
  compile pages
  mkdir .pskit
  echo '<ps_hwpc_eventlist><ps_hwpc_event name="minor-faults"/></ps_hwpc_eventlist>' >.pskit/base.xml
  cat >.pskit/team.xml <<'END'
<ps_hwpc_eventlist>
  <description>Ours</description>
  <ps_hwpc_include href="base.xml"/>
  <ps_hwpc_event name="major-faults"/>
  <ps_hwpc_event name="PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="double" formula="2 * minor-faults / minor-faults"/>
  <ps_hwpc_metric name="none" formula="1 / (major-faults - major-faults)"/>
  <ps_hwpc_metric name="lacking" formula="PAPI_TOT_CYC / minor-faults"/>
</ps_hwpc_eventlist>
END
  xmllint --noout --schema "$schemas/config.xsd" .pskit/team.xml
  psrun --list | grep '^team  *count  *Ours'
  with_pmu none psrun -c team -o first.xml ./pages 10
  sed -i 's/minor-faults"/MINOR-FAULTS" /' .pskit/base.xml
  with_pmu none psrun -c team -o respelt.xml ./pages 10
  sed -i 's/2 \*/3 */' .pskit/team.xml
  with_pmu none psrun -c team -o changed.xml ./pages 10
  expect_equal "$(attribute respelt.xml config-hash)" "$(attribute first.xml config-hash)"
  [ "$(attribute changed.xml config-hash)" != "$(attribute first.xml config-hash)" ]
  rm -r .pskit
  psprocess first.xml >text
  expect_match text '^Config +: team.xml, hash [0-9a-f]{16}$'
  expect_match text '^double \.+ 2\.000$'
  expect_match text '^none \.+ unavailable  \(a divisor is zero\)'
  expect_match text '^lacking \.+ unavailable  \(PAPI_TOT_CYC was not measured\)'
}

test_perfsuites_metric_files_in_postfix_and_mathml() {
  echo '<hwpcreport><executioninfo/><hwpceventdata><hwpcevent name="PAPI_TOT_CYC">8</hwpcevent>
    <hwpcevent name="PAPI_TOT_INS">20</hwpcevent></hwpceventdata></hwpcreport>' >counts.xml
  cat >metrics.xml <<'END'
<psmetrics class="PAPI">
  <metric namespace="PAPI" type="ratio"><name>postfix</name>
    <description lang="es">Ciclos</description><description lang="en_US">Cycles each</description>
    <definition><ci>papi_tot_cyc</ci><ci>PAPI_TOT_INS</ci><divide/></definition></metric>
  <metric><name>applied</name>
    <apply><abs/><apply><minus/><cn>1</cn><apply><times/><cn>2</cn><cn>1.5</cn><ci>PAPI_TOT_CYC</ci></apply></apply></apply></metric>
  <metric><name>lacking</name><ci>PAPI_L2_TCM</ci></metric>
</psmetrics>
END
  psprocess -m metrics.xml counts.xml >text
  expect_match text '^Cycles each \[postfix\] \.+ 0\.400$'
  expect_match text '^applied \.+ 23\.000$'
  expect_match text '^lacking \.+ unavailable'
  sed -i 's|<divide/>||' metrics.xml
  expect_refusal 2 "metrics.xml:2: the metric 'postfix' comes to 2 values" psprocess -m metrics.xml counts.xml
}

test_presets_and_every_kind_of_output_fit_the_schemas() {
  xmllint --noout --schema "$schemas/config.xsd" "$tests_dir"/../share/xml/presets/*.xml
  compile callers
  mkdir all
  psrun -r --md5 -a $'odd \xff' -o all/counts.xml true
  psrun -p --repeat 2 -o all/many.xml true
  as_rank 1 2 psrun -g -o all/stacks.xml ./callers vdso
  with_pmu none psrun -c papi_profile_cycles -d all -o all/substituted.xml ./callers libc
  psrun --engine timer -c itimer -o all/empty.xml true
  if command -v valgrind >/dev/null; then psrun --engine simulated -c l2miss -o all/simulated.xml true; fi
  psprocess -x --inline -o all/processed.xml all/stacks.1.xml
  psprocess -x -o all/all-processed.xml all/s*.xml
  psprocess --combine -o all/combined.xml all/counts.xml all/s*.xml
  psinv -x -p >all/inventory.xml
  xmllint --noout --schema "$schemas/report.xsd" all/*.xml "$tests_dir"/fixtures/*/*.report.xml
  sed 's/<totalsamples>/&x/' all/empty.xml >broken.xml
  run xmllint --noout --schema "$schemas/report.xsd" broken.xml
  expect_status 3
}

test_four_ranks_under_open_mpi() {
  need_command mpirun
  need_command mpicc
  CC=mpicc compile ranks
  mkdir results
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  # Open MPI 5 refuses the loopback interface as an option, and needs none on one node.
  OMPI_MCA_oob_tcp_if_include=lo mpirun --oversubscribe --mca btl self,vader --mca pml ob1 -np 4 \
    psrun -c profile -o results/ ./ranks 2>err
  expect_equal "$(grep -c 'next: psprocess' err)" 1
  psprocess results >text
  expect_in text 'the sum of 4 reports, from 1 run'
  expect_between "$(samples_in text uneven)" 900 1040
  psprocess --by rank results >text
  local min mean max imbalance highest
  read -r min mean max imbalance highest _ < <(sed -n '/ uneven$/ s/ ms\|%//gp' text)
  expect_between "$min" 85 130
  expect_between "$mean" 225 260
  expect_between "$max" 360 430
  expect_between "$imbalance" 50 70
  expect_equal "$highest" 3
}

test_each_launcher_gives_rank_size_and_run() {
  OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=5 PMIX_NAMESPACE=a psrun -o a.xml true
  PMI_RANK=2 PMI_SIZE=6 PMI_KVSNAME=b psrun -o b.xml true
  PMIX_RANK=3 SLURM_STEP_NUM_TASKS=7 PMIX_NAMESPACE=c psrun -o c.xml true
  SLURM_PROCID=4 SLURM_STEP_NUM_TASKS=8 SLURM_JOB_ID=12 SLURM_STEP_ID=0 psrun -o d.xml true 2>err
  SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_JOB_ID=12 psrun -o script.xml true
  expect_equal "$(for file in ?.?.xml; do echo "$(attribute "$file" rank)/$(attribute "$file" ranks)/$(attribute "$file" run)"; done | xargs)" \
    '1/5/a 2/6/b 3/7/c 4/8/12.0'
  expect_equal "$(attribute script.xml rank)$(cat err)" ''
}

test_missing_ranks_are_named() {
  count_ranks 0 3
  psprocess --by rank ranks >text
  expect_in text 'of 4 ranks, these are missing: 1-2.'
  expect_match text '^ *1,0.. +2,5.. +4,0.. +5[0-9.]+% +3  page-faults$'
  psrun -o plain.xml true
  expect_refusal 2 'has no rank' psprocess --by rank plain.xml
}

test_by_process_and_by_thread() {
  compile pages
  psrun -p -e page-faults -o out.xml --engine timer ./pages 1000 thread 3000 child 8000
  psprocess --by thread out.xml >text
  expect_match text '^ *1,[01].. +4,0.. +8,0.. .*\.0  page-faults$'
  psprocess --by process out.xml >text
  expect_match text '^ *4,[01].. +6,[01].. +8,0.. .*  page-faults$'
}

test_combined_documents_merge_again_and_come_apart() {
  count_ranks 0 1 2 3
  local files=(ranks/*)
  psprocess --by rank ranks >whole
  psprocess --by rank "${files[3]}" "${files[1]}" "${files[0]}" "${files[2]}" | diff whole -
  psprocess --combine "${files[@]:0:2}" | gzip >node1.xml.gz
  psprocess -c -o node2.xml "${files[@]:2}"
  psprocess --by rank node2.xml - <node1.xml.gz | diff whole -
  psprocess --by rank --glob 'node*' | diff whole -
  mkdir apart
  psprocess --extract -o apart/ node*
  expect_equal "$(ls apart)" "$(ls ranks)"
  psprocess --by rank apart | diff whole -
}

test_a_directory_gives_each_measurement_once_and_raw_if_it_can() {
  compile spin
  psrun -r -c profile -o z.xml ./spin 100
  psprocess z.xml >whole
  psprocess -x z.xml | sed 's/"spin"/"stale"/' >a.xml
  psprocess --combine -o b.xml z.xml
  cp "$tests_dir/../share/xml/presets/ipc.xml" .
  mkfifo pipe.xml
  psprocess . | without_next_command | diff <(without_next_command whole) -
  rm z.xml b.xml
  psprocess . >text
  expect_in text stale
}

test_a_bad_file_fails_the_run_unless_told_to_keep_going() {
  count_ranks 0 1
  head -c 1500 "$(echo ranks/* | cut -d' ' -f1)" >ranks/cut.xml
  touch ranks/empty.xml
  expect_refusal 2 'ranks/cut.xml:' psprocess ranks
  run psprocess --keep-going ranks
  expect_status 0
  expect_in err 'ranks/empty.xml is empty'
  expect_in out 'the sum of 2 reports'
  expect_refusal 2 'no counting or profile report' psprocess --keep-going ranks/empty.xml
}

run_tests "$@"
