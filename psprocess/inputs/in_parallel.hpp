#pragma once

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace pskit::psprocess {

// Those that this process may use, which on a shared node are not all.
inline size_t usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<size_t>(CPU_COUNT(&cores))
                                                           : 1;
}

// Calls produce(item) on all cores, and consume(item, result) in the items' order, one call at a
// time. Few results wait at once. The first exception ends it, and is thrown here.
template <typename Item, typename Produce, typename Consume>
void in_parallel(const std::vector<Item>& items, const Produce& produce, const Consume& consume) {
  const size_t workers = std::min(items.size(), usable_cores());
  std::mutex mutex;
  std::condition_variable has_room;
  std::map<size_t, std::invoke_result_t<Produce, const Item&>> ready;
  size_t started = 0;
  size_t consumed = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    std::unique_lock lock(mutex);
    try {
      for (;;) {
        has_room.wait(lock, [&] { return failure || started < consumed + 4 * workers; });
        if (failure || started == items.size()) return;
        const size_t index = started++;
        lock.unlock();
        auto result = produce(items[index]);
        lock.lock();
        ready.emplace(index, std::move(result));
        // While one is out of `ready` and not yet counted, no other thread finds the next.
        while (auto next = ready.extract(consumed)) {
          lock.unlock();
          consume(items[next.key()], std::move(next.mapped()));
          lock.lock();
          ++consumed;
          has_room.notify_all();
        }
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure) failure = std::current_exception();
      has_room.notify_all();
    }
  };

  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < workers) helpers.emplace_back(work);
  } catch (const std::system_error&) {
    // Under a tight limit, fewer threads do the work.
  }
  if (!items.empty()) work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace pskit::psprocess
