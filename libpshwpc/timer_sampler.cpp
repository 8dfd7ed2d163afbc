#include <csignal>

#include "common/error.hpp"
#include "libpshwpc/sampler.hpp"
#include "libpsmeasure/record/sources/timer/channel_reader.hpp"
#include "libpsmeasure/record/sources/timer/signal_stack.h"

namespace pskit::api {
namespace {

// A thread may be sampled for its regions and for ps_hwpc_start. A signal can outlive its timer, so
// it carries a place here, not a pointer.
constexpr size_t kPlaces = 2;
// NOLINTNEXTLINE(*-avoid-c-arrays): std::array's members would be instrumented
constinit thread_local Channel* volatile channels[kPlaces]
    __attribute__((tls_model("initial-exec"))){};

constinit thread_local SignalStack signal_stack{};

// The stack lasts as long as its thread: the program may have saved it, to put it back later.
void provide_signal_stack() {
  struct Owner {
    ~Owner() { unmap_signal_stack(&signal_stack); }
  };
  static thread_local const Owner owner;
  if (!map_signal_stack(&signal_stack))
    fail("cannot map a stack for the timer's signal: {}; raise `ulimit -v`", errno_text());
}

PSKIT_IN_HANDLER void take_sample(int /*signal*/, siginfo_t* info, void* context) {
  const auto place = static_cast<size_t>(info->si_value.sival_int);
  if (info->si_code != SI_TIMER || place >= kPlaces || channels[place] == nullptr) return;
  if (Slot* slot = claim_sample(channels[place], periods_of(info)))
    fill_sample(slot, own_ids(), interrupted_address(context), 0);
}

bool is_ours(int signal) {
  struct sigaction action {};
  return unintercepted_sigaction(signal, nullptr, &action) == 0 &&
         action.sa_sigaction == take_sample;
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
    if (unintercepted_sigaction(signal, &action, nullptr) == 0) return signal;
  }
  fail("cannot sample with a timer: the program uses every real-time signal");
}

class TimerSampler : public Sampler {
 public:
  explicit TimerSampler(const PlannedEvent& event)
      : clock_(event.route.usage.value()),
        signal_(claim_signal()),
        place_(channels[0] == nullptr ? 0 : 1),
        reader_(&event, Sharing::kPrivate),
        schedule_(timer_schedule(reader_.channel())) {
    provide_signal_stack();
    if (!create_thread_timer(reader_.channel(), signal_, static_cast<int>(place_), &timer_)) {
      fail("cannot make a timer: {}; raise `ulimit -i`", errno_text());
    }
    channels[place_] = reader_.channel();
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
    if (channels[place_] != reader_.channel()) return;
    channels[place_] = nullptr;
    if (channels[1 - place_] == nullptr) uninstall_signal_stack(&signal_stack);
  }

  // What is left of a period carries over, or short stretches would never be sampled.
  void set_running(bool is_running) override {
    if (is_running == std::exchange(is_running_, is_running)) return;
    // The program may have set a stack of its own since the last time.
    if (is_running && signal_stack.base != nullptr) install_signal_stack(&signal_stack);
    const itimerspec never{};
    itimerspec left{};
    ::syscall(SYS_timer_settime, timer_, 0, is_running ? &schedule_ : &never, &left);
    if (is_running) return;
    const bool is_due = left.it_value.tv_sec == 0 && left.it_value.tv_nsec == 0;
    schedule_.it_value = is_due ? schedule_.it_interval : left.it_value;
  }

  void drain(const RecordConsumer& consume) override { reader_.drain(false, consume); }

  Caveats caveats() const override {
    Caveats caveats;
    if (clock_ != Usage::kWallTime) {
      caveats.add(note(
          "CPU timers fire only at the kernel's tick, so each interrupt is weighted by the periods "
          "that it covers."));
    }
    if (clock_ == Usage::kCpuTime) {
      caveats.add(
          note("System time is included, and is credited to the code that entered the kernel."));
    }
    if (!is_ours(signal_)) {
      caveats.add(note(fmt::format(
          "The program took over signal {}, the timer's, and was not sampled from then on.",
          signal_)));
    }
    return caveats;
  }

 private:
  Usage clock_;
  int signal_;
  size_t place_;
  pid_t pid_ = ::getpid();
  int timer_ = 0;
  ChannelReader reader_;
  itimerspec schedule_;
  bool is_running_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_timer_sampler(const PlannedEvent& event) {
  return std::make_unique<TimerSampler>(event);
}

}  // namespace pskit::api
