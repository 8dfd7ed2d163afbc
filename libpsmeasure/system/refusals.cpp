#include "libpsmeasure/system/refusals.hpp"

#include <sys/resource.h>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/system/newer_linux.hpp"
#include "libpsmeasure/system/node.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {
namespace {

Obstacle explain_denial(int error, const perf_event_attr& attr, const Permissions& permissions) {
  const int paranoid = permissions.paranoid.value_or(0);
  // The kernel's own checks answer EACCES; filters answer what they like, most often EPERM.
  const bool blames_filter = permissions.has_seccomp_filter && error != EACCES;
  if (paranoid > 2 && !blames_filter && error != ENOSYS) {
    return {
        fmt::format("kernel.perf_event_paranoid is {}, which forbids perf_event_open", paranoid),
        "ask for `sysctl kernel.perf_event_paranoid=2`"};
  }
  if (paranoid == 2 && error == EACCES && attr.exclude_kernel == 0) {
    return {"kernel.perf_event_paranoid is 2, which hides what happens in the kernel",
            "run as root, or ask for `sysctl kernel.perf_event_paranoid=1`"};
  }
  if (permissions.has_seccomp_filter) {
    return {"a seccomp filter, such as a container's, denies perf_event_open",
            "allow the call; in Docker, --cap-add PERFMON"};
  }
  if (error == ENOSYS)
    return {"this kernel has no perf_event_open", "use a kernel built with CONFIG_PERF_EVENTS"};
  return {"a security policy denies perf_event_open",
          "ask for it to be allowed in SELinux or AppArmor"};
}

Obstacle explain_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return {fmt::format("the counters need more open files than the limit of {}", limit.rlim_cur),
          "raise `ulimit -n`, or ask for fewer events"};
}

}  // namespace

Permissions current_permissions() {
  return {parse_integer<int>(read_system_file("/proc/sys/kernel/perf_event_paranoid")),
          status_field(::getpid(), "Seccomp") == "2"};
}

Obstacle explain_refusal(int error, const perf_event_attr& attr, const Permissions& permissions) {
  if (error == EACCES || error == EPERM || error == ENOSYS)
    return explain_denial(error, attr, permissions);
  if (error == EMFILE) return explain_descriptor_limit();
  if (error == EBUSY) return {"another program holds the counters", "stop the other profiler"};
  if (error == EOPNOTSUPP && attr.sample_period != 0) {
    return {"this machine can count it, but cannot interrupt to sample it", "count it"};
  }
  if (error == ENOENT || error == EINVAL || error == EOPNOTSUPP || error == ENODEV) {
    return {"the kernel does not offer it on this CPU"};
  }
  return {"perf_event_open failed: " + errno_text(error)};
}

// All may see addresses where kptr_restrict is 0 and perf_event_paranoid at most 1. Otherwise root
// may, unless kptr_restrict is 2.
Obstacle explain_hidden_kernel(std::optional<int> kptr_restrict, std::optional<int> paranoid) {
  std::vector<std::string> causes;
  std::string settings;
  if (kptr_restrict > 0) {
    causes.push_back(fmt::format("kernel.kptr_restrict is {}", *kptr_restrict));
    settings += " kernel.kptr_restrict=0";
  }
  if (paranoid > 1) {
    causes.push_back(fmt::format("kernel.perf_event_paranoid is {}", *paranoid));
    settings += " kernel.perf_event_paranoid=1";
  }
  if (causes.empty()) {
    return {"/proc/kallsyms is missing or masked, as in a container",
            "measure outside of the container"};
  }
  return {
      fmt::format("/proc/kallsyms hides its addresses ({})", join(causes, ", and ")),
      fmt::format("{}ask for `sysctl{}`", kptr_restrict > 1 ? "" : "run as root, or ", settings)};
}

Obstacle explain_hidden_kernel() {
  return explain_hidden_kernel(
      parse_integer<int>(read_system_file("/proc/sys/kernel/kptr_restrict")),
      current_permissions().paranoid);
}

void fail_to_open(int error, const perf_event_attr& attr, pid_t tid) {
  if (error == ESRCH) fail("cannot measure process {}: it has ended", tid);
  if (error == EACCES || error == EPERM) {
    fail(
        "cannot measure process {}: it belongs to another user, or is privileged; run psrun as "
        "root",
        tid);
  }
  if (error == EINVAL && kInheritThreadFlag.is_set(attr))
    fail("--no-inherit needs Linux 5.13 or later");
  const Obstacle obstacle = explain_refusal(error, attr, current_permissions());
  const std::string message = fmt::format("cannot start measuring: {}{}{}", obstacle.reason,
                                          obstacle.fix.empty() ? "" : "; ", obstacle.fix);
  if (error == EMFILE) throw OutOfRoom(OutOfRoom::Of::kDescriptors, message);
  throw Error(message);
}

}  // namespace pskit
