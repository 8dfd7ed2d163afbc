#!/usr/bin/env bash
# The library's own code, and the programs that use it, under ThreadSanitizer and AddressSanitizer.
# shellcheck source=tests/e2e/library_lib.sh
. "$(dirname "$0")/library_lib.sh"

needed_from_build+=(config.log '*/.libs/*.a')
time_limit=$((3 * time_limit)) # each compiles much of the library
export ASAN_OPTIONS=intercept_tls_get_addr=0 # check_sanitized in bootstrap says why

# Rebuilds all that threads share, or that runs outside the library's lock, as one file for speed.
# The rest, which reads configs and writes XML, comes from the build.
build_sanitized() {
  local flags=(-O0 -g1 -fsanitize="$1" -fno-sanitize-recover=all -pthread -D_GNU_SOURCE) libraries sonames
  echo 'int main(void) { return 0; }' >empty.c
  { ${CC:-cc} "${flags[@]}" empty.c && ./a.out; } || skip "-fsanitize=$1 does not work here"
  printf '#include "%s"\n' "$source_dir"/libpshwpc/*.cpp \
    "$source_dir"/libpsmeasure/record/{pipeline,processes,sources/regions}/*.cpp \
    "$source_dir"/libpsmeasure/system/{ring,shared_memory}.cpp \
    "$source_dir"/libpsmeasure/record/sources/{kernel/{record_*,ring_buffers},timer/channel_reader}.cpp >whole.cpp
  read -ra libraries < <(sed -nE "s/^((ELF|XML|FMT)_LIBS|CPPFLAGS|LDFLAGS)='(.*)'/\3/p" "$build_dir/config.log" | xargs)
  mapfile -t sonames < <(sed -n 's/^#define \(PSKIT_.*_SONAME\) /-D\1=/p' "$build_dir/config.log")
  mkdir lib
  ln -s "$build_dir/share" share
  ${CXX:-c++} -std=c++20 "${flags[@]}" -I"$source_dir" "${sonames[@]}" -fPIC -shared -o lib/libpshwpc.so whole.cpp \
    -Wl,--allow-multiple-definition -Wl,--version-script="$source_dir/libpshwpc/exports.map" \
    "$build_dir"/{libpsmeasure/.libs/libpsmeasure,libpsreport/.libs/libpsreport,common/.libs/libcommon}.a \
    "${libraries[@]}"
  flags+=(-I"$source_dir" -I"$source_dir/libpshwpc/include" -Llib -lpshwpc "-Wl,-rpath,$PWD/lib")
  for name in regions stopwatch; do ${CC:-cc} -o $name "$programs/library/$name.c" "${flags[@]}"; done
  ${CC:-cc} -c "$source_dir/libpshwpc/call_hooks.c" "${flags[@]}"
  ${CXX:-c++} -finstrument-functions -o calls "$programs/library/calls.cpp" call_hooks.o "${flags[@]}"
}

# A sanitizer's finding fails the program that it is in.
run_scenarios() {
  config page-faults task-clock
  export PS_HWPC_FILE=out.xml
  for engine in '' timer; do
    for PS_HWPC_CONFIG in profile ./config; do
      for scenario in fork misuse unruly threads; do alone ./regions $scenario; done
      expect_equal "$(region out.xml large @calls 2)" 3
      for scenario in threads fork misuse; do alone ./stopwatch $scenario; done
      alone ./calls
      expect_in out.xml 'n="21890"'
    done
    PS_HWPC_CONFIG=profile alone ./stopwatch profile
    PS_HWPC_CONFIG=profile alone ./regions timed
  done
  psrun -q ./regions unruly
  psrun -q ./regions threads
  expect_between "$(faults_in out.xml large 2)" 9000 9100
}

# Of all that the timer's handler calls, however indirectly.
called_by_handler() {
  objdump -d lib/libpshwpc.so | awk '
    function visit(name, i) {
      if (seen[name]++) return
      print name
      for (i = 1; i <= count[name]; ++i) visit(callee[name, i])
    }
    /^[0-9a-f]+ <.*>:$/ { name = $2; sub(/:$/, "", name); if (name ~ /take_sample/) handler = name }
    /\t(callq?|bl)[ \t]/ { callee[name, ++count[name]] = $NF }
    END { visit(handler) }'
}

test_thread_sanitizer_finds_nothing() {
  # A forked child of a profile starts a thread, which it forbids unless told.
  export TSAN_OPTIONS='halt_on_error=1 die_after_fork=0 atexit_sleep_ms=0'
  build_sanitized thread
  # The handler may interrupt ThreadSanitizer itself, and would then wait for its locks.
  called_by_handler >called
  expect_in called claim_slot
  expect_not_in called __tsan_
  run_scenarios
}

test_address_sanitizer_finds_nothing() {
  build_sanitized address,undefined
  run_scenarios
}

run_tests "$@"
