#include "libpshwpc/client_process.hpp"

#include <pthread.h>
#include <sys/auxv.h>

#include "common/environment.hpp"
#include "libpshwpc/codes.hpp"
#include "libpshwpc/loaded_code.hpp"
#include "libpsmeasure/system/thread_id.h"

namespace pskit::api {
namespace {

constinit std::atomic<ClientProcess*> the_process = nullptr;

// From before a fork until after it. A thread that forks from inside the library, as a signal
// handler can, takes none.
constinit thread_local bool has_locked_for_fork __attribute__((tls_model("initial-exec"))) = false;

void run_on_process(void (ClientProcess::*step)()) noexcept {
  if (ClientProcess* process = the_process) {
    code_of([&] {
      (process->*step)();
      return PS_SUCCESS;
    });
  }
}

void before_fork() {
  if (this_thread.is_busy) return;
  Lock::take_for_fork(Lock::kWriting);
  stop_looking_at_code();
  Lock::take_for_fork(Lock::kState);
  has_locked_for_fork = true;
}

void after_fork_in_parent() {
  if (!std::exchange(has_locked_for_fork, false)) return;
  resume_looking_at_code();
  Lock::release_after_fork();
}

void after_fork_in_child() {
  if (!has_locked_for_fork) {
    // The state is unknown, so the child leaves it alone.
    marking = PS_SUCCESS;
    return;
  }
  const int programs_errno = errno;
  run_on_process(&ClientProcess::continue_in_child);
  errno = programs_errno;
  after_fork_in_parent();
}

void at_thread_end(void* /*thread*/) {
  if (this_thread.holds_lock) return;
  const Lock lock;
  run_on_process(&ClientProcess::end_thread);
}

__attribute__((constructor)) void at_load() {
  ::pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

// After the program's own destructors and exit handlers, which may mark regions.
__attribute__((destructor)) void at_exit() {
  if (the_process == nullptr || this_thread.holds_lock) return;
  const Lock writing(Lock::kWriting);
  const Lock lock;
  run_on_process(&ClientProcess::end);
}

}  // namespace

constinit std::atomic<int> marking = kUndecided;

bool is_turned_off() { return is_measuring_off() || ::getauxval(AT_SECURE) != 0; }

ClientProcess& ClientProcess::get() {
  if (the_process == nullptr) the_process = new ClientProcess;
  return *the_process;
}

ClientProcess::ClientProcess() {
  const int error = ::pthread_key_create(&thread_key_, at_thread_end);
  if (error != 0) fail("cannot follow the program's threads: {}", errno_text(error));
}

ClientThread& ClientProcess::calling_thread() {
  if (this_thread.thread == nullptr) {
    if (::pthread_setspecific(thread_key_, this) != 0) throw std::bad_alloc();
    this_thread.thread = &threads_.emplace_back();
  }
  return *this_thread.thread;
}

unsigned ClientProcess::number_of(ClientThread& thread) {
  if (!thread.number) thread.number = current_tid() == ::getpid() ? 0 : ++numbered_threads_;
  return *thread.number;
}

void ClientProcess::look_for_psrun() {
  if (std::exchange(has_looked_for_psrun_, true)) return;
  const std::string address = environment_value(kSessionVariable).value_or("");
  RegionMemory::Joining joining = RegionMemory::join(address);
  if (joining.memory) find_psruns_namespace(&psruns_namespace_, address.c_str());
  psruns_memory_ = std::move(joining.memory);
  is_psrun_of_other_release_ = joining.is_of_other_release;
}

// Regions meet their thread's samples and report by these.
TaskIds ClientProcess::ids_of_calling_thread() const {
  const TaskIds outer = psruns_namespace_.is_outer ? outer_ids(&psruns_namespace_) : TaskIds{};
  return outer.pid != 0 ? outer : own_ids();
}

bool ClientProcess::is_left_out() const {
  const uint64_t only = memory().header().only_pid.get();
  return only != 0 && only != static_cast<uint64_t>(ids_of_calling_thread().pid);
}

bool ClientProcess::is_simulated() {
  look_for_psrun();
  return psruns_memory_ && psruns_memory_->requests().is_simulated;
}

int ClientProcess::decide_marking() {
  if (is_turned_off()) return PS_SUCCESS;
  look_for_psrun();
  if (psruns_memory_) return is_left_out() ? PS_SUCCESS : kRecording;
  if (is_psrun_of_other_release_) {
    throw CodedError(PS_ERROR_OTHER_RELEASE, ps_strerror(PS_ERROR_OTHER_RELEASE));
  }
  if (!environment_value("PS_HWPC_CONFIG")) return PS_SUCCESS;
  own_run_ = std::make_unique<OwnRun>(std::make_shared<const Setup>(read_setup()));
  return kRecording;
}

int ClientProcess::prepare_record() {
  if (marking == kUndecided) marking = code_of([&] { return decide_marking(); });
  if (marking != kRecording) return marking;
  ClientThread& thread = calling_thread();
  if (thread.record != nullptr) return kRecording;
  auto* record = memory().allocate<layout::Thread>();
  if (record == nullptr) throw std::bad_alloc();
  const TaskIds ids = ids_of_calling_thread();
  record->pid = ids.pid;
  record->tid = ids.tid;
  record->started = monotonic_time();
  std::atomic<layout::Offset>& newest = memory().header().newest_thread;
  for (layout::Offset previous = newest; thread.record == nullptr;) {
    record->previous = previous;
    if (newest.compare_exchange_weak(previous, memory().offset_of(record))) thread.record = record;
  }
  if (own_run_) thread.sampler = own_run_->add_sampler();
  return kRecording;
}

int ClientProcess::prepare_regions() {
  const int status = prepare_record();
  if (status != kRecording) return status;
  ClientThread& thread = calling_thread();
  if (!thread.regions) thread.regions.emplace(memory(), *thread.record);
  return kRecording;
}

int ClientProcess::prepare_calls() {
  const int status = prepare_record();
  if (status != kRecording) return status;
  ClientThread& thread = calling_thread();
  if (!thread.calls) thread.calls.emplace(memory(), *thread.record);
  // With no psrun, the report's totals come from the threads' own counters.
  return own_run_ ? prepare_regions() : kRecording;
}

void ClientProcess::finish_record(ClientThread& thread) {
  if (thread.record == nullptr) return;
  if (thread.regions) thread.regions->settle();
  thread.record->missed_calls.add(std::exchange(this_thread.missed_calls, 0));
  thread.record->has_finished.set(1);
  if (Sampler* sampler = std::exchange(thread.sampler, nullptr)) own_run_->remove(*sampler);
}

void ClientProcess::end_thread() {
  ClientThread* thread = std::exchange(this_thread.thread, nullptr);
  if (thread == nullptr) return;
  finish_record(*thread);
  threads_.remove_if([&](const ClientThread& other) { return &other == thread; });
}

void ClientProcess::continue_in_child() {
  SelfProfiler::close_all();
  if (psruns_memory_) follow_fork(&psruns_namespace_);
  for (ClientThread& thread : threads_) {
    if (thread.regions) thread.regions->close_counters();
    if (thread.stopwatch) thread.stopwatch->close_counters();
  }
  parents_threads_.splice(parents_threads_.end(), threads_);
  numbered_threads_ = 0;
  ClientThread* parent = std::exchange(this_thread, {nullptr, true, true}).thread;
  if (marking == kRecording) {
    marking = code_of([&] {
      if (own_run_) own_run_ = own_run_->for_child();
      return is_left_out() ? PS_SUCCESS : kRecording;
    });
  }
  if (parent == nullptr) return;

  // The child goes on from the same place in the program, with nothing measured so far.
  ClientThread& thread = calling_thread();
  thread.has_initialized = parent->has_initialized;
  thread.is_in_simulated_stretch = parent->is_in_simulated_stretch;
  const auto open = parent->regions ? parent->regions->open_regions() : std::vector<std::string>();
  if (!open.empty() && prepare_regions() == kRecording) thread.regions->inherit(open);
  if (parent->calls && prepare_calls() == kRecording) {
    thread.calls->stack().swap(parent->calls->stack());
  }
}

void ClientProcess::end() {
  if (marking != kRecording) return;
  if (this_thread.thread != nullptr) finish_record(*this_thread.thread);
  if (!own_run_) return;
  marking = PS_SUCCESS;
  own_run_->write_report();
}

}  // namespace pskit::api
