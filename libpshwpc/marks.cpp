// The calls that a program makes millions of times: they take the lock only on a thread's first.
#include "libpshwpc/marks.hpp"

#include "libpshwpc/call_hooks.h"
#include "libpshwpc/client_process.hpp"
#include "libpshwpc/codes.hpp"

namespace pskit::api {
namespace {

// What to return at once, or else a negative number.
int idle_code() { return marking.load(std::memory_order_relaxed); }

[[gnu::cold, gnu::noinline]] int prepare(int (ClientProcess::*recorder)()) noexcept {
  const Lock lock;
  return code_of([&] { return (ClientProcess::get().*recorder)(); });
}

template <typename Mark>
int mark_region(const Mark& mark) noexcept {
  if (const int code = idle_code(); code >= 0) return code;
  if (this_thread.is_busy) return PS_ERROR_BUSY;
  if (this_thread.thread == nullptr || !this_thread.thread->regions) {
    if (const int code = prepare(&ClientProcess::prepare_regions); code != kRecording) return code;
  }
  const Busy busy;
  return code_of([&] { return mark(*this_thread.thread->regions); });
}

uintptr_t address(void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

[[gnu::noinline]] void enter_function(const Frame& frame) noexcept {
  if (this_thread.is_busy) {
    ++this_thread.missed_calls;
    return;
  }
  if (this_thread.thread == nullptr || !this_thread.thread->calls) {
    if (prepare(&ClientProcess::prepare_calls) != kRecording) return;
  }
  const Busy busy;
  this_thread.thread->calls->enter(frame);
  if (this_thread.missed_calls != 0) {
    this_thread.thread->record->missed_calls.add(std::exchange(this_thread.missed_calls, 0));
  }
}

}  // namespace

[[gnu::noinline]] int begin_region(std::string_view name) noexcept {
  return mark_region([&](RegionRecorder& regions) { return regions.begin(name); });
}

[[gnu::noinline]] int end_region(std::string_view name) noexcept {
  return mark_region([&](RegionRecorder& regions) { return regions.end(name); });
}

}  // namespace pskit::api

namespace api = pskit::api;

int ps_hwpc_regions_are_off = 0;

int(ps_hwpc_region_begin)(const char* name) {
  if (name == nullptr) return PS_ERROR_NULL_POINTER;
  const int code = api::idle_code();
  // Nothing turns them on again.
  if (code == PS_SUCCESS && __atomic_load_n(&ps_hwpc_regions_are_off, __ATOMIC_RELAXED) == 0) {
    __atomic_store_n(&ps_hwpc_regions_are_off, 1, __ATOMIC_RELAXED);
  }
  return code >= 0 ? code : api::begin_region(name);
}

int(ps_hwpc_region_end)(const char* name) {
  if (name == nullptr) return PS_ERROR_NULL_POINTER;
  const int code = api::idle_code();
  return code >= 0 ? code : api::end_region(name);
}

void ps_hwpc_private_enter(void* function, void* return_address, void* stack_pointer,
                           void* hook_site) {
  if (api::idle_code() >= 0) return;
  api::enter_function({api::address(function), api::address(return_address),
                       api::address(stack_pointer), api::address(hook_site)});
}

void ps_hwpc_private_leave(void* function, void* return_address) {
  api::ClientThread* thread = api::this_thread.thread;
  if (thread == nullptr || api::this_thread.is_busy || !thread->calls) return;
  const api::Busy busy;
  thread->calls->stack().leave(api::address(function), api::address(return_address));
}
