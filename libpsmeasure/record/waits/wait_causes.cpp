#include "libpsmeasure/record/waits/wait_causes.hpp"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>

#include "common/text.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

constexpr size_t kMostTargets = 2000;
constexpr size_t kTellingFrames = 6;
// Newer than the oldest headers that pskit builds with, and the same on all architectures.
constexpr int64_t kClone3Call = 435;
constexpr int64_t kEpollPwait2Call = 441;

// The first that a function's name holds decides.
constexpr auto kWaitingFunctions = std::to_array<std::pair<std::string_view, WaitCause>>({
    {"pthread_cond_", WaitCause::kCondition},
    {"cnd_wait", WaitCause::kCondition},
    {"_M_futex_wait_until", WaitCause::kCondition},
    {"7Condvar", WaitCause::kCondition},
    {"pthread_barrier_wait", WaitCause::kBarrier},
    {"pthread_join", WaitCause::kJoin},
    {"pthread_clockjoin", WaitCause::kJoin},
    {"pthread_mutex_", WaitCause::kLock},
    {"pthread_rwlock_", WaitCause::kLock},
    {"pthread_once", WaitCause::kLock},
    {"lll_lock_wait", WaitCause::kLock},
    {"sem_wait", WaitCause::kLock},
    {"sem_timedwait", WaitCause::kLock},
    {"GOMP_critical", WaitCause::kLock},
    {"kmpc_critical", WaitCause::kLock},
    {"omp_set_lock", WaitCause::kLock},
    {"omp_set_nest_lock", WaitCause::kLock},
});

bool is_openmp_runtime(const std::string& path) {
  const std::string name = base_name(path);
  return name.starts_with("libgomp") || name.starts_with("libomp") || name.starts_with("libiomp");
}

std::optional<WaitCause> cause_of_call(int64_t number) {
  switch (number) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
#ifdef __x86_64__
    case SYS_pause:
#endif
      return WaitCause::kSleep;
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case kEpollPwait2Call:
#ifdef __x86_64__
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
      return WaitCause::kPoll;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_clone:
    case kClone3Call:
#ifdef __x86_64__
    case SYS_vfork:
#endif
      return WaitCause::kChild;
    case SYS_semop:
    case SYS_semtimedop:
      return WaitCause::kLock;
    case SYS_sync:
    case SYS_msync:
    case SYS_io_getevents:
      return WaitCause::kFile;
    default:
      return std::nullopt;
  }
}

bool takes_descriptor(int64_t number) {
  constexpr auto kCalls =
      std::to_array<int64_t>({SYS_read,     SYS_write,           SYS_readv,     SYS_writev,
                              SYS_pread64,  SYS_pwrite64,        SYS_preadv,    SYS_pwritev,
                              SYS_preadv2,  SYS_pwritev2,        SYS_recvfrom,  SYS_recvmsg,
                              SYS_recvmmsg, SYS_sendto,          SYS_sendmsg,   SYS_sendmmsg,
                              SYS_accept,   SYS_accept4,         SYS_connect,   SYS_sendfile,
                              SYS_splice,   SYS_copy_file_range, SYS_fsync,     SYS_fdatasync,
                              SYS_syncfs,   SYS_sync_file_range, SYS_fallocate, SYS_ftruncate,
                              SYS_flock,    SYS_fcntl,           SYS_ioctl,     SYS_getdents64,
                              SYS_fstat});
  return std::ranges::count(kCalls, number) > 0;
}

// As their second argument, after a directory.
bool takes_path(int64_t number) {
  constexpr auto kCalls = std::to_array<int64_t>(
      {SYS_openat, SYS_newfstatat, SYS_unlinkat, SYS_mkdirat, SYS_faccessat});
  return std::ranges::count(kCalls, number) > 0;
}

WaitCause cause_of_descriptor(const std::string& link) {
  struct stat file {};
  if (::stat(link.c_str(), &file) != 0 || (file.st_mode & S_IFMT) == 0) return WaitCause::kOther;
  if (S_ISFIFO(file.st_mode)) return WaitCause::kPipe;
  return S_ISSOCK(file.st_mode) ? WaitCause::kSocket : WaitCause::kFile;
}

}  // namespace

Wait WaitCauses::wait_in(const BlockingCall& call, const std::string& directory,
                         std::span<const CodeLocation> stack) {
  if (call.number == SYS_futex) return {cause_of_futex(call, directory, stack)};
  if (takes_descriptor(call.number)) {
    const std::string link =
        fmt::format("{}/fd/{}", directory, static_cast<int>(call.arguments[0]));
    return wait_on(cause_of_descriptor(link), link_target(link));
  }
  if (takes_path(call.number)) {
    const std::string bytes = memory_in(directory, call.arguments[1], PATH_MAX);
    return wait_on(WaitCause::kFile, bytes.substr(0, bytes.find('\0')));
  }
  return {cause_of_call(call.number).value_or(WaitCause::kOther)};
}

Wait WaitCauses::wait_on(WaitCause cause, std::string target) {
  if (targets_.size() == kMostTargets && !targets_.contains(target)) return {cause, kCoarsenedName};
  targets_.insert(target);
  return {cause, std::move(target)};
}

WaitCause WaitCauses::cause_of_futex(const BlockingCall& call, const std::string& directory,
                                     std::span<const CodeLocation> stack) {
  std::optional<WaitCause> cause;
  for (const CodeLocation& frame : stack.first(std::min(stack.size(), kTellingFrames))) {
    // A runtime builds its barriers of conditions, or of futexes in functions that have no name.
    if (is_openmp_runtime(modules_[frame.module].path) && cause != WaitCause::kLock) {
      cause = cause_of_function(frame).value_or(WaitCause::kBarrier);
    } else if (!cause) {
      cause = cause_of_function(frame);
    }
  }
  if (cause) return *cause;

  constexpr uint32_t kContendedLock = 2;
  const auto operation = static_cast<int>(call.arguments[1]);
  const auto expected = static_cast<uint32_t>(call.arguments[2]);
  // A join waits for the kernel to clear the other thread's id.
  if ((operation & FUTEX_PRIVATE_FLAG) == 0 && exists(fmt::format("{}/../{}", directory, expected)))
    return WaitCause::kJoin;
  const bool is_lock = (operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI || expected == kContendedLock;
  return is_lock ? WaitCause::kLock : WaitCause::kOther;
}

std::optional<WaitCause> WaitCauses::cause_of_function(CodeLocation code) {
  const auto [entry, is_new] = binaries_.try_emplace(code.module);
  Binary& binary = entry->second;
  if (is_new) binary.file = modules_.open(code.module);
  if (!binary.file) return std::nullopt;
  if (is_new) {
    for (const Symbol& symbol : binary.file->functions()) {
      const auto* known = std::ranges::find_if(
          kWaitingFunctions, [&](const auto& own) { return contains(symbol.name, own.first); });
      if (known != kWaitingFunctions.end())
        binary.functions[symbol.start] = {symbol.start + symbol.size, known->second};
    }
    binary.file->close_descriptor();
  }
  const uint64_t address = binary.file->link_address(code.offset).value_or(0);
  const auto next = binary.functions.upper_bound(address);
  if (next == binary.functions.begin() || address >= std::prev(next)->second.end)
    return std::nullopt;
  return std::prev(next)->second.cause;
}

}  // namespace pskit
