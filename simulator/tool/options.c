/* Only psrun gives these options. */
#include "simulator/tool/tool.h"
/* After the basics. */
#include <pub_tool_xarray.h>
/* After that. */
#include <pub_tool_clientstate.h>

struct Options options;

static const HChar* after_prefix(const HChar* text, const HChar* prefix) {
  const SizeT length = VG_(strlen)(prefix);
  return VG_(strncmp)(text, prefix, length) == 0 ? text + length : NULL;
}

/* "LINE,SETS,WAYS,SETS,WAYS...", in the order of `shapes`. */
static void read_caches(const HChar* text) {
  HChar* rest = NULL;
  options.line_bits = (unsigned)VG_(log2)((UInt)VG_(strtoull10)(text, &rest));
  for (unsigned cache = 0; cache < kCaches && *rest == ','; ++cache) {
    const uint32_t sets = (uint32_t)VG_(strtoull10)(rest + 1, &rest);
    options.shapes[cache] = cache_of_shape(sets, (uint32_t)VG_(strtoull10)(rest + 1, &rest));
  }
}

Bool read_option(const HChar* argument) {
  const HChar* counters = after_prefix(argument, "--counters=");
  const HChar* caches = after_prefix(argument, "--caches=");
  const HChar* keys = after_prefix(argument, "--by=");
  if (counters != NULL) options.counters = (uint32_t)VG_(strtoull10)(counters, NULL);
  if (caches != NULL) read_caches(caches);
  if (keys != NULL) {
    options.by_address = VG_(strstr)(keys, "address") != NULL;
    options.by_stack = VG_(strstr)(keys, "stack") != NULL;
    options.by_data = VG_(strstr)(keys, "data") != NULL;
  }
  return counters != NULL || caches != NULL || keys != NULL;
}

void complete_options(void) {
  for (unsigned counter = 0; counter < kSimulatorCounters; ++counter) {
    if (!wants(counter)) continue;
    if (counter <= kCounterSingleOps) {
      options.counts_runs = true;
    } else if (counter < kCounterFetchMisses) {
      options.predicts_branches = true;
    } else {
      const unsigned level = (counter - kCounterFetchMisses) % 3 + 1;
      if (level > options.levels) options.levels = level;
      if (level == 1) options.counts_first_level = true;
    }
  }
  tl_assert2(options.levels == 0 || options.shapes[options.levels].sets > 0, "too few caches");
}

HChar** passed_option(const HChar* prefix) {
  for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); ++i) {
    HChar** option = VG_(indexXA)(VG_(args_for_valgrind), i);
    if (after_prefix(*option, prefix) != NULL) return option;
  }
  VG_(tool_panic)("only psrun can start this tool");
}

void pass_option(const HChar* prefix, ULong value) {
  HChar* text = VG_(malloc)("option", VG_(strlen)(prefix) + 24);
  VG_(sprintf)(text, "%s%llu", prefix, value);
  *passed_option(prefix) = text;
}
