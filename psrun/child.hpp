#pragma once

#include <chrono>
#include <vector>

#include "common/unique_fd.hpp"
#include "psrun/inheritance.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// Replaces this process with the program. Returns errno where it cannot.
int execute(const Launch& launch, const Inheritance& inheritance);

// The program as psrun's child. It is forked at once, and waits before its exec until start().
class Child : public Subject {
 public:
  Child(const Launch& launch, const Inheritance& inheritance, bool includes_children);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() override;

  Target target() const override { return {pid_, false}; }
  // Throws CannotExecute.
  void start() override;
  void on_signal(const signalfd_siginfo& signal) override;
  bool has_ended() override;
  Progress progress() override;

 private:
  void reap(pid_t pid);
  void note_end_time();
  void follow_into_stop();
  std::vector<pid_t> survivors() const;

  std::string path_;
  bool includes_children_;
  std::vector<pid_t> inherited_children_;  // psrun's children from before this run
  pid_t pid_ = 0;
  UniqueFd gate_;
  std::optional<int> status_;
  int stop_signal_ = 0;  // sent to the whole job, and not yet obeyed by psrun
  std::chrono::steady_clock::time_point last_seen_running_;
  bool was_continued_ = false;  // psrun was, since then
  std::optional<std::chrono::steady_clock::time_point> end_time_;
  ResourceUsage reaped_{{}, 0, 0, 0};
  std::optional<ResourceUsage> own_usage_;
  uint64_t peak_resident_kb_ = 0;
};

}  // namespace pskit::psrun
