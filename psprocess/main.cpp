#include "common/console.hpp"
#include "psprocess/process.hpp"

int main(int argc, char** argv) {
  using namespace pskit::psprocess;
  try {
    const Options options = parse_options({argv + 1, argv + argc});
    if (options.action != Action::kHelp && options.action != Action::kVersion)
      return process(options);
    pskit::print_output(options.action == Action::kHelp ? help_text() : version_text());
    return 0;
  } catch (const std::exception& error) {
    pskit::print_failure("psprocess", error);
    return 2;
  }
}
