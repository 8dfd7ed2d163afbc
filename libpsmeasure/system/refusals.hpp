// Turns perf_event_open's errno into its real cause.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <optional>
#include <string>

namespace pskit {

// Why something cannot be done, and what would change that.
struct Obstacle {
  std::string reason;
  std::string fix{};
};

struct Permissions {
  std::optional<int> paranoid;  // empty where the kernel has no perf events
  bool has_seccomp_filter = false;
};

Permissions current_permissions();

Obstacle explain_refusal(int error, const perf_event_attr& attr, const Permissions& permissions);

// Where /proc/kallsyms shows only zeros. Each setting is empty where it cannot be read.
Obstacle explain_hidden_kernel(std::optional<int> kptr_restrict, std::optional<int> paranoid);
Obstacle explain_hidden_kernel();

// For a failure on the measured thread, after the same event opened on psrun itself.
[[noreturn]] void fail_to_open(int error, const perf_event_attr& attr, pid_t tid);

}  // namespace pskit
