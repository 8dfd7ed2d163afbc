#include <array>

#include "common/command_line.hpp"
#include "common/console.hpp"
#include "common/error.hpp"
#include "libpsmeasure/plan/events/versions.hpp"
#include "psinv/views.hpp"

namespace pskit::psinv {
namespace {

constexpr auto kSpecs = std::to_array<OptionSpec>({
    {"p", 'p', OptionSpec::kNothing, "", "List every event, not only those of the presets"},
    {"x", 'x', OptionSpec::kNothing, "", "Write XML"},
    {"help", 'h', OptionSpec::kNothing, "", "Print this help"},
    {"version", 'V', OptionSpec::kNothing, "", "Print the version"},
});

std::string output_for(const CommandLine& line) {
  if (line.has("help")) {
    return "Usage: psinv [OPTION]...\n"
           "Describe this machine, and say which engines and events work on it, and why not.\n\n"
           "  psinv                 what works here\n"
           "  psinv -p | grep L2    which events are about the level 2 cache\n\n" +
           option_help(kSpecs);
  }
  if (line.has("version")) return version_text("psinv");
  if (!line.operands().empty()) fail("'{}' is not an option; see --help", line.operands().front());
  const Inventory inventory = take_inventory(line.has("p"));
  return line.has("x") ? as_xml(inventory) : as_text(inventory);
}

}  // namespace
}  // namespace pskit::psinv

int main(int argc, char** argv) {
  using namespace pskit;
  try {
    print_output(psinv::output_for({psinv::kSpecs, {argv + 1, argv + argc}, Operands::kAnywhere}));
    return 0;
  } catch (const std::exception& error) {
    print_failure("psinv", error);
    return 2;
  }
}
