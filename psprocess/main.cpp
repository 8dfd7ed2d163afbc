#include "common/console.hpp"
#include "psprocess/process.hpp"

int main(int argc, char** argv) {
  using namespace pskit::psprocess;
  try {
    const Options options = parse_options({argv + 1, argv + argc});
    if (options.action == Action::kHelp) pskit::print_output(help_text());
    if (options.action == Action::kVersion) pskit::print_output(version_text());
    if (options.action == Action::kProcess) process(options);
    return 0;
  } catch (const std::exception& error) {
    pskit::print_failure("psprocess", error);
    return 2;
  }
}
