#include <sys/syscall.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <csignal>

#include "common/error.hpp"
#include "libpshwpc/sampler.hpp"
#include "libpsmeasure/record/sources/regions/thread_events.hpp"

namespace pskit::api {
namespace {

// The kernel's number for the calling thread's user time, which libc has no name for.
constexpr clockid_t kThreadUserClock = -3;

// From a thread's signal handler to whoever drains it.
struct Queue {
  struct Tick {
    uint64_t time;
    uint64_t address;
    uint64_t periods;
  };
  std::array<Tick, 1024> ticks{};
  std::atomic<uint64_t> written = 0;
  std::atomic<uint64_t> read = 0;
  std::atomic<uint64_t> lost = 0;
};

// A thread may be sampled for its regions and for ps_hwpc_start. A signal can outlive its timer, so
// it carries a place here, not a pointer.
constinit thread_local std::array<std::atomic<Queue*>, 2> queues
    __attribute__((tls_model("initial-exec"))){};

void take_sample(int /*signal*/, siginfo_t* info, void* context) {
  const auto place = static_cast<size_t>(info->si_value.sival_int);
  Queue* queue =
      info->si_code == SI_TIMER && place < queues.size() ? queues[place].load() : nullptr;
  if (queue == nullptr) return;
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  const auto address = static_cast<uint64_t>(registers.gregs[REG_RIP]);
#else
  const uint64_t address = registers.pc;
#endif
  // CPU timers are checked once a scheduler tick, so one signal may stand for several periods.
  const uint64_t periods = 1 + static_cast<uint64_t>(info->si_overrun);
  const uint64_t written = queue->written;
  if (written - queue->read == queue->ticks.size()) {
    queue->lost += periods;
    return;
  }
  queue->ticks[written % queue->ticks.size()] = {monotonic_time(), address, periods};
  queue->written = written + 1;
}

bool is_ours(int signal) {
  struct sigaction action {};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_sigaction == take_sample;
}

// The highest real-time signal that the program does not use. Valgrind keeps the very last.
int claim_signal() {
  for (int signal = SIGRTMAX - 1; signal >= SIGRTMIN; --signal) {
    struct sigaction action {};
    if (is_ours(signal)) return signal;
    if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = take_sample;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    ::sigfillset(&action.sa_mask);
    if (::sigaction(signal, &action, nullptr) == 0) return signal;
  }
  fail("cannot sample with a timer: the program uses every real-time signal");
}

class TimerSampler : public Sampler {
 public:
  explicit TimerSampler(const PlannedEvent& event)
      : clock_(event.route.usage.value()),
        signal_(claim_signal()),
        place_(queues[0] == nullptr ? 0 : 1) {
    const uint64_t unit = nanoseconds_in_unit(event.route.event);
    const auto period = static_cast<int64_t>(std::min(event.threshold, INT64_MAX / unit) * unit);
    schedule_.it_value = schedule_.it_interval = {period / 1000000000, period % 1000000000};
    sigevent delivery{};
    delivery.sigev_notify = SIGEV_THREAD_ID;
    delivery.sigev_signo = signal_;
    delivery.sigev_value.sival_int = static_cast<int>(place_);
    delivery._sigev_un._tid = tid_;
    const clockid_t clock = clock_ == Usage::kWallTime   ? CLOCK_MONOTONIC
                            : clock_ == Usage::kUserTime ? kThreadUserClock
                                                         : CLOCK_THREAD_CPUTIME_ID;
    if (::syscall(SYS_timer_create, clock, &delivery, &timer_) != 0) {
      fail("cannot make a timer: {}; raise `ulimit -i`", errno_text());
    }
    queues[place_] = &queue_;
    sigset_t only;
    ::sigemptyset(&only);
    ::sigaddset(&only, signal_);
    ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  }
  TimerSampler(const TimerSampler&) = delete;
  TimerSampler& operator=(const TimerSampler&) = delete;

  ~TimerSampler() override {
    // A forked child inherits no timer, and destroys the samplers of other threads too.
    if (::getpid() == pid_) ::syscall(SYS_timer_delete, timer_);
    if (queues[place_] == &queue_) queues[place_] = nullptr;
  }

  // What is left of a period carries over, or short stretches would never be sampled.
  void set_running(bool is_running) override {
    if (is_running == std::exchange(is_running_, is_running)) return;
    const itimerspec never{};
    itimerspec left{};
    ::syscall(SYS_timer_settime, timer_, 0, is_running ? &schedule_ : &never, &left);
    if (is_running) return;
    const bool is_due = left.it_value.tv_sec == 0 && left.it_value.tv_nsec == 0;
    schedule_.it_value = is_due ? schedule_.it_interval : left.it_value;
  }

  void drain(const std::function<void(const Record&)>& consume) override {
    for (const uint64_t written = queue_.written; queue_.read < written; ++queue_.read) {
      const Queue::Tick& tick = queue_.ticks[queue_.read % queue_.ticks.size()];
      consume({tick.time, pid_, tid_, SampleRecord{0, tick.address, false, tick.periods}});
    }
    if (const uint64_t lost = queue_.lost.exchange(0)) {
      consume({monotonic_time(), pid_, tid_, Loss{lost}});
    }
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    if (clock_ != Usage::kWallTime) {
      notes.emplace_back(
          "CPU timers fire only at the kernel's tick, so each interrupt is weighted by the periods "
          "that it covers.");
    }
    if (clock_ == Usage::kCpuTime) {
      notes.emplace_back(
          "System time is included, and is credited to the code that entered the kernel.");
    }
    if (!is_ours(signal_)) {
      notes.push_back(fmt::format(
          "The program took over signal {}, the timer's, and was not sampled from then on.",
          signal_));
    }
    return notes;
  }

 private:
  Usage clock_;
  int signal_;
  size_t place_;
  pid_t pid_ = ::getpid();
  pid_t tid_ = ::gettid();
  int timer_ = 0;
  itimerspec schedule_{};
  bool is_running_ = false;
  Queue queue_;
};

}  // namespace

std::unique_ptr<Sampler> make_timer_sampler(const PlannedEvent& event) {
  return std::make_unique<TimerSampler>(event);
}

}  // namespace pskit::api
