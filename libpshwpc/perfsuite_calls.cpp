// PerfSuite's calls: which of them may follow which, and what each does to the thread's stopwatch.
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "libpshwpc/client_process.hpp"
#include "libpshwpc/codes.hpp"
#include "libpshwpc/marks.hpp"

namespace pskit::api {
namespace {

// Simulated counts go only to psrun, so there a started stretch is a region of this name.
constexpr std::string_view kSimulatedStretch = "ps_hwpc_start";

template <typename Action>
int with_process(const Action& action) noexcept {
  if (this_thread.is_busy) return PS_ERROR_BUSY;
  const Lock lock;
  return code_of([&] { return action(ClientProcess::get()); });
}

int not_initialized() { return is_turned_off() ? PS_SUCCESS : PS_ERROR_NOT_INITIALIZED; }

template <typename Action>
int with_stopwatch(int code_if_none, const Action& action) noexcept {
  return with_process([&](ClientProcess& process) {
    ClientThread* thread = this_thread.thread;
    if (thread != nullptr && thread->stopwatch) return action(*thread->stopwatch);
    if (!process.initialization) return not_initialized();
    return process.initialization->setup ? code_if_none : PS_SUCCESS;
  });
}

ClientProcess::Initialization read_initialization(ClientProcess& process) {
  ClientProcess::Initialization made;
  if (!is_turned_off() && !process.is_simulated()) {
    made.setup = std::make_shared<const Setup>(read_setup());
    for (const PlannedEvent& event : made.setup->plan.events) {
      made.names.push_back(event.route.event.name);
    }
  }
  for (std::string& name : made.names) made.name_pointers.push_back(name.data());
  made.name_pointers.push_back(nullptr);
  return made;
}

template <typename Action>
int with_initialization(const Action& action) noexcept {
  return with_process([&](ClientProcess& process) {
    if (!process.initialization && is_turned_off())
      process.initialization = read_initialization(process);
    return process.initialization ? action(*process.initialization) : PS_ERROR_NOT_INITIALIZED;
  });
}

bool is_in_simulated_stretch() {
  return !this_thread.is_busy && this_thread.thread != nullptr &&
         this_thread.thread->is_in_simulated_stretch;
}

int end_simulated_stretch() {
  const int code = end_region(kSimulatedStretch);
  this_thread.thread->is_in_simulated_stretch = code != PS_SUCCESS;
  return code;
}

// Where nothing is to be measured, that is no error.
int refuse_as_not_started() noexcept {
  return with_stopwatch(PS_ERROR_NOT_STARTED,
                        [](Stopwatch& /*idle*/) { return PS_ERROR_NOT_STARTED; });
}

// It takes no lock, so a wait for one is never part of the measurement. False where there is no
// stopwatch that runs.
bool suspend_own_stopwatch() noexcept {
  ClientThread* thread = this_thread.thread;
  if (this_thread.is_busy || thread == nullptr || !thread->stopwatch ||
      !thread->stopwatch->is_running()) {
    return false;
  }
  const Busy busy;
  const int programs_errno = errno;
  int cancel_state = 0;
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  thread->stopwatch->suspend();
  ::pthread_setcancelstate(cancel_state, nullptr);
  errno = programs_errno;
  return true;
}

// The thread's stopwatch is suspended, or there is none.
int write_report(const char* prefix) noexcept {
  ClientThread* thread = this_thread.thread;
  if (this_thread.is_busy || thread == nullptr || !thread->stopwatch) {
    return refuse_as_not_started();
  }
  const Lock writing(Lock::kWriting);
  return code_of([&] {
    const Setup& setup = thread->stopwatch->setup();
    thread->files.write(setup, *prefix != '\0' ? prefix : setup.output,
                        thread->stopwatch->report());
    return PS_SUCCESS;
  });
}

// `convert` gets null for an event that has no count.
template <typename Value, typename Convert>
int read_each(Value* values, const Convert& convert) {
  if (values == nullptr) return PS_ERROR_NULL_POINTER;
  return with_stopwatch(PS_ERROR_NOT_STARTED, [&](Stopwatch& stopwatch) {
    int code = PS_SUCCESS;
    for (const CountOrReason& outcome : stopwatch.counts()) {
      const auto* count = std::get_if<Count>(&outcome);
      if (count == nullptr) code = PS_ERROR_UNAVAILABLE;
      *values++ = convert(count);
    }
    return code;
  });
}

}  // namespace

extern "C" {

int ps_hwpc_init() {
  return with_process([](ClientProcess& process) {
    if (!process.initialization) process.initialization = read_initialization(process);
    process.calling_thread().has_initialized = true;
    return PS_SUCCESS;
  });
}

int ps_hwpc_start() {
  if (is_in_simulated_stretch()) return PS_ERROR_ALREADY_STARTED;
  bool is_simulated = false;
  const int code = with_process([&](ClientProcess& process) {
    ClientThread& thread = process.calling_thread();
    if (!thread.stopwatch) {
      if (!process.initialization) return not_initialized();
      if (!process.initialization->setup) {
        is_simulated = !is_turned_off();
        return PS_SUCCESS;
      }
      thread.stopwatch.emplace(process.initialization->setup, process.number_of(thread));
    }
    if (thread.stopwatch->is_running()) return PS_ERROR_ALREADY_STARTED;
    thread.stopwatch->start();
    return PS_SUCCESS;
  });
  if (!is_simulated) return code;
  const int region_code = begin_region(kSimulatedStretch);
  this_thread.thread->is_in_simulated_stretch = region_code == PS_SUCCESS;
  return region_code;
}

int ps_hwpc_suspend() {
  if (is_in_simulated_stretch()) return end_simulated_stretch();
  return suspend_own_stopwatch() ? PS_SUCCESS : refuse_as_not_started();
}

int ps_hwpc_reset() {
  return with_stopwatch(PS_SUCCESS, [](Stopwatch& stopwatch) {
    stopwatch.reset();
    return PS_SUCCESS;
  });
}

int ps_hwpc_xml_write(const char* prefix) {
  if (prefix == nullptr) return PS_ERROR_NULL_POINTER;
  // The writing is none of the program's work.
  const bool was_running = suspend_own_stopwatch();
  const int code = write_report(prefix);
  if (was_running) {
    with_stopwatch(PS_SUCCESS, [](Stopwatch& stopwatch) {
      stopwatch.start();
      return PS_SUCCESS;
    });
  }
  return code;
}

int ps_hwpc_stop(const char* prefix) {
  if (prefix == nullptr) return PS_ERROR_NULL_POINTER;
  if (is_in_simulated_stretch()) return end_simulated_stretch();
  suspend_own_stopwatch();
  if (const int code = write_report(prefix); code != PS_SUCCESS) return code;
  return with_stopwatch(PS_SUCCESS, [](Stopwatch& /*written*/) {
    this_thread.thread->stopwatch.reset();
    return PS_SUCCESS;
  });
}

int ps_hwpc_shutdown() {
  return with_process([](ClientProcess& process) {
    ClientThread& thread = process.calling_thread();
    if (!process.initialization) return not_initialized();
    thread.stopwatch.reset();
    thread.has_initialized = false;
    const auto needs_it = [](const ClientThread& any) {
      return any.has_initialized || any.stopwatch;
    };
    if (std::ranges::none_of(process.threads(), needs_it)) process.initialization.reset();
    return PS_SUCCESS;
  });
}

int ps_hwpc_numevents(int* count) {
  if (count == nullptr) return PS_ERROR_NULL_POINTER;
  return with_initialization([&](const ClientProcess::Initialization& initialization) {
    *count = static_cast<int>(initialization.names.size());
    return PS_SUCCESS;
  });
}

int ps_hwpc_eventnames(char*** names) {
  if (names == nullptr) return PS_ERROR_NULL_POINTER;
  return with_initialization([&](ClientProcess::Initialization& initialization) {
    *names = initialization.name_pointers.data();
    return PS_SUCCESS;
  });
}

int ps_hwpc_read(long long* counts) {
  return read_each(counts, [](const Count* count) {
    return count != nullptr ? static_cast<long long>(std::min<uint64_t>(count->value, LLONG_MAX))
                            : -1;
  });
}

int ps_hwpc_coverage(double* fractions) {
  return read_each(fractions, [](const Count* count) {
    return count != nullptr ? count->measured_fraction : 0;
  });
}

}  // extern "C"

}  // namespace pskit::api
