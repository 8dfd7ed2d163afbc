# shellcheck shell=bash
# Timing and statistics for bench/run. Each file of times has a row for each round: wall seconds, CPU
# seconds and peak MB. A tool and its peer take turns, so the rows of one round belong together.

# timed FILE COMMAND...
timed() { ./stopwatch "$@" >out 2>err || { cat err >&2 && return 1; }; }

# spread FORMAT EXPRESSION FILE...: the median and the quartiles of an awk expression over the rounds.
# Its fields are $1 to $3 for the first file, $4 to $6 for the second, and so on.
spread() {
  paste -d ' ' "${@:3}" | awk "{ print $2 }" | sort -g | awk -v format="$1" '{ value[NR] = $1 }
    END {
      quarter = int((NR - 1) / 4)
      printf format " (" format " to " format ")", (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2,
        value[1 + quarter], value[NR - quarter]
    }'
}

heading() { printf '\n%s\n' "$*"; }
figure() { printf '  %-44s %s\n' "$1" "$2"; }

# random_addresses BINARY COUNT: distinct ones in its code, in hexadecimal, always the same.
random_addresses() {
  local start size
  read -r start size < <(readelf -SW "$1" | sed -n 's/.* \.text  *PROGBITS *\([0-9a-f]*\) [0-9a-f]* \([0-9a-f]*\).*/\1 \2/p')
  awk -v start=$((0x$start)) -v size=$((0x$size)) -v count="$2" 'BEGIN {
    srand(1)
    while (made < count) if (!seen[offset = int(rand() * size)]++) { printf "%x\n", start + offset; ++made }
  }'
}

# rank_reports BINARY RANKS EACH FOLDER: each has samples at EACH of the addresses of the standard input.
rank_reports() {
  mkdir -p "$4"
  psrun -q -c profile -o template.xml true
  sed -n '1,/<\/profileinfo>/p' template.xml | sed 's/ k:total="[0-9]*"//; s/ k:to="[0-9]*"/ k:to="800000000"/; /totalsamples/d' >header
  awk -v binary="$1" -v ranks="$2" -v each="$3" -v folder="$4" '
    FILENAME == "header" { header = header $0 "\n"; next }
    { address[count++] = $1 }
    END {
      for (rank = 0; rank < ranks; ++rank) {
        file = folder "/app." rank ".xml"
        own = header
        sub(/k:exit=/, "k:rank=\"" rank "\" k:ranks=\"" ranks "\" &", own)
        printf "%s    <module file=\"%s\" offset=\"0\">\n      <samples>\n", own, binary >file
        first = int(rand() * count)
        for (i = 0; i < each; ++i) {
          samples = 1 + int(rand() * 9)
          times = ""
          for (j = 0; j < samples; ++j) times = times (j ? " " : "") (1 + j * 16 + int(rand() * 16))
          printf "        <sample pc=\"%s\" k:times=\"%s\">%d</sample>\n", address[(first + i) % count], times, samples >file
        }
        print "      </samples>\n    </module>\n  </hwpcprofiledata>\n</hwpcreport>" >file
        close(file)
      }
    }' header -
}
