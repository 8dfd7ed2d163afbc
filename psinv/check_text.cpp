#include "psinv/check_text.hpp"

#include <map>

#include "common/console.hpp"
#include "common/error.hpp"
#include "common/escape.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psinv/check.hpp"

namespace pskit::psinv {
namespace {

constexpr std::string_view kCheckRow = "{:<17} {:<23} {:<14} {:>13} {:>13}  {}\n";

std::string label_of(const Workload& workload) {
  const uint64_t kilobytes = workload.bytes / 1024;
  if (kilobytes == 0) return workload.name;
  return kilobytes < 1024 ? fmt::format("{} {} KB", workload.name, kilobytes)
                          : fmt::format("{} {} MB", workload.name, kilobytes / 1024);
}

std::string row_of(const CheckResult& result) {
  return fmt::format(kCheckRow, result.event, label_of(result.workload), result.method,
                     with_commas(result.expected),
                     result.measured ? with_commas(*result.measured) : "none",
                     result.reason.empty() ? "ok" : "WRONG: " + printable(result.reason));
}

}  // namespace

bool print_check() {
  print_output(
      fmt::format(kCheckRow, "Event", "Workload", "By", "Expected", "Measured", "Verdict"));
  std::map<std::string, std::vector<std::string>> unchecked;  // by reason
  std::vector<std::string> wrong;
  bool has_simulated = false;
  check_events([&](const CheckResult& result) {
    if (result.verdict == CheckResult::Verdict::kNotChecked)
      return add_once(unchecked[result.reason], result.event);
    print_output(row_of(result));
    has_simulated = has_simulated || result.method == "simulated";
    if (result.verdict == CheckResult::Verdict::kWrong) add_once(wrong, result.event);
  });

  std::string text = "\n";
  for (const auto& [reason, events] : unchecked) {
    text +=
        wrap(fmt::format("{}: not checked, since {}.", join(events, ", "), printable(reason)), 2);
    text += "\n";
  }
  if (has_simulated) text += "A simulated row checks the simulator, not this machine's counters.\n";
  text += wrong.empty() ? "Every event that was checked is right."
                        : wrap("Do not trust these here: " + join(wrong, ", ") + ".", 2);
  print_output(text + "\n");
  return wrong.empty();
}

}  // namespace pskit::psinv
