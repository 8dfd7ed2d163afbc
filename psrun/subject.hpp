// What is being measured: a program that psrun starts, or a process that was running already.
#pragma once

#include <sys/signalfd.h>

#include <chrono>
#include <optional>

#include "libpsmeasure/record/sources/source.hpp"

namespace pskit::psrun {

// What a subject has done so far.
struct Progress {
  std::optional<ResourceUsage> usage;
  std::optional<uint64_t> peak_resident_kb;
  std::optional<int> exit_status;
  std::optional<int> signal;
  std::optional<std::string> incomplete;
  // Once a child has ended. It is empty where psrun was stopped then, and cannot find it out.
  std::optional<std::chrono::steady_clock::time_point> end_time;
  bool ended_unseen = false;  // psrun was stopped then
};

class Subject {
 public:
  virtual ~Subject() = default;

  virtual Target target() const = 0;
  // Once the engines are attached.
  virtual void start() = 0;

  virtual void on_signal(const signalfd_siginfo& signal) = 0;
  // has_ended() is due after each signal, and at least this often.
  virtual std::optional<std::chrono::microseconds> interval() const { return std::nullopt; }
  virtual bool has_ended() = 0;
  virtual Progress progress() = 0;
};

}  // namespace pskit::psrun
