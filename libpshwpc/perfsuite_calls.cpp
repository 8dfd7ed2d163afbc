// PerfSuite's calls: which of them may follow which, and what each does to the thread's stopwatch.
#include <algorithm>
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

void write_report(Stopwatch& stopwatch, const char* prefix) {
  const Setup& setup = stopwatch.setup();
  this_thread.thread->files.write(setup, *prefix != '\0' ? prefix : setup.output,
                                  stopwatch.report());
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
  return with_stopwatch(PS_ERROR_NOT_STARTED, [](Stopwatch& stopwatch) {
    if (!stopwatch.is_running()) return PS_ERROR_NOT_STARTED;
    stopwatch.suspend();
    return PS_SUCCESS;
  });
}

int ps_hwpc_reset() {
  return with_stopwatch(PS_SUCCESS, [](Stopwatch& stopwatch) {
    stopwatch.reset();
    return PS_SUCCESS;
  });
}

int ps_hwpc_xml_write(const char* prefix) {
  if (prefix == nullptr) return PS_ERROR_NULL_POINTER;
  return with_stopwatch(PS_ERROR_NOT_STARTED, [&](Stopwatch& stopwatch) {
    // The writing is none of the program's work.
    const bool was_running = stopwatch.is_running();
    stopwatch.suspend();
    const int code = code_of([&] {
      write_report(stopwatch, prefix);
      return PS_SUCCESS;
    });
    if (was_running) stopwatch.start();
    return code;
  });
}

int ps_hwpc_stop(const char* prefix) {
  if (prefix == nullptr) return PS_ERROR_NULL_POINTER;
  if (is_in_simulated_stretch()) return end_simulated_stretch();
  return with_stopwatch(PS_ERROR_NOT_STARTED, [&](Stopwatch& stopwatch) {
    stopwatch.suspend();
    write_report(stopwatch, prefix);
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
