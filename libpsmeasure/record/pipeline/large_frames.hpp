#pragma once

#include <functional>
#include <map>
#include <vector>

#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/record/unwind/unwinder.hpp"

namespace pskit {

// Helps with stacks that reach beyond their copies, by reading the living process.
//
// The thread has run on since the sample, and the same frame may have another caller by now. So
// what is read is no part of the sample's stack. It only makes later copies better:
// - The kernel's copy stops at a page that was never touched, such as one of an unused array.
//   Reading the page from outside maps it.
// - The timer's agent copies the further pages that it is told to.
//
// The one exception is the frames above main, which do not change while it runs. They are taken
// from a live stack that agrees with the sample's in every frame up to main.
class LargeFrames {
 public:
  using PageHandler = std::function<void(pid_t tid, const std::vector<uint64_t>& pages)>;

  explicit LargeFrames(Unwinder& unwinder) : unwinder_(unwinder) {}

  // For a source that can copy more: it is told which pages a thread's copies lack.
  void on_missing_pages(PageHandler handler) { on_missing_pages_ = std::move(handler); }
  // For a trace that met the end of its copy.
  void complete(const Record& record, const Snapshot& snapshot, const AddressSpace& space,
                Backtrace& trace);

 private:
  using Program = std::pair<pid_t, uint32_t>;  // and the module that holds its main

  void look_at_live_stack(const Record& record, const Snapshot& snapshot, const AddressSpace& space,
                          const Backtrace& trace);

  Unwinder& unwinder_;
  PageHandler on_missing_pages_;
  std::map<Program, std::vector<CodeLocation>> frames_above_main_;
  uint64_t rested_at_ = 0;  // when the looks so far will have been paid for
};

}  // namespace pskit
