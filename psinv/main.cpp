#include <array>

#include "common/command_line.hpp"
#include "common/console.hpp"
#include "common/error.hpp"
#include "libpsmeasure/plan/events/versions.hpp"
#include "psinv/check_text.hpp"
#include "psinv/views.hpp"

namespace pskit::psinv {
namespace {

constexpr auto kSpecs = std::to_array<OptionSpec>({
    {"p", 'p', OptionSpec::kNothing, "", "List every event, not only those of the presets"},
    {"x", 'x', OptionSpec::kNothing, "", "Write XML"},
    {"check", 0, OptionSpec::kNothing, "",
     "Measure loops whose answers are known; the status is 1 if an event is wrong"},
    {"help", 'h', OptionSpec::kNothing, "", "Print this help"},
    {"version", 'V', OptionSpec::kNothing, "", "Print the version"},
});

std::string help_text() {
  return "Usage: psinv [OPTION]...\n"
         "Describe this machine, and say which engines and events work on it, and why not.\n\n"
         "  psinv                 what works here\n"
         "  psinv --check         which events can be trusted here\n"
         "  psinv -p | grep L2    which events are about the level 2 cache\n\n" +
         option_help(kSpecs);
}

int run(const CommandLine& line) {
  if (line.has("help") || line.has("version")) {
    print_output(line.has("help") ? help_text() : version_text("psinv"));
    return 0;
  }
  if (!line.operands().empty()) fail("'{}' is not an option; see --help", line.operands().front());
  if (line.has("check")) {
    if (line.has("p") || line.has("x")) fail("--check prints one table; leave out -p and -x");
    return print_check() ? 0 : 1;
  }
  const Inventory inventory = take_inventory(line.has("p"));
  print_output(line.has("x") ? as_xml(inventory) : as_text(inventory));
  return 0;
}

}  // namespace
}  // namespace pskit::psinv

int main(int argc, char** argv) {
  using namespace pskit;
  try {
    return psinv::run({psinv::kSpecs, {argv + 1, argv + argc}, Operands::kAnywhere});
  } catch (const std::exception& error) {
    print_failure("psinv", error);
    return 2;
  }
}
