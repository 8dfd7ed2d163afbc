#include "psprocess/options.hpp"

#include <array>

#include "common/command_line.hpp"
#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsreport/xml_parser.hpp"

namespace pskit::psprocess {
namespace {

using Spec = OptionSpec;
// clang-format off
constexpr auto kSpecs = std::to_array<Spec>({
  {"executable", 'e', Spec::kRepeatedValue, "EXE", "Where the program, or a library, is now; not needed while it is where it ran"},
  {"debug-dir", 0, Spec::kRepeatedValue, "DIR", "Look here too for separate debug files"},
  {"sysroot", 0, Spec::kValue, "DIR", "Look for modules under this copy of the measured machine's root"},
  {"mapper", 0, Spec::kValue, "bfd|dw", "Which library reads lines (default: dw)"},
  {"source-dir", 0, Spec::kRepeatedValue, "DIR", "Look here for source files that have moved"},
  {"annotate", 0, Spec::kOptionalValue, "FUNCTION", "Show the source of the hottest functions, or of this one, with counts"},
  {"asm", 0, Spec::kNothing, "", "Show their instructions, among their source"},
  {"callgraph", 0, Spec::kNothing, "", "Show inclusive cost, callers and callees; it needs psrun -g"},
  {"inline", 0, Spec::kNothing, "", "Credit samples to inlined functions"},
  {"by", 0, Spec::kValue, "region", "Split a profile's samples by region"},
  {"x", 'x', Spec::kNothing, "", "Write XML, with each report kept apart"},
  {"o", 'o', Spec::kValue, "FILE", "Write to this file"},
  {"b", 'b', Spec::kNothing, "", "Leave the machine's description out of text"},
  {"t", 't', Spec::kValue, "PERCENT", "Sum the rows of text below this share into one"},
  {"help", 'h', Spec::kNothing, "", "Print this help"},
  {"version", 'V', Spec::kNothing, "", "Print the version"},
});
// clang-format on

double parse_percent(std::string_view typed) {
  const std::string_view text = trim(typed);
  const auto percent = parse_real(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!percent || *percent < 0 || *percent > 100) {
    fail("-t: '{}' is not a percentage from 0 to 100, such as 0.5", typed);
  }
  return *percent;
}

std::vector<std::string> directories(const CommandLine& line, const std::string& name) {
  std::vector<std::string> paths = line.values(name);
  for (const std::string& path : paths) {
    if (!is_directory(path)) fail("--{}: {} is not a directory", name, path);
  }
  return paths;
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  const CommandLine line(kSpecs, arguments, Operands::kAnywhere);
  Options options;
  if (line.has("version")) options.action = Action::kVersion;
  if (line.has("help")) options.action = Action::kHelp;
  options.inputs = line.operands();

  options.mapping.executables = line.values("executable");
  options.mapping.debug_directories = directories(line, "debug-dir");
  options.mapping.sysroot = join(directories(line, "sysroot"), "");
  if (const auto name = line.value("mapper")) {
    options.mapping.mapper = parse_choice<Mapper>("mapper", *name, {"bfd", "dw"});
  }

  options.mapping.credits_inlines = line.has("inline");
  options.source_directories = directories(line, "source-dir");
  options.sections = {line.has("callgraph"), line.has("by"), line.has("annotate"), line.has("asm"),
                      line.value("annotate")};

  if (line.has("x")) options.format = Format::kXml;
  options.output = line.value("o");
  if (options.output == "-") options.output.reset();
  if (!options.output) options.style.columns = terminal_columns();
  options.style.uses_color = options.style.columns && !environment_value("NO_COLOR") &&
                             environment_value("TERM") != "dumb";
  options.style.shows_machine = !line.has("b");
  if (const auto percent = line.value("t")) options.style.least_percent = parse_percent(*percent);
  return options;
}

std::string help_text() {
  return R"(Usage: psprocess [OPTION]... REPORT...
Turn psrun's reports into answers: the hottest functions and lines of a profile,
or the counts and derived metrics of a counting run.

  psprocess out.xml                  print the tables
  psprocess -e ./app out.xml         the same, where the program has moved
  psprocess -x -o named.xml out.xml  keep the names, for when the program is gone

A REPORT is a file, or - for standard input. Several are summed.

)" + option_help(kSpecs) +
         "\nThe exit status is 0, or 2 for an error.\n";
}

std::string version_text() {
  return fmt::format("psprocess ({})\nlibbfd, libdw {}, libxml2 {}\n", PACKAGE_STRING,
                     libdw_version(), libxml2_version());
}

}  // namespace pskit::psprocess
