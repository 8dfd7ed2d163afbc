#include "psprocess/options.hpp"

#include <array>
#include <cmath>

#include "common/command_line.hpp"
#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsreport/xml/xml_parser.hpp"
#include "psprocess/names/compilers_names.hpp"

namespace pskit::psprocess {
namespace {

using Spec = OptionSpec;
// clang-format off
constexpr auto kSpecs = std::to_array<Spec>({
  {"summary", 0, Spec::kNothing, "", "Show only the answer"},
  {"full", 0, Spec::kNothing, "", "Show everything on a terminal, as in a pipe"},
  {"annotate", 0, Spec::kOptionalValue, "FUNCTION", "Show the source of the hottest functions, or of this one, with counts"},
  {"asm", 0, Spec::kNothing, "", "Show their instructions, among their source"},
  {"callgraph", 0, Spec::kNothing, "", "Show inclusive cost, callers and callees; it needs psrun -g"},
  {"inline", 0, Spec::kNothing, "", "Credit samples to inlined functions"},
  {"clones", 0, Spec::kNothing, "", "Show a function's clones, cold parts and OpenMP bodies apart"},
  {"own-code", 0, Spec::kNothing, "", "Credit libraries' samples to the line of your own that called them"},
  {"own", 0, Spec::kRepeatedValue, "REGEX", "Count these modules, files or functions as your own"},
  {"not-own", 0, Spec::kRepeatedValue, "REGEX", "Count these as libraries"},
  {"focus", 0, Spec::kRepeatedValue, "REGEX", "Keep the samples whose stack has such a function"},
  {"ignore", 0, Spec::kRepeatedValue, "REGEX", "Drop them"},
  {"by", 0, Spec::kValue, "KEY,...", "One table by these: module, file, function, line, rank, process, thread, region, data, state, cause, target, time, category, call"},
  {"timeline", 0, Spec::kNothing, "", "Show the phases of the run"},
  {"from", 0, Spec::kValue, "SEC", "Leave out what came before this time of the run"},
  {"to", 0, Spec::kValue, "SEC", "Leave out what came after this time"},
  {"sharing", 0, Spec::kNothing, "", "Show the cache lines that several threads write; it needs psrun --data"},
  {"baseline", 0, Spec::kRepeatedValue, "PATH", "Compare with these earlier runs"},
  {"budget", 0, Spec::kValue, "FILE", "Check these limits; a broken one makes the exit status 1"},
  {"m", 'm', Spec::kRepeatedValue, "FILE", "Derive these metrics too"},
  {"t", 't', Spec::kValue, "PERCENT", "Leave rows below this share out of text"},
  {"b", 'b', Spec::kNothing, "", "Leave the machine's description out of text"},
  {"format", 0, Spec::kValue, "FORMAT", "One of those below"},
  {"x", 'x', Spec::kNothing, "", "--format xml"},
  {"html", 0, Spec::kNothing, "", "--format html"},
  {"no-source", 0, Spec::kNothing, "", "Leave source text out of HTML"},
  {"o", 'o', Spec::kValue, "FILE", "Write to this file"},
  {"combine", 'c', Spec::kNothing, "", "Put many reports into one document"},
  {"extract", 0, Spec::kNothing, "", "Give each report of a document its own file; -o is their prefix"},
  {"glob", 0, Spec::kRepeatedValue, "PATTERN", "Read the reports that match, however many"},
  {"keep-going", 0, Spec::kNothing, "", "Warn of an input that cannot be read, and go on"},
  {"executable", 'e', Spec::kRepeatedValue, "EXE", "Where the program, or a library, is now; not needed while it is where it ran"},
  {"debug-dir", 0, Spec::kRepeatedValue, "DIR", "Look here too for separate debug files"},
  {"source-dir", 0, Spec::kRepeatedValue, "DIR", "Look here for source files that have moved"},
  {"sysroot", 0, Spec::kValue, "DIR", "Look for files under this copy of the measured machine's root"},
  {"mapper", 0, Spec::kValue, "bfd|dw", "Which library reads lines (default: dw)"},
  {"help", 'h', Spec::kNothing, "", "Print this help"},
  {"version", 'V', Spec::kNothing, "", "Print the version"},
});
// clang-format on

double parse_percent(std::string_view typed) {
  const std::string_view text = trim(typed);
  const auto percent = parse_real(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!percent || *percent < 0 || *percent > 100)
    fail("-t: '{}' is not a percentage from 0 to 100, such as 0.5", typed);
  return *percent;
}

Window window_of(const CommandLine& line) {
  const auto bound = [&](const std::string& name) -> std::optional<uint64_t> {
    const auto text = line.value(name);
    if (!text) return std::nullopt;
    const auto seconds = parse_real(trim(*text));
    if (!seconds || *seconds < 0 || *seconds > 1e9)
      fail("--{}: '{}' is not a number of seconds since the run's start, such as 10 or 0.5", name,
           *text);
    return static_cast<uint64_t>(std::llround(*seconds * 1e9));
  };
  const Window window{bound("from"), bound("to")};
  if (window.to && *window.to <= window.from.value_or(0))
    fail("--to must be later than {}", window.from ? "--from" : "0");
  return window;
}

std::vector<std::string> directories(const CommandLine& line, const std::string& name) {
  std::vector<std::string> paths = line.values(name);
  for (const std::string& path : paths) {
    if (!is_directory(path)) fail("--{}: {} is not a directory", name, path);
  }
  return paths;
}

const Format& format_of(const CommandLine& line) {
  line.refuse_together("x", {"html", "format"}, "each names a format");
  line.refuse_together("html", {"format"}, "each names a format");
  const bool is_xml = line.has("x") || line.has("combine") || line.has("extract");
  return format_named(line.value("format").value_or(line.has("html") ? "html"
                                                    : is_xml         ? "xml"
                                                                     : "text"));
}

Action action_of(const CommandLine& line, const Format& format) {
  if (line.has("help")) return Action::kHelp;
  if (line.has("version")) return Action::kVersion;
  line.refuse_together("combine", {"extract"}, "each undoes the other");
  line.refuse_together("extract", {"x", "executable", "inline", "from", "to"},
                       "--extract leaves reports as they are");
  if (format.write != nullptr) {
    if (line.has("combine") || line.has("extract"))
      fail("--combine and --extract write XML; several inputs are summed without them");
    return Action::kAnalyse;
  }
  if (line.has("extract")) return Action::kExtract;
  const bool names_samples =
      line.has("x") || line.has("format") || line.has("executable") || line.has("inline");
  return names_samples ? Action::kProcessToXml : Action::kCombine;
}

void refuse_what_format_cannot_show(const CommandLine& line, const Options& options) {
  const Format& format = *options.format;
  const auto refuse = [&](bool is_asked, const char* what, const char* fix) {
    if (is_asked) fail("the format {} cannot show {}; use {}", format.name, what, fix);
  };
  const Sections& sections = options.view.sections;
  const bool is_split = !sections.by.empty() && !sections.is_by_region();
  refuse(!format.shows_comparisons &&
             (is_split || line.has("baseline") || line.has("budget") || line.has("m")),
         "splits, comparisons, budgets or metrics", "text, html, json or csv");
  refuse(
      format.name != "text" && format.name != "html" && (line.has("annotate") || line.has("asm")),
      "source or assembly", "text or html");
  refuse(sections.sharing && (!format.shows_comparisons || format.name == "csv"), "sharing",
         "text, html or json");
  refuse(format.write == nullptr && (options.lens.focus.is_given() || line.has("own-code")),
         "a part of the samples, or their credit, since it stores reports whole", "any other");
  refuse(line.has("summary") && format.name != "text", "just the summary", "text");
  line.refuse_together("summary", {"full"}, "one shows the least, and the other the most");
  refuse(sections.timeline && !format.shows_comparisons, "phases", "text, html, json or csv");
  if (format.name == "csv")
    line.refuse_together("timeline", {"by", "baseline"}, "CSV holds one table");
  if (format.is_binary && options.view.style.columns)
    fail("the format {} is binary; add -o FILE", format.name);
  if (format.name == "text")
    line.refuse_together("baseline", {"by", "annotate", "asm", "callgraph", "sharing", "timeline"},
                         "text shows one or the other");
}

void read_view(const CommandLine& line, Options& options) {
  Style& style = options.view.style;
  if (!options.output) style.columns = terminal_columns();
  style.uses_color =
      style.columns && !environment_value("NO_COLOR") && environment_value("TERM") != "dumb";
  if (line.has("full")) style.columns.reset();
  options.view.is_only_summary = line.has("summary");
  style.shows_machine = !line.has("b");
  if (const auto percent = line.value("t")) style.least_percent = parse_percent(*percent);
  options.view.includes_source = !line.has("no-source");
  options.view.sections = {line.has("callgraph"), line.has("annotate"), line.has("asm"),
                           line.value("annotate")};
  options.view.sections.sharing = line.has("sharing");
  options.view.sections.timeline = line.has("timeline");
  if (const auto keys = line.value("by")) options.view.sections.by = parse_keys(*keys);
  options.view.sections.own_code = line.has("own-code");
}

std::vector<Pattern> patterns(const CommandLine& line, const std::string& name) {
  std::vector<Pattern> found;
  for (const std::string& text : line.values(name)) found.emplace_back("--" + name, text);
  return found;
}

// Whoever asks for a compiler's own name means that symbol.
bool is_compilers_name(const std::string& name) {
  return source_name_of(name) != name || contains(name, "_omp_") || contains(name, "_MOD_") ||
         contains(name, "omp_outlined") || contains(name, "[clone");
}

LensOptions lens_of(const CommandLine& line, const Options& options) {
  const Sections& sections = options.view.sections;
  const bool keeps_clones = line.has("clones") || is_compilers_name(sections.function.value_or(""));
  return {.focus = {patterns(line, "focus"), patterns(line, "ignore")},
          .credits_own_code = sections.own_code,
          .finds_categories =
              std::ranges::any_of(sections.by, is_of_ownership) || sections.by == Keys{Key::kRank},
          .folds_functions = options.format->is_summarized && !keeps_clones,
          .folds_nameless_bodies = options.baseline.empty()};
}

// The options with which another command would read the same samples, and name them alike.
std::vector<std::string> reading_options(const CommandLine& line) {
  std::vector<std::string> words;
  for (const std::string name : {"executable", "debug-dir", "source-dir", "sysroot", "from", "to",
                                 "focus", "ignore", "own", "not-own", "glob"}) {
    for (const std::string& value : line.values(name))
      words.insert(words.end(), {name == "executable" ? "-e" : "--" + name, value});
  }
  for (const std::string name : {"inline", "clones", "keep-going"}) {
    if (line.has(name)) words.push_back("--" + name);
  }
  return words;
}

// Where no file has that name, a team's budget is sought as its presets are.
std::string find_budget(const std::string& name) {
  if (exists(name) || contains(name, "/")) return name;
  for (const std::string& directory : preset_directories()) {
    std::string path =
        fmt::format("{}/{}{}", directory, name, name.ends_with(".xml") ? "" : ".xml");
    if (is_regular_file(path)) return path;
  }
  return name;
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  const CommandLine line(kSpecs, arguments, Operands::kAnywhere);
  Options options;
  options.format = &format_of(line);
  options.action = action_of(line, *options.format);
  options.inputs = line.operands();
  options.patterns = line.values("glob");
  options.baseline = line.values("baseline");
  options.keeps_going = line.has("keep-going");
  options.metric_files = line.values("m");
  if (const auto name = line.value("budget")) options.budget = find_budget(*name);
  options.window = window_of(line);
  options.mapping = {
      line.values("executable"),
      directories(line, "debug-dir"),
      join(directories(line, "sysroot"), ""),
      parse_choice<Mapper>("mapper", line.value("mapper").value_or("dw"), {"bfd", "dw"}),
      line.has("inline"),
      {patterns(line, "own"), patterns(line, "not-own")}};
  options.source_directories = directories(line, "source-dir");
  if (line.value("o") != "-") options.output = line.value("o");
  read_view(line, options);
  options.lens = lens_of(line, options);
  options.view.reading_options = reading_options(line);
  refuse_what_format_cannot_show(line, options);
  return options;
}

std::string help_text() {
  return R"(Usage: psprocess [OPTION]... [REPORT]...
Turn psrun's reports into answers: the hottest functions and lines of a profile,
or the counts and derived metrics of a counting run.

  psprocess                               the answer, from the newest report here
  psprocess --own-code out.xml            which of my lines call the slow library?
  psprocess --annotate out.xml            show the hot source
  psprocess --html -o out.html out.xml    make a page to explore, or to mail
  psprocess time.xml misses.xml           show two events side by side
  psprocess --by thread,function out.xml  which thread does what?
  psprocess --timeline out.xml            find the phases of the run
  psprocess --from 4 out.xml              leave its first four seconds out
  psprocess --by rank results/            find the imbalance of an MPI run
  psprocess --baseline old/ new/          did it get slower, and where?
  psprocess -x -o named.xml out.xml       keep the names, before a rebuild

A REPORT is a file, plain or gzipped, a directory, or - for standard input.
Alike reports are summed. With none, the newest in this directory is read.

)" + option_help(kSpecs) +
         "\nFormats:\n" + format_help() +
         "\nThe exit status is 0, 1 for a broken budget, or 2 for an error.\n";
}

std::string version_text() {
  return fmt::format("psprocess ({})\nlibbfd {}, libdw {}, libxml2 {}\n", PACKAGE_STRING,
                     PSKIT_BINUTILS_VERSION, libdw_version(), libxml2_version());
}

}  // namespace pskit::psprocess
