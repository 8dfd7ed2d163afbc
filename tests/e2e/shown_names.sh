#!/usr/bin/env bash
# One function is one row under a short name, and names are found wherever the machine has them.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# limit_status FUNCTION REPORT: of a budget that any sample of it breaks.
limit_status() {
  local event name
  event=$(psprocess --format json "$2" | jq -r '.parts[0].profile.event.name')
  name=$(sed 's/&/\&amp;/g; s/</\&lt;/g' <<<"$1")
  echo "<ps_hwpc_budget><limit function=\"$name\" event='$event' max='0'/></ps_hwpc_budget>" >budget.xml
  run psprocess --budget budget.xml "$2"
  echo "$status"
}

test_parts_are_one_row_in_text_and_keep_their_names_elsewhere() {
  CC=gcc compile function_parts -fopenmp -DSTEPS=3000 -DTHREADS=1
  profile ./function_parts
  expect_between "$(share_of text parallel)" 90 100
  expect_not_in text _omp_fn
  psprocess --clones report.xml >text
  expect_between "$(share_of text 'parallel._omp_fn.0')" 90 100
  psprocess --annotate=parallel._omp_fn.0 report.xml >text
  expect_in text 'Source of parallel._omp_fn.0'
  local format
  for format in json xml csv folded; do
    psprocess --format $format report.xml >out 2>err
    expect_in out parallel._omp_fn.0
  done
  expect_equal "$(limit_status parallel._omp_fn.0 report.xml) $(limit_status parallel report.xml)" '1 1'
  # A stored baseline has the symbols.
  psprocess -x -o stored.xml report.xml 2>err
  profile ./function_parts
  psprocess --baseline stored.xml report.xml >text
  expect_match text '^ *[0-9.]+ m?s +[0-9.]+ m?s .* parallel$'
  expect_not_in text _omp_fn
}

test_fortran_reads_module_and_name() {
  need_command gfortran
  cat >app.f90 <<'END'
module grid
contains
  subroutine relax(sum)
    real, volatile :: sum
    do i = 1, 100000000
      sum = sum * 0.5 + 1
    end do
  end subroutine
end module
use grid
real, volatile :: sum = 0
call relax(sum)
end
END
  gfortran -O0 -g -o app app.f90
  profile ./app
  expect_between "$(share_of text grid::relax)" 90 100
  psprocess --annotate=grid::relax report.xml | grep 'sum \* 0.5' >found
  psprocess --annotate=__grid_MOD_relax report.xml | grep 'sum \* 0.5' >found
  psprocess --format json report.xml | grep __grid_MOD_relax >found
  expect_equal "$(limit_status grid::relax report.xml)" 1
}

test_each_label_is_unique_and_leads_back_to_its_function() {
  compile geometry -O1 -fno-inline
  profile ./geometry
  on_terminal 80 psprocess -t 1 --by function report.xml | sed -n 's/^ *[0-9.]* m\?s *[0-9.]*%  //p' | grep -v ' more; ' >labels
  grep -qx 'geo::Vec<float, 3>::dot' labels
  grep -qx 'geo::Vec<double, 4>::dot' labels
  expect_equal "$(sort labels | uniq -d)" ''
  expect_between "$(wc -L <labels)" 20 50
  local label
  while read -r label; do
    expect_equal "$label: $(psprocess --annotate="$label" report.xml | grep -c '^Source of')" "$label: 1"
    expect_equal "$label: $(limit_status "$label" report.xml)" "$label: 1"
  done < <(grep -v '  in ' labels)
  # A pipe has the whole names.
  expect_in text 'geo::Vec<float, 3>::dot(geo::Vec<float, 3> const&, long) const'
}

write_hidden_function() {
  cat >app.c <<'END'
static inline __attribute__((always_inline)) void inlined(long n) {
  for (volatile long i = 0; i < n; ++i) if (__builtin_expect(i < 0, 0)) __builtin_trap();
}
static __attribute__((noinline)) void hidden(long n) { inlined(n); }
void other(long);
int main(int argc, char** argv) { other(argc); hidden(100000000L * argc); return !argv; }
END
  echo 'void other(long n) { for (volatile long i = 0; i < n; ++i) {} }' >other.c
}

test_minidebuginfo_names_a_stripped_program() {
  need_command xz
  write_hidden_function
  ${CC:-cc} -O1 -g -o app app.c other.c
  objcopy --only-keep-debug app full
  objcopy -S -K hidden full mini
  xz mini
  strip app
  objcopy --add-section .gnu_debugdata=mini.xz app
  profile ./app
  expect_between "$(share_of text hidden)" 90 100
  expect_not_in text 'app is stripped'
}

test_the_cache_of_debuginfod_is_read() {
  write_hidden_function
  ${CC:-cc} -O1 -g -Wl,--build-id -o app app.c other.c
  local entry
  entry=cache/debuginfod_client/$(readelf -n app | awk '/Build ID/ { print $3 }')
  mkdir -p "$entry"
  objcopy --only-keep-debug app "$entry/debuginfo"
  strip app
  profile ./app
  expect_equal "$(share_of text hidden)" 0
  XDG_CACHE_HOME=$PWD/cache psprocess report.xml >text
  expect_between "$(cell text Function:File:Line 2 'hidden:.*app.c:2')" 90 100
  mv app "$entry/executable"
  DEBUGINFOD_CACHE_PATH=$PWD/cache/debuginfod_client psprocess report.xml >text
  expect_between "$(share_of text hidden)" 90 100
}

test_inlined_calls_are_read_from_a_dwp() {
  need_command clang
  local packer build
  packer=$(command -v llvm-dwp) || skip "llvm-dwp is not installed"
  write_hidden_function
  for build in 'gcc -gdwarf-4' 'clang -gdwarf-4' 'clang -gdwarf-5'; do
    $build -O2 -gsplit-dwarf -fno-split-dwarf-inlining -c other.c app.c 2>err || $build -O2 -gsplit-dwarf -c other.c app.c
    $build -o app other.o app.o
    profile ./app
    "$packer" -o app.dwp other.dwo app.dwo
    rm ./*.dwo
    expect_between "$(psprocess --inline --format folded report.xml 2>err | stack_share '^hidden[^;]*;inlined ')" 90 100
    head -c 300 app.dwp >short && mv short app.dwp
    psprocess --inline report.xml >text
    expect_in text 'its split DWARF is missing'
  done
}

test_each_kind_of_stub_has_the_name_of_its_function() {
  [ "$(uname -m)" = x86_64 ] || skip "the stubs of indirect functions are read only on x86-64"
  cat >app.c <<'END'
static int chosen(void) { return 0; }
static void* resolve(void) { return chosen; }
int indirect(void) __attribute__((ifunc("resolve")));
int main(void) { int sum = 0; for (long i = 0; i < 100000000; ++i) sum += indirect(); return sum; }
END
  local flags
  for flags in '' -static '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=lld; do
    # shellcheck disable=SC2086 # they are several words
    ${CC:-cc} -O1 -g $flags -o app app.c 2>err || continue
    [ "$flags" != -static ] || works_here kernel || continue
    profile ./app
    psprocess --asm -t 0 --annotate=main report.xml >text
    expect_match text 'call.*<indirect@plt>'
  done
}

test_each_engine_keeps_stacks_whole_through_pythons_trampolines() {
  compile trampolines -fomit-frame-pointer
  mv trampolines python3
  profile -g ./python3
  rm "$(cat out)"
  expect_between "$(psprocess --format folded report.xml 2>err | stack_share ';main;py::outer:[^;]*;_PyEval[^;]*;py::inner')" 90 100
  expect_between "$(share_of text 'py::inner:/home/me/job.py')" 90 100
  expect_match text '^py::inner has (over )?(9|10)[0-9]% of the CPU time\.$'
}

# expect_advice_to_name FUNCTION COMMAND...: runs the command that the summary gives.
expect_advice_to_name() {
  profile "${@:2}"
  forget_queueing
  local command
  command=$(sed -n 's/^To name its functions[^:]*: psrun //p' text)
  [ -n "$command" ] || fail "there is no advice: $(head -n 12 text)"
  eval "psrun -q -o named.xml $command" >out
  rm -f "/tmp/perf-$(xpath named.xml //pid).map"
  psprocess --summary named.xml >text
  expect_match text "$1.* has .* of the CPU time"
}

test_the_advice_for_python_works() {
  python3 -X perf -c 'import sys; assert sys.is_stack_trampoline_active()' 2>err || skip "python3 has no -X perf"
  printf 'def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(32)\n' >job.py
  expect_advice_to_name py::fib "$(python3 -c 'import sys; print(sys.executable)')" job.py
}

test_the_advice_for_node_works() {
  need_command node
  echo 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(38);' >job.js
  expect_advice_to_name JS:fib node job.js
}

test_the_advice_for_java_works() {
  need_command javac
  echo 'class Job { static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    public static void main(String[] words) { fib(41); } }' >Job.java
  javac Job.java
  expect_advice_to_name 'Job.fib' java Job
}

run_tests "$@"
