#include "psprocess/summary/next_command.hpp"

#include <algorithm>

#include "common/escape.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/runtimes.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/runs.hpp"
#include "psprocess/summary/findings.hpp"

namespace pskit::psprocess {
namespace {

std::string program_in(const std::string& command_line) {
  const size_t arguments = arguments_in(command_line).size();
  return command_line.substr(0, command_line.size() - arguments - (arguments > 0 ? 1 : 0));
}

// With which the interpreter names its own functions, and keeps their stacks whole.
std::string naming_flags(Interpreter interpreter) {
  switch (interpreter) {
    case Interpreter::kPython:
      return "-X perf";
    case Interpreter::kJava:
      return "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer";
    case Interpreter::kNode:
      return "--perf-basic-prof --interpreted-frames-native-stack";
    case Interpreter::kNone:
      break;
  }
  return "";
}

class Adviser {
 public:
  Adviser(const Part& part, const Wording& wording)
      : part_(part),
        run_(part.report().execution),
        wording_(wording),
        question_(wording.question) {}

  std::string for_comparison() const {
    const Analysis& analysis = wording_.analysis;
    if (analysis.comparison->programs.size() != 1) return "";
    const ProgramComparison& program = analysis.comparison->programs.front();
    if (const Change* cause = main_cause(program, analysis.clocks());
        cause != nullptr && cause->after > 0 && part_.profile() != nullptr)
      return annotate(cause->quantity.place);
    const bool has_verdict = std::ranges::any_of(program.changes, [](const Change& change) {
      return change.is_significant() ||
             (change.quantity.scope == Quantity::Scope::kRun && change.reading() == "same");
    });
    if (has_verdict && part_.profile() != nullptr) return "";
    const std::string& old = analysis.baseline.front().report().execution.executable;
    const std::string against =
        fmt::format("--against {} --repeat {} -o runs/",
                    old.empty() || old == run_.executable ? "OLD-PROGRAM" : shell_quote(old),
                    std::max<size_t>(5, has_verdict ? 0 : 2 * program.runs_after));
    if (has_verdict)
      return measure("To see which functions differ", "-c profile " + kept_options() + against);
    return measure("To tell a change from noise", same_config() + kept_options() + against);
  }

  std::string for_counts() const {
    if (waiting_warning(part_.merged)) return measure("To see what it waits for", "-c wallclock");
    return measure("To see where the time goes", "-g -c profile");
  }

  std::string for_profile(const Evidence& lead) const {
    const auto share_in = [&](Category category) {
      return share_of(lead.samples_in(category), lead.samples);
    };
    if (waiting_warning(part_.merged)) return for_counts();
    if (const auto threshold = better_threshold(part_.merged))
      return measure_again("For enough samples", same_event_every(*threshold));
    if (std::string command = for_interpreter(lead); !command.empty()) return command;
    const bool is_much_elsewhere =
        lead.samples > 0 && share_in(Category::kOwn) + share_in(Category::kUnknown) < 0.7;
    if (is_much_elsewhere && !part_.has_stacks() && simulated_model(part_.report()) != "callgrind")
      return measure_again("To see which of your lines call those", same_config(), Also::kStacks);
    if (lead.imbalance && !has_key(question_.by, Key::kRank))
      return view("To see each rank", {"--by", "rank"});
    if (!question_.shows_sharing && has_notable_false_sharing(wording_.analysis))
      return view("To see who writes which bytes", {"--sharing"});
    if (part_.waiting && 2 * lead.samples < part_.samples() && question_.by.empty())
      return view("To see when", {"--by", "time,state"});
    if (is_much_elsewhere && part_.has_stacks() && !question_.credits_own_code &&
        std::ranges::any_of(part_.own_code.rows,
                            [](const Row& row) { return !row.labels->call.empty(); }))
      return view("To see all that your lines call", {"--own-code"});
    const std::string& event = part_.column().event.name;
    const bool is_of_misses =
        contains(event, "miss") || (event.starts_with("PAPI_L") && event.ends_with('M'));
    const bool has_data = std::ranges::any_of(wording_.analysis.parts,
                                              [](const Part& own) { return own.data.has_value(); });
    if (is_of_misses && !has_data)
      return measure_again("To see which data misses", same_config(), Also::kData);
    if (lead.work.empty()) return "";
    const Hotspot& top = lead.work.front();
    constexpr uint64_t kLongerThanFunctions = 1000;
    if (top.reach > kLongerThanFunctions && 4 * top.line_samples < top.samples &&
        part_.profile()->naming.value().inlines == Inlines::kNotCredited)
      return view("To see the functions that are inlined into it", {"--inline"});
    if (!question_.shows_source && top.is_own && top.place.line > 0)
      return annotate(top.place.function, 10 * top.in_calls > top.samples);
    if (!has_data && top.is_own && !top.place.module.starts_with('['))
      return measure_again("To see which data it touches", same_config(), Also::kData);
    return view("To explore it all", {"--html", "-o", "report.html"});
  }

 private:
  enum class Also : uint8_t { kNothing, kStacks, kData };

  bool has_config() const {
    const std::string& config = part_.report().method.config;
    return !config.empty() && !contains(config, " ");
  }

  bool has_other_events() const {
    const auto is_other = [&](const Part& other) {
      return &other != &part_ && !other.is_companion() &&
             other.report().method.config == part_.report().method.config;
    };
    return std::ranges::any_of(wording_.analysis.parts, is_other) ||
           part_.report().caveats.has(CaveatKind::kUnavailable);
  }

  std::string config_option() const {
    const std::string& config = part_.report().method.config;
    const bool is_preset = config.ends_with(".xml") && !contains(config, "/");
    return fmt::format("-c {} ",
                       shell_quote(is_preset ? config.substr(0, config.size() - 4) : config));
  }

  // psrun takes no threshold for a config of several events.
  std::string same_event_every(uint64_t threshold) const {
    if (has_config() && !has_other_events() && !is_substituted_by_time(part_.report()))
      return fmt::format("{}-t {} ", config_option(), threshold);
    return fmt::format("-e {} -t {} ", shell_quote(part_.column().event.name), threshold);
  }

  std::string same_config() const {
    if (has_config()) {
      const std::optional<uint64_t>& threshold = part_.report().method.given_threshold;
      return config_option() + (threshold ? fmt::format("-t {} ", *threshold) : "");
    }
    if (part_.profile() == nullptr) return "";
    return same_event_every(part_.report().method.is_simulated() ? 1 : part_.column().period);
  }

  std::string measure(std::string_view purpose, const std::string& options,
                      const std::string& command = "") const {
    const std::string launcher =
        run_.ranks.value_or(1) > 1 ? fmt::format("mpirun -n {} ", *run_.ranks) : "";
    const std::string& program = !command.empty() ? command : run_.command_line;
    return fmt::format("{}: {}psrun {} {}", purpose, launcher, options,
                       program.empty() ? shell_quote(run_.command) : program);
  }

  // For what this run recorded, or the next summary would ask for that again.
  std::string kept_options(Also also = Also::kNothing) const {
    const std::string& domain = part_.report().method.domain;
    const bool has_data = part_.profile() != nullptr && part_.profile()->records_data;
    std::string options;
    if (domain == "kernel" || domain == "all") options += fmt::format("-d {} ", domain);
    if (also == Also::kStacks || part_.has_stacks()) options += "-g ";
    if (also == Also::kData || has_data) options += "--data ";
    return options;
  }

  std::string measure_again(std::string_view purpose, std::string options,
                            Also also = Also::kNothing, const std::string& command = "") const {
    options += kept_options(also);
    options.pop_back();
    return measure(purpose, options, command);
  }

  std::string view(std::string_view purpose, std::vector<std::string> words) const {
    constexpr size_t kMostInputs = 4;
    if (question_.credits_own_code) words.emplace_back("--own-code");
    append(words, question_.reading_options);
    const std::vector<std::string>& inputs = question_.inputs;
    if (inputs.size() > kMostInputs)
      return fmt::format("{}: psprocess {} on the same reports", purpose, shell_command(words));
    if (std::ranges::any_of(
            inputs, [](const std::string& name) { return name != "-" && name.starts_with('-'); }))
      words.emplace_back("--");
    append(words, inputs);
    return fmt::format("{}: psprocess {}", purpose, shell_command(words));
  }

  // A function that has all its cost in libraries has lines only where they are credited.
  std::string annotate(std::string_view function, bool needs_credit = false) const {
    std::vector<std::string> words = {
        fmt::format("--annotate={}", wording_.labels.label_of(function))};
    const std::span<const Row> functions = part_.table(Key::kFunction).rows;
    const bool is_listed = std::ranges::count(functions, function, &Row::function) > 0;
    if ((needs_credit || !is_listed) && !question_.credits_own_code)
      words.emplace_back("--own-code");
    return view("To see its lines", words);
  }

  std::string for_interpreter(const Evidence& lead) const {
    const Interpreter interpreter = interpreter_in(run_.executable);
    if (interpreter == Interpreter::kNone || run_.command_line.empty()) return "";
    const auto is_named = [](const Hotspot& own) {
      return own.is_own && own.place.module.starts_with('[');
    };
    if (std::ranges::any_of(lead.work, is_named)) return "";
    const std::string flags = naming_flags(interpreter);
    const bool has_flags = contains(run_.command_line, flags);
    if (has_flags && part_.has_stacks()) return "";
    const std::string command = has_flags ? run_.command_line
                                          : fmt::format("{} {} {}", program_in(run_.command_line),
                                                        flags, arguments_in(run_.command_line));
    return measure_again(interpreter == Interpreter::kPython
                             ? "To name its functions, with Python 3.12 or later"
                             : "To name its functions",
                         same_config(), Also::kStacks, command);
  }

  const Part& part_;
  const Execution& run_;
  const Wording& wording_;
  const Question& question_;
};

}  // namespace

std::string next_command(const Evidence* lead, const Wording& wording) {
  const Adviser adviser(lead != nullptr ? lead->part : wording.analysis.parts.front(), wording);
  if (wording.analysis.comparison) return adviser.for_comparison();
  return lead != nullptr ? adviser.for_profile(*lead) : adviser.for_counts();
}

}  // namespace pskit::psprocess
