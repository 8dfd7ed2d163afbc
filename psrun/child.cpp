#include "psrun/child.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "common/text.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "psrun/program.hpp"

namespace pskit::psrun {
namespace {

constexpr std::chrono::milliseconds kSchedulerClockError{50};

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// The pid of a child in one of these states, which stays as it is; 0 for none, -1 with no child.
pid_t peek(idtype_t kind, pid_t pid, int states) {
  siginfo_t info{};
  return ::waitid(kind, static_cast<id_t>(pid), &info, states | WNOHANG | WNOWAIT) == 0
             ? info.si_pid
             : -1;
}

std::vector<pid_t> own_children() {
  return peek(P_ALL, 0, WEXITED) < 0 ? std::vector<pid_t>() : children_of(::getpid());
}

}  // namespace

int execute(const Launch& launch, const Inheritance& inheritance) {
  const std::vector<char*> arguments = pointers_to(launch.arguments);
  const std::vector<char*> environment = pointers_to(launch.environment);
  inheritance.hand_down();
  // Unlike execve, it gives a script with no "#!" to the shell.
  ::execvpe(launch.path.c_str(), arguments.data(), environment.data());
  return errno;
}

Child::Child(const Launch& launch, const Inheritance& inheritance, bool includes_children)
    : path_(launch.path),
      includes_children_(includes_children),
      inherited_children_(own_children()) {
  // Orphans then come to psrun, which learns their CPU time, and whether they outlive the program.
  if (includes_children) ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot start the program: {}; raise `ulimit -n`", errno_text());
  }
  gate_.reset(ends[0]);
  const UniqueFd far_end(ends[1]);
  pid_ = ::fork();
  if (pid_ < 0) fail("cannot start the program: {}; check `ulimit -u`", errno_text());
  if (pid_ > 0) return;

  gate_.reset();
  char go = 0;
  if (::read(far_end.get(), &go, 1) == 1) {
    const int error = execute(launch, inheritance);
    ::send(far_end.get(), &error, sizeof error, MSG_NOSIGNAL);
  }
  ::_exit(kOwnFailure);
}

Child::~Child() {
  if (!gate_) return;
  gate_.reset();
  ::waitpid(pid_, nullptr, 0);
}

void Child::start() {
  last_seen_running_ = std::chrono::steady_clock::now();
  int error = 0;
  ::send(gate_.get(), "g", 1, MSG_NOSIGNAL);
  if (::read(gate_.get(), &error, sizeof error) == sizeof error) throw CannotExecute(path_, error);
  gate_.reset();
}

void Child::on_signal(const signalfd_siginfo& signal) {
  const auto number = static_cast<int>(signal.ssi_signo);
  if (!status_ && should_pass_on(signal, pid_)) ::kill(pid_, number);
  if (is_stop_signal(number)) stop_signal_ = number;
  if (number != SIGCONT) return;
  stop_signal_ = 0;
  was_continued_ = true;
}

bool Child::has_ended() {
  const auto now = std::chrono::steady_clock::now();
  for (pid_t ended = 0; (ended = peek(P_ALL, 0, WEXITED)) > 0;) reap(ended);
  if (status_) return true;
  last_seen_running_ = now;
  was_continued_ = false;
  follow_into_stop();
  return false;
}

void Child::reap(pid_t pid) {
  // Only a zombie tells its own times from those of its children.
  if (pid == pid_ && !includes_children_) own_usage_ = usage_of(pid, false);
  if (pid == pid_) note_end_time();
  int status = 0;
  rusage usage{};
  ::wait4(pid, &status, 0, &usage);
  if (pid == pid_) status_ = status;
  if (std::erase(inherited_children_, pid) > 0) return;
  reaped_ += usage_from(usage);
  peak_resident_kb_ = std::max(peak_resident_kb_, static_cast<uint64_t>(usage.ru_maxrss));
}

// No wait tells when a child ended, so a psrun that was stopped meanwhile asks the scheduler.
void Child::note_end_time() {
  end_time_ = std::chrono::steady_clock::now();
  sigset_t pending;
  ::sigpending(&pending);
  was_continued_ = was_continued_ || ::sigismember(&pending, SIGCONT) == 1;
  if (!was_continued_) return;
  const std::optional<uint64_t> last_ran = time_of_last_run(pid_);
  if (last_ran)
    end_time_ = std::chrono::steady_clock::time_point(std::chrono::nanoseconds(*last_ran));
  // Before that, it was only its first thread that ended.
  if (!last_ran || *end_time_ + kSchedulerClockError < last_seen_running_) {
    end_time_.reset();
  } else {
    end_time_ = std::max(*end_time_, last_seen_running_);
  }
}

// A shell watches psrun, not the program. So after Ctrl-Z psrun stops when, and if, the program
// does.
void Child::follow_into_stop() {
  if (stop_signal_ != 0 && peek(P_PID, pid_, WSTOPPED) > 0)
    take_default_action(std::exchange(stop_signal_, 0));
}

std::vector<pid_t> Child::survivors() const {
  std::vector<pid_t> children = includes_children_ ? own_children() : std::vector<pid_t>();
  std::erase_if(children,
                [&](pid_t pid) { return std::ranges::count(inherited_children_, pid) > 0; });
  return children;
}

Progress Child::progress() {
  Progress progress;
  if (status_) {
    if (WIFSIGNALED(*status_)) progress.signal = WTERMSIG(*status_);
    if (WIFEXITED(*status_)) progress.exit_status = WEXITSTATUS(*status_);
    progress.peak_resident_kb = peak_resident_kb_;
    progress.end_time = end_time_;
    progress.ended_unseen = was_continued_;
  }
  if (!includes_children_) {
    progress.usage = status_ ? own_usage_ : usage_of(pid_, false);
    return progress;
  }
  const std::vector<pid_t> running = survivors();
  progress.usage = reaped_;
  if (!running.empty()) *progress.usage += usage_of_trees(running);
  if (status_ && !running.empty()) {
    progress.incomplete = fmt::format(
        "the program ended before {} of its children, and psrun does not wait for those.",
        running.size());
  }
  return progress;
}

}  // namespace pskit::psrun
