/* The trace of the running thread. It is empty whenever the program's code is not running. */
#include "simulator/tool/tool.h"

struct Entry trace[kTraceEntries + kMostEntriesInBlock] __attribute__((aligned(64)));

/* The end of the trace is kept in the thread's first shadow register, which generated code reaches
 * in one instruction. */
enum { kFirstShadow = 1 };

static ThreadId tracing;

void start_trace(ThreadId id) {
  const struct Entry* end = trace;
  tracing = id;
  VG_(set_shadow_regs_area)(id, kFirstShadow, 0, sizeof(Addr), (const UChar*)&end);
}

static bool has_avx2(void) {
  VexArch architecture = VexArch_INVALID;
  VexArchInfo host;
  VG_(machine_get_VexArchInfo)(&architecture, &host);
  return architecture == VexArchAMD64 && (host.hwcaps & VEX_HWCAPS_AMD64_AVX2) != 0;
}

void replay_trace(void) {
  static void (*replay)(struct Entry*, const struct Entry*);
  if (replay == NULL) replay = has_avx2() && replay_with_avx2 ? replay_with_avx2 : replay_portably;
  const struct Entry* end = NULL;
  VG_(get_shadow_regs_area)(tracing, (UChar*)&end, kFirstShadow, 0, sizeof(Addr));
  if (end != trace) replay(trace, end);
  start_trace(tracing);
  send_tallies_if_many();
}
