#include "libpshwpc/self_profiler.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>
#include <thread>

#include "common/lists.hpp"
#include "libpshwpc/codes.hpp"
#include "libpshwpc/lock.hpp"
#include "libpsmeasure/record/sources/regions/clients.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "libpsmeasure/system/thread_id.h"

namespace pskit::api {
namespace {

// One library can take the addresses of another.
constexpr uint64_t kMappingLifeNs = 100000000;

struct Drainer {
  std::vector<SelfProfiler*> profilers;  // those that have samplers
  bool is_running = false;
  sem_t has_started{};
};

// Never destroyed: its thread may outlast the program's destructors.
Drainer& drainer() {
  static auto* const only = new Drainer;
  return *only;
}

// It ends with the last sampler, so that it keeps no process alive.
void* keep_draining(void* /*unused*/) {
  const Busy busy;
  ::pthread_setname_np(::pthread_self(), "libpshwpc");
  ::sem_post(&drainer().has_started);
  for (;;) {
    std::this_thread::sleep_for(kLogInterval);
    const Lock lock;
    drainer().is_running = !drainer().profilers.empty();
    if (!drainer().is_running) return nullptr;
    code_of([] {
      for (SelfProfiler* profiler : drainer().profilers) profiler->drain();
      return PS_SUCCESS;
    });
  }
}

void start_draining() {
  if (drainer().is_running) return;
  // The program's signals must not come to this thread.
  sigset_t all;
  sigset_t programs_mask;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &programs_mask);
  ::sem_init(&drainer().has_started, 0, 0);
  pthread_t thread{};
  const int error = ::pthread_create(&thread, nullptr, keep_draining, nullptr);
  ::pthread_sigmask(SIG_SETMASK, &programs_mask, nullptr);
  if (error != 0) fail("cannot start a thread: {}; check `ulimit -u`", errno_text(error));
  ::pthread_detach(thread);
  // A starting thread allocates, and a fork meanwhile can leave a sanitizer's malloc locked in the
  // child. From now on it allocates only under the library's lock, which a fork takes.
  while (::sem_wait(&drainer().has_started) != 0 && errno == EINTR) {
  }
  drainer().is_running = true;
}

}  // namespace

SelfProfiler::SelfProfiler(const Plan& plan, RegionLog* regions) : plan_(plan), regions_(regions) {
  clear();
}

SelfProfiler::~SelfProfiler() { std::erase(drainer().profilers, this); }

Sampler& SelfProfiler::add_sampler() {
  start_draining();
  add_once(drainer().profilers, this);
  samplers_.push_back(plan_.engine == EngineKind::kTimer ? make_timer_sampler(plan_.events.front())
                                                         : make_perf_sampler(plan_.events));
  name_thread(*samplers_.back());
  return *samplers_.back();
}

void SelfProfiler::remove(Sampler& sampler) {
  sampler.set_running(false);
  drain();
  name_thread(sampler);
  if (sampler.tid() != ::getpid())
    pipeline_->add({monotonic_time(), ::getpid(), sampler.tid(), ThreadEnd{}});
  caveats_.add(sampler.caveats());
  std::erase_if(samplers_, [&](const auto& own) { return own.get() == &sampler; });
  if (samplers_.empty()) std::erase(drainer().profilers, this);
}

void SelfProfiler::drain() {
  has_fresh_mappings_ = false;
  for (const auto& sampler : samplers_) sampler->drain([&](const Record& record) { book(record); });
}

void SelfProfiler::clear() {
  for (const auto& sampler : samplers_) sampler->drain([](const Record& /*record*/) {});
  pipeline_.emplace(Split::kNone, plan_.events, 0);
  pipeline_->add_first_thread(::getpid(), ::getpid());
  pipeline_->use_regions(regions_);
  pipeline_->processes().read_command_lines();
}

Results SelfProfiler::results() {
  drain();
  for (const auto& sampler : samplers_) name_thread(*sampler);
  std::vector<Results> only;
  Results& results =
      only.emplace_back(pipeline_->results_of(pipeline_->tasks().open().at(0), false));
  pipeline_->lost_samples().give_to_open(only);
  results.caveats = caveats_;
  for (const auto& sampler : samplers_) results.caveats.add(sampler->caveats());
  return std::move(results);
}

void SelfProfiler::close_all() {
  for (SelfProfiler* profiler : drainer().profilers) profiler->samplers_.clear();
  drainer() = {};
}

// A thread's own events would not tell of the code that other threads map.
void SelfProfiler::book(const Record& record) {
  const auto* sample = std::get_if<SampleRecord>(&record.what);
  if (sample != nullptr && !sample->in_kernel && !has_fresh_mappings_ &&
      (!pipeline_->processes().address_space(record.pid).locate(sample->address) ||
       record.time > mappings_expire_)) {
    read_mappings();
  }
  pipeline_->add(record);
}

void SelfProfiler::name_thread(const Sampler& sampler) {
  const pid_t pid = ::getpid();
  pipeline_->add(
      {monotonic_time(), pid, sampler.tid(), ThreadName{name_of_task(pid, sampler.tid())}});
}

void SelfProfiler::read_mappings() {
  has_fresh_mappings_ = true;
  mappings_expire_ = monotonic_time() + kMappingLifeNs;
  const pid_t pid = ::getpid();
  // Once the first thread has ended, /proc shows its process with no mappings.
  for (Mapping& mapping : code_mappings_of(current_tid())) {
    pipeline_->add({0, pid, pid, std::move(mapping)});
  }
}

}  // namespace pskit::api
