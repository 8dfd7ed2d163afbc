# Turns page.html into C++, with the files in `styles` and `scripts` in place of its links to them.
# The scripts become one module, so their imports and exports go.

function emit(line) { print "    R\"pskit(" line ")pskit\" \"\\n\"," }

function refuse(file, reason) {
  print file ": " reason | "cat >&2"
  exit 1
}

function emit_files(list,    files, count, i, line, status, in_import) {
  count = split(list, files, " ")
  for (i = 1; i <= count; i++) {
    while ((status = (getline line < files[i])) > 0) {
      if (tolower(line) ~ /<\/script|<\/style|<!--/) refuse(files[i], "this would end its element: " line)
      if (line ~ /^import /) in_import = 1
      if (in_import) {
        in_import = line !~ /;$/
        continue
      }
      sub(/^export /, "", line)
      emit(line)
    }
    if (status < 0) refuse(files[i], "cannot be read")
    close(files[i])
  }
}

BEGIN {
  print "// Made by embed.awk."
  print "#include \"psprocess/html/empty_page.hpp\"\n"
  print "static const char* const kLines[] = {"
}
/<link rel="stylesheet"/ { emit("<style>"); emit_files(styles); emit("</style>"); next }
/<script type="module"/ { emit("<script type=\"module\">"); emit_files(scripts); emit("</script>"); next }
{ emit($0) }
END {
  print "};\n"
  print "std::string pskit::psprocess::empty_page() {"
  print "  std::string page;"
  print "  for (const char* line : kLines) page += line;"
  print "  return page;"
  print "}"
}
