<?xml version="1.0" encoding="UTF-8"?>
<!--
  The metrics that psprocess derives from counts. Each is shown where the report has its inputs.

  metric    min and max bound what is possible, on any CPU; a value outside them is withheld.
            Of several formulas, the first that the report allows, and that is no mismatch, is used.
  mismatch  a formula that has all these names is not used where the definition of one of those
            events holds one of the texts of defined-with
-->
<metrics>
  <mismatch names="PAPI_L2_DCM PAPI_L2_DCA" defined-with="LLC_REFERENCES, LAST_LEVEL_CACHE_REFERENCES, OFFCORE_REQUESTS"
    reason="on this CPU the misses include prefetches and the accesses do not; l2-misses and l2-accesses give the l2_ rates"/>
  <mismatch names="PAPI_L2_DCM PAPI_L1_DCM" defined-with="LLC_REFERENCES, LAST_LEVEL_CACHE_REFERENCES, OFFCORE_REQUESTS, r3f24"
    reason="on this CPU the level 2 misses include that cache's own prefetches; l2-misses and l2-accesses give the l2_ rates"/>
  <mismatch names="PAPI_L2_TCM PAPI_L2_TCA" defined-with="ALL_DEMAND_REFERENCES, L1D:REPLACEMENT"
    reason="on this CPU the misses include prefetches and the accesses do not; l2-misses and l2-accesses give the l2_ rates"/>
  <mismatch names="PAPI_L2_DCM PAPI_L2_DCH" defined-with="STATUS:LS_RD_BLK_L_HIT_X"
    reason="on this CPU PAPI_L2_DCH is one of four kinds of hit; count PAPI_L2_DCA"/>
  <mismatch names="PAPI_L2_DCM PAPI_L2_DCA" defined-with="- L2D_CACHE_RD"
    reason="on this CPU PAPI_L2_DCA leaves out the reads; l2-misses and l2-accesses give the l2_ rates"/>
  <mismatch names="PAPI_L2_TCM l2cacheline" defined-with="CORE_TO_L2_CACHEABLE_REQUEST, r0964"
    reason="on this CPU PAPI_L2_TCM leaves out prefetches; l2-misses has them"/>
  <mismatch names="PAPI_L2_DCM l2cacheline" defined-with="CORE_TO_L2_CACHEABLE_REQUEST, r0864"
    reason="on this CPU PAPI_L2_DCM leaves out prefetches; l2-misses has them"/>

  <metric name="ipc" description="Instructions per cycle" min="0" max="16">
    <meaning>How busy the core is. Below about 1, it mostly waits, often for memory.</meaning>
    <formula>PAPI_TOT_INS / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="issued_per_cycle" description="Instructions issued per cycle" min="0" max="16">
    <meaning>Includes speculative work; far above ipc, much of it is thrown away.</meaning>
    <formula>PAPI_TOT_IIS / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="flops_per_cycle" description="Floating-point operations per cycle" min="0" max="256">
    <meaning>Compare it with the core's peak to see how much of the arithmetic units is used.</meaning>
    <formula>PAPI_FP_OPS / PAPI_TOT_CYC</formula>
    <formula>(PAPI_DP_OPS + PAPI_SP_OPS) / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="fp_ins_per_cycle" description="Floating-point instructions per cycle" min="0" max="16">
    <meaning>Compare it with the core's peak to see how much of the arithmetic units is used.</meaning>
    <formula>PAPI_FP_INS / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="vector_per_cycle" description="Vector instructions per cycle" min="0" max="16">
    <meaning>Near 0 in a numerical loop, the compiler did not vectorise it.</meaning>
    <formula>PAPI_VEC_INS / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="loads_stores_per_cycle" description="Loads and stores per cycle" min="0" max="16">
    <meaning>The pressure on the level 1 cache, which serves only a few accesses a cycle.</meaning>
    <formula>PAPI_LST_INS / PAPI_TOT_CYC</formula>
    <formula>(PAPI_LD_INS + PAPI_SR_INS) / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="stalled_percent" description="Cycles stalled on any resource, %" min="0" max="100">
    <meaning>The part of the time in which the core started no work. Lower is better.</meaning>
    <formula>100 * PAPI_RES_STL / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="no_issue_percent" description="Cycles that issued no instruction, %" min="0" max="100">
    <meaning>The part of the time in which the core started no work. Lower is better.</meaning>
    <formula>100 * PAPI_STL_ICY / PAPI_TOT_CYC</formula>
  </metric>
  <metric name="flops_per_instruction" description="Floating-point operations per instruction" min="0" max="256">
    <meaning>How much of the work is arithmetic. Vector code can exceed 1.</meaning>
    <formula>PAPI_FP_OPS / PAPI_TOT_INS</formula>
    <formula>(PAPI_DP_OPS + PAPI_SP_OPS) / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l1d_hit_rate" description="Level 1 data cache hit rate" min="0" max="1">
    <meaning>The part of this cache's accesses that it served itself; 1 is all.</meaning>
    <formula>1 - PAPI_L1_DCM / PAPI_L1_DCA</formula>
    <formula>1 - PAPI_L1_DCM / PAPI_LST_INS</formula>
    <formula>1 - PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)</formula>
  </metric>
  <metric name="l1d_miss_rate" description="Level 1 data cache miss rate" min="0" max="1">
    <meaning>The part of this cache's accesses that went on to a slower level; 0 is none.</meaning>
    <formula>PAPI_L1_DCM / PAPI_L1_DCA</formula>
    <formula>PAPI_L1_DCM / PAPI_LST_INS</formula>
    <formula>PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)</formula>
  </metric>
  <metric name="l1d_line_reuse" description="Level 1 data cache line reuse: hits for each miss" min="0">
    <meaning>How often a line is used again once fetched. Higher means better locality.</meaning>
    <formula>(PAPI_L1_DCA - PAPI_L1_DCM) / PAPI_L1_DCM</formula>
    <formula>(PAPI_LST_INS - PAPI_L1_DCM) / PAPI_L1_DCM</formula>
    <formula>((PAPI_LD_INS + PAPI_SR_INS) - PAPI_L1_DCM) / PAPI_L1_DCM</formula>
  </metric>
  <metric name="l1d_mpki" description="Level 1 data cache misses per 1,000 instructions" min="0">
    <meaning>Misses for a fixed amount of work, so it compares across programs. Lower is better.</meaning>
    <formula>1000 * PAPI_L1_DCM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l2d_hit_rate" description="Level 2 data cache hit rate" min="0" max="1">
    <meaning>The part of this cache's accesses that it served itself; 1 is all.</meaning>
    <formula>1 - PAPI_L2_DCM / PAPI_L2_DCA</formula>
    <formula>1 - PAPI_L2_DCM / (PAPI_L2_DCH + PAPI_L2_DCM)</formula>
    <formula>1 - PAPI_L2_DCM / PAPI_L1_DCM</formula>
  </metric>
  <metric name="l2d_miss_rate" description="Level 2 data cache miss rate" min="0" max="1">
    <meaning>The part of this cache's accesses that went on to a slower level; 0 is none.</meaning>
    <formula>PAPI_L2_DCM / PAPI_L2_DCA</formula>
    <formula>PAPI_L2_DCM / (PAPI_L2_DCH + PAPI_L2_DCM)</formula>
    <formula>PAPI_L2_DCM / PAPI_L1_DCM</formula>
  </metric>
  <metric name="l2d_line_reuse" description="Level 2 data cache line reuse: hits for each miss" min="0">
    <meaning>How often a line is used again once fetched. Higher means better locality.</meaning>
    <formula>(PAPI_L2_DCA - PAPI_L2_DCM) / PAPI_L2_DCM</formula>
    <formula>((PAPI_L2_DCH + PAPI_L2_DCM) - PAPI_L2_DCM) / PAPI_L2_DCM</formula>
    <formula>(PAPI_L1_DCM - PAPI_L2_DCM) / PAPI_L2_DCM</formula>
  </metric>
  <metric name="l2d_mpki" description="Level 2 data cache misses per 1,000 instructions" min="0">
    <meaning>Misses for a fixed amount of work, so it compares across programs. Lower is better.</meaning>
    <formula>1000 * PAPI_L2_DCM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l2_hit_rate" description="Level 2 cache hit rate" min="0" max="1">
    <meaning>The part of this cache's accesses that it served itself; 1 is all.</meaning>
    <formula>1 - l2-misses / l2-accesses</formula>
    <formula>1 - PAPI_L2_TCM / PAPI_L2_TCA</formula>
  </metric>
  <metric name="l2_miss_rate" description="Level 2 cache miss rate" min="0" max="1">
    <meaning>The part of this cache's accesses that went on to a slower level; 0 is none.</meaning>
    <formula>l2-misses / l2-accesses</formula>
    <formula>PAPI_L2_TCM / PAPI_L2_TCA</formula>
  </metric>
  <metric name="l2_line_reuse" description="Level 2 cache line reuse: hits for each miss" min="0">
    <meaning>How often a line is used again once fetched. Higher means better locality.</meaning>
    <formula>(l2-accesses - l2-misses) / l2-misses</formula>
    <formula>(PAPI_L2_TCA - PAPI_L2_TCM) / PAPI_L2_TCM</formula>
  </metric>
  <metric name="l2_mpki" description="Level 2 cache misses per 1,000 instructions" min="0">
    <meaning>Misses for a fixed amount of work, so it compares across programs. Lower is better.</meaning>
    <formula>1000 * l2-misses / PAPI_TOT_INS</formula>
    <formula>1000 * PAPI_L2_TCM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l3_hit_rate" description="Level 3 cache hit rate" min="0" max="1">
    <meaning>The part of this cache's accesses that it served itself; 1 is all.</meaning>
    <formula>1 - PAPI_L3_TCM / PAPI_L3_TCA</formula>
  </metric>
  <metric name="l3_miss_rate" description="Level 3 cache miss rate" min="0" max="1">
    <meaning>The part of this cache's accesses that went on to a slower level; 0 is none.</meaning>
    <formula>PAPI_L3_TCM / PAPI_L3_TCA</formula>
  </metric>
  <metric name="l3_line_reuse" description="Level 3 cache line reuse: hits for each miss" min="0">
    <meaning>How often a line is used again once fetched. Higher means better locality.</meaning>
    <formula>(PAPI_L3_TCA - PAPI_L3_TCM) / PAPI_L3_TCM</formula>
  </metric>
  <metric name="l3_mpki" description="Level 3 cache misses per 1,000 instructions" min="0">
    <meaning>Misses for a fixed amount of work, so it compares across programs. Lower is better.</meaning>
    <formula>1000 * PAPI_L3_TCM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l1i_mpki" description="Level 1 instruction cache misses per 1,000 instructions" min="0">
    <meaning>High where the hot code is too large, or too scattered, for the cache.</meaning>
    <formula>1000 * PAPI_L1_ICM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l1_demand_mpki" description="Level 1 demand misses per 1,000 instructions" min="0">
    <meaning>The misses that no prefetcher hid, and so the ones that the program waits for.</meaning>
    <formula>1000 * l1-demand-misses / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l2_demand_mpki" description="Level 2 demand misses per 1,000 instructions" min="0">
    <meaning>The misses that no prefetcher hid, and so the ones that the program waits for.</meaning>
    <formula>1000 * l2-demand-misses / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l3_demand_mpki" description="Level 3 demand misses per 1,000 instructions" min="0">
    <meaning>The misses that no prefetcher hid, and so the ones that the program waits for.</meaning>
    <formula>1000 * l3-demand-misses / PAPI_TOT_INS</formula>
  </metric>
  <metric name="l1_bandwidth" description="Bandwidth into the level 1 cache, MB per wall-clock second" min="0">
    <meaning>What this cache's misses pulled in. Near the machine's limit, more cores will not help.</meaning>
    <formula>PAPI_L1_TCM * l1cacheline / wallsecs / 1e6</formula>
    <formula>PAPI_L1_DCM * l1cacheline / wallsecs / 1e6</formula>
  </metric>
  <metric name="l2_bandwidth" description="Bandwidth into the level 2 cache, MB per wall-clock second" min="0">
    <meaning>What this cache's misses pulled in. Near the machine's limit, more cores will not help.</meaning>
    <formula>l2-misses * l2cacheline / wallsecs / 1e6</formula>
    <formula>PAPI_L2_TCM * l2cacheline / wallsecs / 1e6</formula>
    <formula>PAPI_L2_DCM * l2cacheline / wallsecs / 1e6</formula>
  </metric>
  <metric name="l3_bandwidth" description="Bandwidth into the level 3 cache, MB per wall-clock second" min="0">
    <meaning>What this cache's misses pulled in. Near the machine's limit, more cores will not help.</meaning>
    <formula>PAPI_L3_TCM * l3cacheline / wallsecs / 1e6</formula>
    <formula>PAPI_L3_DCM * l3cacheline / wallsecs / 1e6</formula>
  </metric>
  <metric name="dtlb_mpki" description="Data TLB misses per 1,000 instructions" min="0">
    <meaning>High where many pages are in use at once; huge pages may help.</meaning>
    <formula>1000 * PAPI_TLB_DM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="itlb_mpki" description="Instruction TLB misses per 1,000 instructions" min="0">
    <meaning>High where many pages are in use at once; huge pages may help.</meaning>
    <formula>1000 * PAPI_TLB_IM / PAPI_TOT_INS</formula>
  </metric>
  <metric name="branch_share" description="Branches per instruction" min="0" max="1">
    <meaning>How much of the work is deciding what to do next.</meaning>
    <formula>PAPI_BR_INS / PAPI_TOT_INS</formula>
  </metric>
  <metric name="branch_miss_percent" description="Branches mispredicted, %" min="0" max="100">
    <meaning>Each wrong guess discards the work begun after it. Lower is better.</meaning>
    <formula>100 * PAPI_BR_MSP / PAPI_BR_INS</formula>
    <formula>100 * PAPI_BR_MSP / PAPI_BR_CN</formula>
    <formula>100 * PAPI_BR_MSP / (PAPI_BR_MSP + PAPI_BR_PRC)</formula>
  </metric>
  <metric name="branch_mpki" description="Mispredicted branches per 1,000 instructions" min="0">
    <meaning>Each wrong guess discards the work begun after it. Lower is better.</meaning>
    <formula>1000 * PAPI_BR_MSP / PAPI_TOT_INS</formula>
  </metric>
  <metric name="mflops_cpu" description="MFLOPS, by CPU time" min="0">
    <meaning>Millions of floating-point operations a second.</meaning>
    <formula>PAPI_FP_OPS / cpusecs / 1e6</formula>
    <formula>(PAPI_DP_OPS + PAPI_SP_OPS) / cpusecs / 1e6</formula>
  </metric>
  <metric name="mflops" description="MFLOPS, by the wall clock" min="0">
    <meaning>Millions of floating-point operations a second.</meaning>
    <formula>PAPI_FP_OPS / wallsecs / 1e6</formula>
    <formula>(PAPI_DP_OPS + PAPI_SP_OPS) / wallsecs / 1e6</formula>
  </metric>
  <metric name="gflops" description="GFLOP/s, by CPU time" min="0">
    <meaning>Billions of floating-point operations a second, on one core.</meaning>
    <formula>PAPI_FP_OPS / cpusecs / 1e9</formula>
    <formula>(PAPI_DP_OPS + PAPI_SP_OPS) / cpusecs / 1e9</formula>
  </metric>
  <metric name="memory_bandwidth" description="Bandwidth from memory, GB per CPU second" min="0">
    <meaning>What the misses of level 3 pulled in, on one core. Lines written back are not counted.</meaning>
    <formula>PAPI_L3_TCM * l3cacheline / cpusecs / 1e9</formula>
  </metric>
  <metric name="flops_per_byte" description="Floating-point operations per byte from memory" min="0">
    <meaning>Arithmetic intensity. Below a few, memory limits the speed before arithmetic does.</meaning>
    <formula>PAPI_FP_OPS / (PAPI_L3_TCM * l3cacheline)</formula>
    <formula>(PAPI_DP_OPS + PAPI_SP_OPS) / (PAPI_L3_TCM * l3cacheline)</formula>
  </metric>
  <metric name="mips_cpu" description="MIPS, by CPU time" min="0">
    <meaning>Millions of instructions a second.</meaning>
    <formula>PAPI_TOT_INS / cpusecs / 1e6</formula>
  </metric>
  <metric name="mips" description="MIPS, by the wall clock" min="0">
    <meaning>Millions of instructions a second.</meaning>
    <formula>PAPI_TOT_INS / wallsecs / 1e6</formula>
  </metric>
  <metric name="cpu_seconds" description="CPU time, seconds" min="0">
    <meaning>Time spent running, summed over the threads.</meaning>
    <formula>cpusecs</formula>
  </metric>
  <metric name="wall_seconds" description="Wall-clock time, seconds" min="0">
    <meaning>Time from start to end, waiting included.</meaning>
    <formula>wallsecs</formula>
  </metric>
  <metric name="cpu_percent" description="CPU utilisation, % of one CPU" min="0">
    <meaning>Below 100, the program waited; above it, threads ran in parallel.</meaning>
    <formula>100 * cpusecs / wallsecs</formula>
  </metric>
</metrics>
