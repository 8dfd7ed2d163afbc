// The library's state, and its life: a thread's first call and its end, fork, and exit.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>

#include "libpshwpc/call_recorder.hpp"
#include "libpshwpc/lock.hpp"
#include "libpshwpc/own_run.hpp"
#include "libpshwpc/region_recorder.hpp"
#include "libpshwpc/stopwatch.hpp"
#include "libpsmeasure/system/outer_ids.h"

namespace pskit::api {

// What a mark of a region does: one of these two, or else nothing but return this code.
inline constexpr int kUndecided = -2;
inline constexpr int kRecording = -1;
extern constinit std::atomic<int> marking __attribute__((visibility("hidden")));

// A thread that has called the library. Only that thread uses it.
struct ClientThread {
  layout::Thread* record = nullptr;
  std::optional<RegionRecorder> regions;
  std::optional<CallRecorder> calls;
  Sampler* sampler = nullptr;  // where the program runs alone

  std::optional<Stopwatch> stopwatch;
  std::optional<unsigned> number;  // in its reports
  ReportFiles files;
  bool has_initialized = false;
  bool is_in_simulated_stretch = false;
};

// Used under the library's lock.
class ClientProcess {
 public:
  // Never destroyed: threads may call the library while the process exits.
  static ClientProcess& get();

  ClientThread& calling_thread();
  const std::list<ClientThread>& threads() const { return threads_; }
  unsigned number_of(ClientThread& thread);

  // Each gives the calling thread its recorder, and returns kRecording; or returns `marking`.
  int prepare_regions();
  int prepare_calls();

  bool is_simulated();

  // Of ps_hwpc_init.
  struct Initialization {
    std::shared_ptr<const Setup> setup;  // empty where nothing is to be measured
    std::vector<std::string> names;
    std::vector<char*> name_pointers;
  };
  std::optional<Initialization> initialization;

  void end_thread();
  void continue_in_child();
  void end();

 private:
  ClientProcess();

  void look_for_psrun();
  TaskIds ids_of_calling_thread() const;
  bool is_left_out() const;
  int decide_marking();
  int prepare_record();
  RegionMemory& memory() const { return own_run_ ? own_run_->memory() : *psruns_memory_; }
  void finish_record(ClientThread& thread);

  pthread_key_t thread_key_{};
  std::list<ClientThread> threads_;
  std::list<ClientThread> parents_threads_;  // a fork may have caught them in any state
  unsigned numbered_threads_ = 0;
  bool has_looked_for_psrun_ = false;
  bool is_psrun_of_other_release_ = false;
  std::unique_ptr<RegionMemory> psruns_memory_;
  PsrunsNamespace psruns_namespace_{};
  std::unique_ptr<OwnRun> own_run_;
};

// PS_HWPC=off; or the program gained privileges, and must not let its user name files.
bool is_turned_off();

}  // namespace pskit::api
