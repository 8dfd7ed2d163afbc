#include "libpsmeasure/system/scheduling.hpp"

#include <ctime>

#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

uint64_t read_cpu_clock(clockid_t clock) {
  timespec used{};
  ::clock_gettime(clock, &used);
  return static_cast<uint64_t>(used.tv_sec * 1000000000 + used.tv_nsec);
}

}  // namespace

std::optional<SchedulerTimes> scheduler_times_in(const std::string& directory) {
  const std::vector<std::string> fields = words(read_system_file(directory + "/schedstat"));
  // The last is the number of its turns on a CPU.
  if (fields.size() < 3 || fields[2] == "0") return std::nullopt;
  return SchedulerTimes{parse_integer<uint64_t>(fields[0]).value_or(0),
                        parse_integer<uint64_t>(fields[1]).value_or(0)};
}

std::optional<BlockingCall> blocking_call_in(const std::string& directory) {
  const std::vector<std::string> fields = words(read_system_file(directory + "/syscall"));
  if (fields.empty()) {
    const std::string stat = read_system_file(directory + "/stat");
    const size_t state = stat.rfind(") ");
    const bool is_blocked =
        state != std::string::npos && contains("SDTt", stat.substr(state + 2, 1));
    return is_blocked ? std::optional(BlockingCall{}) : std::nullopt;
  }
  // It is "running", or ends in the stack pointer and the pc, which is 0x0 once the thread has
  // ended.
  if (fields.size() < 3 || fields.back() == "0x0") return std::nullopt;
  const auto number = [&](size_t place) {
    return parse_integer<uint64_t>(fields[place].substr(fields[place].find('x') + 1), 16)
        .value_or(0);
  };
  BlockingCall call{.number = parse_integer<int64_t>(fields[0]).value_or(BlockingCall::kNoCall),
                    .stack_pointer = number(fields.size() - 2),
                    .pc = number(fields.size() - 1)};
  for (size_t i = 0; i < call.arguments.size() && i + 3 < fields.size(); ++i)
    call.arguments[i] = number(i + 1);
  return call;
}

uint64_t own_thread_cpu_ns() { return read_cpu_clock(CLOCK_THREAD_CPUTIME_ID); }

uint64_t cpu_ns_of(const std::vector<pid_t>& processes) {
  uint64_t sum = 0;
  for (const pid_t pid : processes) {
    if (clockid_t clock{}; ::clock_getcpuclockid(pid, &clock) == 0) sum += read_cpu_clock(clock);
  }
  return sum;
}

}  // namespace pskit
