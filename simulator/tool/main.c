/* What Valgrind's core calls. */
#include "simulator/tool/tool.h"
/* After the basics. */
#include <callgrind.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_options.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>
/* After those. */
#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>

enum { kBlocksBetweenLooks = 100000, kFirstWaitMs = 50, kLongestWaitMs = 1000 };

/* The linker puts this in place of the core's reader of symbols and DWARF. psprocess names the
 * addresses, so reading them here would only take time, abort on what it does not know, and ask
 * debuginfod servers. */
ULong __wrap_vgPlain_di_notify_mmap(void) { return 0; }

static void start_running(ThreadId id, UNUSED ULong blocks) {
  switch_to_thread(id);
  start_trace(id);
}

static void stop_running(UNUSED ThreadId id, ULong blocks) {
  static ULong next_look;
  static UInt next_sending = kFirstWaitMs;
  static bool has_told_of_rounding;
  replay_trace();
  if (rounding_modes != 0 && !has_told_of_rounding) VG_(umsg)(PSKIT_LOG_ROUNDING "\n");
  has_told_of_rounding = rounding_modes != 0;
  if (blocks < next_look) return;
  next_look = blocks + kBlocksBetweenLooks;
  if (VG_(read_millisecond_timer)() < next_sending) return;
  send_tallies();
  const UInt now = VG_(read_millisecond_timer)();
  next_sending = now + (now < kLongestWaitMs ? now : kLongestWaitMs);
}

static bool is_readable(Addr address, size_t bytes) {
  return VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_READ);
}

/* Valgrind gives the new program its path in place of argv[0]. */
static void check_own_name(Addr path, Addr arguments) {
  if (!is_readable(path, 1) || !is_readable(arguments, sizeof(Addr))) return;
  const HChar* name = *(const HChar**)arguments;
  if (!is_readable((Addr)name, 1)) return;
  const HChar* slash = VG_(strrchr)(name, '/');
  if (VG_(strcmp)(slash != NULL ? slash + 1 : name, VG_(basename)((const HChar*)path)) != 0)
    VG_(umsg)(PSKIT_LOG_RENAMED "\n");
}

/* After these a process may be gone, or stand still for long. */
static bool may_end_or_sleep(UInt call) {
#ifdef __NR_pause
  if (call == __NR_pause) return true;
#endif
  return call == __NR_execve || call == __NR_execveat || call == __NR_kill || call == __NR_tgkill ||
         call == __NR_nanosleep || call == __NR_clock_nanosleep || call == __NR_rt_sigsuspend;
}

static void before_system_call(UNUSED ThreadId id, UInt call, UWord* arguments, UNUSED UInt count) {
  if (call == __NR_execve) check_own_name(arguments[0], arguments[1]);
  if (may_end_or_sleep(call)) send_tallies();
}

/* Valgrind keeps a new limit on the stack to itself, so `ulimit -s` in a script would do nothing.
 */
static void after_system_call(UNUSED ThreadId id, UInt call, UWord* arguments, UNUSED UInt count,
                              SysRes result) {
  if (call == __NR_prlimit64 && arguments[0] == 0) {
    ++arguments;
  } else if (call != __NR_setrlimit) {
    return;
  }
  if (sr_isError(result) || arguments[0] != VKI_RLIMIT_STACK || arguments[1] == 0) return;
  const struct vki_rlimit* limit = (const struct vki_rlimit*)arguments[1];
  VG_(setrlimit)(VKI_RLIMIT_STACK, limit);
  pass_option("--main-stacksize=", simulated_stack_bytes(limit->rlim_cur));
}

/* libpshwpc marks a change of region as it does for callgrind, with the label "pskit FROM TO". */
static Bool on_client_request(UNUSED ThreadId id, UWord* arguments, UWord* result) {
  /* The trace has been replayed, so no access meets a later owner of its address. */
  if (arguments[0] == kHeapRequest) {
    heap_map = (const struct HeapMap*)arguments[1];
    *result = 0;
    return True;
  }
  if (arguments[0] != VG_USERREQ__DUMP_STATS_AT || !is_readable(arguments[1], 1)) return False;
  const HChar* label = (const HChar*)arguments[1];
  if (VG_(strncmp)(label, "pskit ", VG_(strlen)("pskit ")) != 0) return False;
  count_runs_in_trace();
  running->region = VG_(strtoull10)(VG_(strrchr)(label, ' ') + 1, NULL);
  enter_scope();
  *result = 0;
  return True;
}

static void before_signal(ThreadId id, UNUSED Int signal, UNUSED Bool is_on_other_stack) {
  switch_to_thread(id);
  enter_code_at(VG_(get_IP)(id));
  enter_signal_handler(site_at(VG_(get_IP)(id), kSiteCall, 1, 0), VG_(get_SP)(id));
}

static void after_signal(ThreadId id, UNUSED Int signal) {
  switch_to_thread(id);
  leave_signal_handler();
}

static void after_options(void) {
  complete_options();
  open_channel();
  follow_threads();
  if (!options.by_stack) return;
  VG_(track_pre_deliver_signal)(before_signal);
  VG_(track_post_deliver_signal)(after_signal);
}

static void finish(UNUSED Int status) { end_process(); }

static void print_usage(void) { VG_(printf)("    only psrun starts this tool\n"); }

static void before_options(void) {
  VG_(details_name)("pskit");
  VG_(details_version)(NULL);
  VG_(details_description)("the simulator of psrun");
  VG_(details_copyright_author)("");
  VG_(details_bug_reports_to)("pskit's maintainers");
  VG_(details_avg_translation_sizeB)(300);
  /* As in callgrind, so that the same unused loads are dropped. */
  VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdSpAtMemAccess;
  VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
  /* Chasing joins `a && b` into one block, which would count b's instructions when a is false. */
  VG_(clo_vex_control).guest_chase = False;
  VG_(basic_tool_funcs)(after_options, instrument, finish);
  VG_(needs_command_line_options)(read_option, print_usage, print_usage);
  VG_(needs_client_requests)(on_client_request);
  VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
  VG_(track_start_client_code)(start_running);
  VG_(track_stop_client_code)(stop_running);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
