#include "psrun/options.hpp"

#include <array>

#include "common/command_line.hpp"
#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/events/pmu_events.hpp"
#include "libpsmeasure/system/launcher.hpp"
#include "psrun/signals.hpp"

namespace pskit::psrun {
namespace {

using Spec = OptionSpec;
// clang-format off
constexpr auto kSpecs = std::to_array<Spec>({
  {"config", 'c', Spec::kValue, "FILE", "A config file, or a preset's name (default: default)"},
  {"C", 'C', Spec::kNothing, "", "Look for the config among the installed presets only"},
  {"e", 'e', Spec::kRepeatedValue, "EVENT[,EVENT]", "Count these, with no config; with -t, sample them"},
  {"threshold", 't', Spec::kValue, "N", "Take a sample every N events"},
  {"callgraph", 'g', Spec::kOptionalValue, "KIND", "Record call stacks: dwarf (the default) works on any code; fp is cheaper"},
  {"data", 0, Spec::kNothing, "", "Record the variable or heap block that each sample touches"},
  {"d", 'd', Spec::kValue, "user|kernel|all", "Where events count (default: user)"},
  {"engine", 0, Spec::kValue, "NAME", "Force papi, kernel, timer or simulated"},
  {"fallback", 0, Spec::kValue, "WHAT", "For an event that this machine lacks: auto (the default), none or simulate"},
  {"caches", 0, Spec::kValue, "SIZE:WAYS,...", "Simulate these data caches, from level 1 up, in place of this CPU's; for example 32K:8,256K:8,16M:16"},
  {"f", 'f', Spec::kNothing, "", "One report for each process"},
  {"p", 'p', Spec::kNothing, "", "One report for each thread"},
  {"no-inherit", 0, Spec::kNothing, "", "Leave child processes out"},
  {"pid", 0, Spec::kValue, "PID", "Attach to a running process, until it ends or Ctrl-C"},
  {"delay", 0, Spec::kValue, "SEC", "Start measuring after this long"},
  {"duration", 0, Spec::kValue, "SEC", "Stop measuring after this long; a program that psrun starts runs on to its end"},
  {"repeat", 0, Spec::kValue, "N", "Run N times, for N reports"},
  {"against", 0, Spec::kValue, "EXE", "Run EXE and PROGRAM by turns, with the same arguments, into DIR/baseline/ and DIR/current/ of -o DIR/; 5 times each, unless --repeat says"},
  {"output", 'o', Spec::kValue, "PREFIX", "Write PREFIX.PID.HOST.xml; a value that ends in .xml is the exact name"},
  {"F", 'F', Spec::kValue, "xml|text", "The report's format; psprocess reads xml"},
  {"a", 'a', Spec::kValue, "TEXT", "Keep this annotation in the report"},
  {"S", 'S', Spec::kRepeatedValue, "SIG[,SIG]", "Write the report so far on these signals"},
  {"md5", 0, Spec::kNothing, "", "Record the executable's MD5"},
  {"resource", 'r', Spec::kOptionalValue, "SEC", "Also write a report of memory and load, sampled every SEC seconds (default: 1)"},
  {"resourceonly", 0, Spec::kOptionalValue, "SEC", "Write only that report"},
  {"report", 0, Spec::kNothing, "", "Print a summary to standard error at the end"},
  {"quiet", 'q', Spec::kNothing, "", "Print no notices"},
  {"explain", 0, Spec::kNothing, "", "Print how the config would be measured; run nothing"},
  {"list", 0, Spec::kNothing, "", "List the presets, and whether each works here"},
  {"help", 'h', Spec::kNothing, "", "Print this help"},
  {"version", 'V', Spec::kNothing, "", "Print the version"},
});
// clang-format on

// Parses a flag's value, else a variable's. An error names whichever gave it.
template <typename Parse>
auto setting(const CommandLine& line, const std::string& name, const char* variable,
             const Parse& parse) -> std::optional<decltype(parse(std::string()))> {
  const auto given = line.value(name);
  if (given) return parse_setting(flag(name), *given, parse);
  return variable != nullptr ? environment_setting(variable, parse) : std::nullopt;
}

std::string as_is(const std::string& text) { return text; }

unsigned parse_positive(const std::string& text) {
  const auto number = parse_integer<int>(trim(text));
  if (!number || *number < 1) fail("'{}' is not a whole number of 1 or more", text);
  return static_cast<unsigned>(*number);
}

double parse_seconds(const std::string& text) {
  const auto seconds = parse_real(trim(text));
  if (!seconds || *seconds <= 0 || *seconds > 1e9) {
    fail("'{}' is not a number of seconds, such as 10 or 0.5", text);
  }
  return *seconds;
}

std::vector<std::string> listed(const CommandLine& line, const std::string& name) {
  return split(join(line.values(name), ","), ',');
}

void refuse_conflicts(const CommandLine& line) {
  line.refuse_together("e", {"config", "C"}, "-e takes the place of a config");
  line.refuse_together("list", {"explain", "e", "config", "threshold"},
                       "--list is about all presets");
  line.refuse_together("pid", {"repeat", "against", "resource", "resourceonly"},
                       "that needs psrun to start the program");
  line.refuse_together("resourceonly",
                       {"resource", "config", "C", "e", "threshold", "callgraph", "data", "d",
                        "engine", "f", "p", "S", "F", "report", "delay", "duration"},
                       "--resourceonly measures no event");
  line.refuse_together("against", {"report", "resourceonly", "F"},
                       "its reports are for psprocess --baseline");
}

Action action_of(const CommandLine& line) {
  if (line.has("list")) return Action::kList;
  if (line.has("explain")) return Action::kExplain;
  if (line.has("pid") && !line.operands().empty()) {
    fail("give --pid or a program ('{}'), not both", line.operands().front());
  }
  if (!line.has("pid") && line.operands().empty()) {
    fail("name a program to run, as in `psrun -c profile ./app`; see --help");
  }
  const bool is_off = is_measuring_off();
  if (is_off && line.has("pid")) fail("PS_HWPC=off turns measuring off; unset it");
  return is_off ? Action::kRunUnmeasured : Action::kMeasure;
}

void read_what_to_measure(const CommandLine& line, Options& options) {
  // Counts have no stacks and no data, so -g or --data alone can only mean a profile.
  options.records_data = line.has("data");
  options.config =
      setting(line, "config", "PS_HWPC_CONFIG", as_is)
          .value_or(line.has("callgraph") || options.records_data ? "profile" : "default");
  options.installed_presets_only = line.has("C");
  options.events = split_event_list(join(line.values("e"), ","));
  (line.has("threshold") ? options.threshold : options.ambient_threshold) =
      setting(line, "threshold", "PS_HWPC_THRESHOLD", parse_threshold);
  if (line.has("callgraph"))
    options.callgraph =
        setting(line, "callgraph", nullptr, parse_callgraph).value_or(Callgraph::kDwarf);
  options.domain = setting(line, "d", "PS_HWPC_DOMAIN", parse_domain);
  options.engine = setting(line, "engine", nullptr, parse_engine);
  options.fallback =
      setting(line, "fallback", "PS_HWPC_FALLBACK", parse_fallback).value_or(options.fallback);
  options.caches = setting(line, "caches", nullptr, parse_caches);
  if (line.has("f")) options.scope.split = Split::kByProcess;
  if (line.has("p")) options.scope.split = Split::kByThread;
  options.scope.includes_children = !line.has("no-inherit");
}

void read_how_to_run(const CommandLine& line, Options& options) {
  options.command = line.operands();
  options.pid = setting(line, "pid", nullptr, parse_positive);
  options.duration_seconds = setting(line, "duration", nullptr, parse_seconds);
  if (parse_real(line.value("delay").value_or("0")) != 0.0)
    options.delay_seconds = setting(line, "delay", nullptr, parse_seconds);
  options.scope.starts_late = options.delay_seconds.has_value();
  options.scope.stops_early = options.duration_seconds && !options.pid;
  options.against = line.value("against");
  options.repeat =
      setting(line, "repeat", nullptr, parse_positive).value_or(options.against ? 5 : 1);
  if ((options.repeat > 1 || options.against) && mpi_rank()) {
    fail("{} cannot restart a rank under an MPI launcher; repeat the launcher itself",
         options.against ? "--against" : "--repeat");
  }
  if (options.pid &&
      (options.engine == EngineKind::kPapi || options.engine == EngineKind::kSimulated)) {
    fail("the {} engine cannot attach to a running process; leave out --engine",
         name_of(options.engine));
  }
}

void read_what_to_write(const CommandLine& line, Options& options) {
  options.output = setting(line, "output", "PS_HWPC_FILE", as_is).value_or("");
  if (options.against && !options.output.ends_with('/')) {
    fail("--against writes two folders of reports; name the one to hold them, as in -o DIR/");
  }
  options.format = setting(line, "F", "PS_HWPC_FORMAT", parse_format).value_or(options.format);
  options.annotation = setting(line, "a", "PS_HWPC_ANNOTATION", as_is).value_or("");
  for (const std::string& name : listed(line, "S")) {
    options.snapshot_signals.push_back(parse_signal(name));
  }
  options.records_md5 = line.has("md5");
  for (const char* name : {"resource", "resourceonly"}) {
    if (!line.has(name)) continue;
    options.resource_seconds = setting(line, name, nullptr, parse_positive).value_or(1);
  }
  options.resources_only = line.has("resourceonly");
  options.prints_summary = line.has("report");
  options.is_quiet = line.has("quiet");
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  const CommandLine line(kSpecs, arguments, Operands::kEndOptions);
  Options options;
  if (line.has("help") || line.has("version")) {
    options.action = line.has("help") ? Action::kHelp : Action::kVersion;
    return options;
  }
  refuse_conflicts(line);
  options.action = action_of(line);
  read_what_to_measure(line, options);
  read_how_to_run(line, options);
  read_what_to_write(line, options);
  return options;
}

std::string help_text() {
  return R"(Usage: psrun [OPTION]... PROGRAM [ARG]...
Run a program, and count or sample its events into a report for psprocess.

Which functions and lines take the time?
  psrun -c profile -o out.xml ./app && psprocess out.xml
Who calls them?
  psrun -g -c profile -o out.xml ./app && psprocess --callgraph out.xml
Which lines miss the level 2 cache?
  psrun -c l2miss -o out.xml ./app && psprocess out.xml
Which array is the time spent on?
  psrun --data -o out.xml ./app && psprocess out.xml
What is it waiting for?
  psrun -c wallclock -o out.xml ./app && psprocess out.xml
How many cycles, instructions and faults in all?
  psrun --report ./app

Options end at PROGRAM, or at --.
)" + option_help(kSpecs) +
         R"(
Flags override PS_HWPC_CONFIG, PS_HWPC_FILE, PS_HWPC_FORMAT, PS_HWPC_DOMAIN,
PS_HWPC_THRESHOLD, PS_HWPC_ANNOTATION and PS_HWPC_FALLBACK. PS_HWPC_PATH lists
directories of presets. With PS_HWPC=off, the program runs unmeasured.

psrun ends as the program did. Its own failures are 125, 126 (the program
cannot be executed) and 127 (it was not found).
)";
}

}  // namespace pskit::psrun
