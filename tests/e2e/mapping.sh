#!/usr/bin/env bash
# Every instruction of many kinds of binary, against llvm-symbolizer; and symbols of odd kinds.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$programs/mapping

# report_of BINARY: a profile with one sample at each address of the standard input, each in a region
# named after the address, which lets its names be found again.
report_of() {
  awk -v binary="$1" '{ address[NR] = $1 }
    END {
      print "<hwpcreport xmlns:k=\"urn:pskit\"><executioninfo/><hwpcprofiledata><profileinfo>"
      print "<profileevent name=\"e\"/><threshold>1</threshold></profileinfo>"
      print "<module file=\"" binary "\"><samples>"
      for (i = 1; i <= NR; ++i) print "<sample pc=\"" address[i] "\">1</sample>"
      print "</samples></module>"
      for (i = 1; i <= NR; ++i) print "<k:stack n=\"1\" region=\"" address[i] "\">0:" address[i] "</k:stack>"
      print "</hwpcprofiledata></hwpcreport>"
    }' >report.xml
}

# Less the padding between functions, which never runs.
instructions_of() {
  llvm-objdump -d --no-show-raw-insn "$1" |
    awk '/^ +[0-9a-f]+:/ && $2 !~ /^(nop|int3|udf)/ { sub(":", "", $1); print $1 }'
}

# Both print "ADDRESS FILE:LINE", with one more place for each inlined call, outermost first.
our_places() {
  psprocess -x "$@" report.xml 2>notes | awk -F'"' '
    /<k:frame/ { place[frames++] = $6 == 0 ? "??" : $4 ":" $6 }
    /<k:stack/ {
      depth = $5 ~ /kept/ ? $6 : 0
      fresh = $NF
      gsub(/^\/?>|<.*/, "", fresh)
      count = split(fresh, words, " ")
      for (i = 1; i <= count; ++i) stack[++depth] = place[words[i]]
      line = $4
      for (i = 1; i <= depth; ++i) line = line " " stack[i]
      print line
    }' | sort
}

llvm_places() {
  sed 's/^/0x/' addresses | llvm-symbolizer --addresses --functions=none --obj "$@" | awk '
    /^0x/ { address = substr($0, 3); places = ""; next }
    $0 == "" { print address places; next }
    {
      sub(/:[0-9]+$/, "")
      while (sub(/\/\.\//, "/") || sub(/\/[^\/.][^\/]*\/\.\.\//, "/") || sub(/^\/\.\.\//, "/")) continue
      places = " " ($0 ~ /:0$/ ? "??" : $0) places
    }' | sort
}

expect_agreement() {
  local all wrong
  all=$(wc -l <theirs) wrong=$(comm -13 ours theirs | wc -l)
  [ "$(grep -c "$sources/" theirs)" -ge 50 ] || fail "$1: llvm-symbolizer found too few lines"
  [ $((wrong * 1000)) -le "$all" ] || fail "$1: $wrong of $all differ: $(diff ours theirs | head -n 8)"
  echo "$1: $wrong of $all differ"
}

# agree NAME BINARY [PSPROCESS-OPTION]...: BINARY is the one with all the debug information.
agree() {
  instructions_of "$2" >addresses
  report_of "$PWD/app" <addresses
  our_places "${@:3}" >ours
  llvm_places "$2" --no-inlines >theirs
  expect_agreement "$1"
}

build() {
  need_command llvm-symbolizer
  local compiler=$1 main=main.c
  need_command "$compiler"
  case $compiler in *++) main=main.cpp ;; gfortran) main=main.f90 ;; esac
  rm -f ./*.dwo
  "$compiler" -O2 -g -c "${@:2}" -o main.o "$sources/$main" 2>/dev/null
  "$compiler" -O2 -g -c "${@:2}" -o sort.o -x c "$sources/sort.c" 2>/dev/null
  "$compiler" -O2 -g "${@:2}" -o app main.o sort.o
}

# Each row of the standard input is a compiler and its flags.
agree_on_rows() {
  local row
  while read -ra row; do
    build "${row[@]}"
    agree "${row[*]}" app "$@"
    # libbfd 2.40 loses the inlined calls of clang's DWARF 5.
    [[ "${row[*]} $*" != clang*dwarf-5*bfd* ]] || continue
    our_places --inline "$@" >ours
    llvm_places app --inlines >theirs
    expect_agreement "${row[*]}, inlined"
  done
}

test_gcc_matrix() {
  agree_on_rows <<'END'
gcc -gdwarf-5 -fPIE -pie
gcc -gdwarf-4 -no-pie
gcc -O0
gcc -static
gcc -gsplit-dwarf
gcc -gsplit-dwarf -gdwarf-4
gcc -gz
gcc -flto
gcc -ffunction-sections -Wl,--gc-sections
g++ -gdwarf-5
g++ -gdwarf-4 -O0 -no-pie
g++ -flto -gz
END
}

test_clang_matrix() {
  need_command ld.lld
  agree_on_rows <<'END'
clang -gdwarf-5
clang -gdwarf-4 -no-pie
clang -fuse-ld=lld -ffunction-sections -Wl,--gc-sections
clang -fuse-ld=lld -flto
clang -fuse-ld=lld -gz -static
gcc -fuse-ld=lld
END
}

test_gold() {
  need_command ld.gold
  agree_on_rows <<'END'
gcc -fuse-ld=gold
clang++ -fuse-ld=gold
END
}

# llvm-symbolizer 14 misses some inlined calls in a .dwo file, so it gets the same code unsplit.
test_clangs_split_dwarf() {
  build clang
  mv app whole
  build clang -gsplit-dwarf
  agree split whole
  our_places --inline >ours
  llvm_places whole --inlines >theirs
  expect_agreement 'split, inlined'
}

test_gfortran_matrix() {
  agree_on_rows <<'END'
gfortran
gfortran -gdwarf-4 -O0
END
}

test_libbfds_own_reader() {
  allow_libbfds_leak
  agree_on_rows --mapper=bfd <<'END'
gcc -gdwarf-4
gcc -gdwarf-4 -gz -no-pie
clang -gdwarf-4
clang -gdwarf-5
END
}

test_debug_information_shared_by_dwz() {
  need_command dwz
  build g++
  cp app whole
  cp app twin
  dwz -m "$PWD/shared.debug" app twin
  agree dwz whole
  our_places --inline >ours
  llvm_places whole --inlines >theirs
  expect_agreement 'dwz, inlined'
}

test_separate_debug_files() {
  build gcc -gdwarf-4 -Wl,--build-id=0xabcdef12
  mv app whole
  objcopy --only-keep-debug --compress-debug-sections whole app.debug
  objcopy --strip-all --add-gnu-debuglink=app.debug whole app
  agree 'debug link' whole
  allow_libbfds_leak
  agree 'debug link, by libbfd' whole --mapper=bfd
  mkdir -p flat by-id/.build-id/ab root/usr/lib/debug
  mv app.debug flat
  agree 'one folder' whole --debug-dir flat
  mv flat/app.debug by-id/.build-id/ab/cdef12.debug
  agree 'build ID' whole --debug-dir by-id
  mkdir -p "root/$PWD"
  mv app "root/$PWD"
  mv by-id/.build-id root/usr/lib/debug
  agree sysroot whole --sysroot root
}

test_another_builds_debug_file_is_not_used() {
  build gcc -O0
  objcopy --only-keep-debug app other.debug
  build gcc
  instructions_of app | report_of "$PWD/app"
  objcopy --only-keep-debug app app.debug
  objcopy --strip-all --add-gnu-debuglink=app.debug app
  mv other.debug app.debug
  psprocess --debug-dir . report.xml >text
  expect_in text 'is stripped'
  expect_not_in text sort.c
}

test_another_architecture() {
  need_command ld.lld
  need_command clang
  need_command llvm-symbolizer
  local target=aarch64
  [ "$(uname -m)" != aarch64 ] || target=x86_64
  echo 'void abort(void); void qsort(); int printf(); typedef unsigned long size_t;' | tee stdio.h >stdlib.h
  clang --target=$target-linux-gnu -O2 -g -w -nostdinc -I. -fPIC -shared -nostdlib -fuse-ld=lld -o app "$sources"/{main,sort}.c
  agree $target app
  psprocess --asm report.xml >text
  expect_match text 'another architecture.*binutils-multiarch|Address'
  psprocess report.xml >text
  expect_between "$(samples_in text sort_and_digest)" 5 200
}

test_symbols_with_no_size_or_type() {
  printf '%s\n' .text 'first: .fill 16' 'second: .fill 16' '.type sized, %function' 'sized: .fill 8' \
    '.size sized, 8' '.fill 8' 'last: .fill 4' '.section other, "ax"' '.fill 4' >odd.s
  ${CC:-cc} -nostdlib -static -Wl,-Ttext=0x10000,-e,0,--build-id=none -o app odd.s
  printf '%x\n' $(seq $((0x10000)) $((0x10037))) | report_of "$PWD/app"
  psprocess report.xml >text
  expect_equal "$(for name in first second sized last 'app\+0x100..'; do samples_in text "$name"; done | paste -s)" $'16\t16\t8\t4\t12'
}

test_a_symbol_within_another_has_only_its_own_bytes() {
  need_command nm
  printf '%s\n' .text 'outer: .skip 4' 'inner: .skip 8' '.size inner, 8' '.skip 16' '.size outer, 28' >nested.s
  cc -shared -nostdlib -o app nested.s
  local start offset
  start=$(nm app | awk '$3 == "outer" { print $1 }')
  for offset in $(seq 0 27); do printf '%x\n' $((0x$start + offset)); done | report_of "$PWD/app"
  psprocess report.xml >text
  expect_equal "$(samples_in text outer) $(samples_in text inner)" '20 8'
}

test_a_stripped_library_keeps_its_exported_names_and_its_stubs() {
  build gcc -shared -fPIC
  llvm-objdump -d --disassemble-symbols=compare app | grep -E '^ +[0-9a-f]+:' | grep -cvE 'nop|udf' >expected
  instructions_of app | report_of "$PWD/app"
  strip app
  psprocess report.xml >text
  expect_between "$(samples_in text sort_and_digest)" 5 200
  expect_between "$(samples_in text 'qsort@plt')" 1 4
  # The static function is one row, under its address.
  expect_match text "^ +$(cat expected) .*%  app\+0x[0-9a-f]+$"
}

test_static_functions_of_one_name_stay_apart() {
  build gcc -O0
  instructions_of app | report_of "$PWD/app"
  psprocess report.xml >text
  expect_between "$(samples_in text 'digest \[main.c\]')" 10 100
  expect_equal "$(samples_in text 'digest \[sort.c\]')" "$(samples_in text 'digest \[main.c\]')"
}

test_each_engine_the_vdso_gets_names() {
  compile callers
  profile ./callers vdso
  expect_between "$(share_of text '(__vdso_|__kernel_)clock_gettime|vdso\+0x.*')" 15 100
}

test_each_engine_jit_code_gets_names() {
  compile jit
  profile ./jit
  rm "$(cat out)"
  psprocess report.xml >text
  expect_between "$(share_of text 'JS:hot loop.js:1')" 85 100
}

run_tests "$@"
