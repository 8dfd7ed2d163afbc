#include "libpsmeasure/record/sources/simulated/simulated_source.hpp"

#include <sys/resource.h>

#include "common/environment.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/sources/simulated/channel.h"

namespace pskit {
namespace {

// Each costs 7 KB in every process, used or not.
constexpr std::string_view kThreadsOption = "--max-threads=1100";

// Of the user's options for Valgrind, no other may change what is measured.
std::string threads_option(const Launch& launch) {
  std::string chosen(kThreadsOption);
  for (const std::string& option : words(launch.variable("VALGRIND_OPTS").value_or(""))) {
    if (option.starts_with("--max-threads=")) chosen = option;
  }
  return chosen;
}

}  // namespace

Simulator describe_simulator() {
  const auto chosen = environment_setting("PS_HWPC_SIMULATOR", [](const std::string& text) {
    return index_of_choice("simulator", text, {"pskit", "callgrind"});
  });
  Simulator own = describe_own_tool();
  return chosen.value_or(own.obstacle ? 1 : 0) == 0 ? own : describe_callgrind();
}

std::unique_ptr<Source> make_simulated_source(const Plan& plan, Clients& clients) {
  return plan.simulator.is_live ? make_tool_source(plan, clients)
                                : make_callgrind_source(plan, clients);
}

void run_under_valgrind(std::vector<std::string> valgrind, const ProgramFacts& program,
                        Launch& launch) {
  // A thread that spins does so for its whole turn, and differently in each run.
  if (!launch.variable("OMP_WAIT_POLICY")) launch.set_variable("OMP_WAIT_POLICY", "passive");
  rlimit stack{};
  ::getrlimit(RLIMIT_STACK, &stack);
  constexpr uint64_t kMostIn32Bits = uint64_t{1} << 29U;
  const uint64_t limit =
      program.is_32_bit ? std::min(stack.rlim_cur, kMostIn32Bits) : stack.rlim_cur;
  valgrind.insert(valgrind.end(),
                  {"--command-line-only=yes", "--vgdb=no", "--trace-children=yes",
                   "--show-emwarns=yes", threads_option(launch),
                   fmt::format("--main-stacksize={}", simulated_stack_bytes(limit)), "--"});
  launch.path = valgrind.front();
  launch.arguments.insert(launch.arguments.begin(), valgrind.begin(), valgrind.end());
}

}  // namespace pskit
