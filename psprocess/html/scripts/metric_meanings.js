// How to read the standard metrics. Their descriptions and formulas come with the report.

/** @type {[RegExp, string][]} */
const MEANINGS = [
  [/^ipc$/, "How busy the core is. Below about 1, it mostly waits, often for memory."],
  [/^issued_per_cycle$/, "Includes speculative work; far above ipc, much of it is thrown away."],
  [/^(flops|fp_ins)_per_cycle$/, "Compare it with the core's peak to see how much of the arithmetic units is used."],
  [/^vector_per_cycle$/, "Near 0 in a numerical loop, the compiler did not vectorise it."],
  [/^loads_stores_per_cycle$/, "The pressure on the level 1 cache, which serves only a few accesses a cycle."],
  [/^(stalled|no_issue)_percent$/, "The part of the time in which the core started no work. Lower is better."],
  [/^flops_per_instruction$/, "How much of the work is arithmetic. Vector code can exceed 1."],
  [/^l\dd?_hit_rate$/, "The part of this cache's accesses that it served itself; 1 is all."],
  [/^l\dd?_miss_rate$/, "The part of this cache's accesses that went on to a slower level; 0 is none."],
  [/^l\dd?_line_reuse$/, "How often a line is used again once fetched. Higher means better locality."],
  [/^l\dd?_mpki$/, "Misses for a fixed amount of work, so it compares across programs. Lower is better."],
  [/^l1i_mpki$/, "High where the hot code is too large, or too scattered, for the cache."],
  [/^l\d_bandwidth$/, "What this cache's misses pulled in. Near the machine's limit, more cores will not help."],
  [/^[di]tlb_mpki$/, "High where many pages are in use at once; huge pages may help."],
  [/^branch_share$/, "How much of the work is deciding what to do next."],
  [/^branch_(miss_percent|mpki)$/, "Each wrong guess discards the work begun after it. Lower is better."],
  [/^mflops(_cpu)?$/, "Millions of floating-point operations a second."],
  [/^mips(_cpu)?$/, "Millions of instructions a second."],
  [/^cpu_seconds$/, "Time spent running, summed over the threads."],
  [/^wall_seconds$/, "Time from start to end, waiting included."],
  [/^cpu_percent$/, "Below 100, the program waited; above it, threads ran in parallel."],
];

/** Empty for a user's own metric. @param {Metric} metric */
export function meaningOf(metric) {
  return MEANINGS.find(([name]) => name.test(metric.name))?.[1] ?? "";
}
