<?xml version="1.0" encoding="UTF-8"?>
<!--
  The metrics that psprocess derives from counts. Each is shown where the report has its inputs.
  Where a name has several formulas, the first that the report allows is used.
-->
<metrics>
  <ps_hwpc_metric name="ipc" description="Instructions per cycle"
    formula="PAPI_TOT_INS / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="issued_per_cycle" description="Instructions issued per cycle"
    formula="PAPI_TOT_IIS / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="flops_per_cycle" description="Floating-point operations per cycle"
    formula="PAPI_FP_OPS / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="flops_per_cycle" description="Floating-point operations per cycle"
    formula="(PAPI_DP_OPS + PAPI_SP_OPS) / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="fp_ins_per_cycle" description="Floating-point instructions per cycle"
    formula="PAPI_FP_INS / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="vector_per_cycle" description="Vector instructions per cycle"
    formula="PAPI_VEC_INS / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="loads_stores_per_cycle" description="Loads and stores per cycle"
    formula="PAPI_LST_INS / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="loads_stores_per_cycle" description="Loads and stores per cycle"
    formula="(PAPI_LD_INS + PAPI_SR_INS) / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="stalled_percent" description="Cycles stalled on any resource, %"
    formula="100 * PAPI_RES_STL / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="no_issue_percent" description="Cycles that issued no instruction, %"
    formula="100 * PAPI_STL_ICY / PAPI_TOT_CYC"/>
  <ps_hwpc_metric name="flops_per_instruction" description="Floating-point operations per instruction"
    formula="PAPI_FP_OPS / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="flops_per_instruction" description="Floating-point operations per instruction"
    formula="(PAPI_DP_OPS + PAPI_SP_OPS) / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="l1d_hit_rate" description="Level 1 data cache hit rate"
    formula="1 - PAPI_L1_DCM / PAPI_L1_DCA"/>
  <ps_hwpc_metric name="l1d_hit_rate" description="Level 1 data cache hit rate"
    formula="1 - PAPI_L1_DCM / PAPI_LST_INS"/>
  <ps_hwpc_metric name="l1d_hit_rate" description="Level 1 data cache hit rate"
    formula="1 - PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)"/>
  <ps_hwpc_metric name="l1d_miss_rate" description="Level 1 data cache miss rate"
    formula="PAPI_L1_DCM / PAPI_L1_DCA"/>
  <ps_hwpc_metric name="l1d_miss_rate" description="Level 1 data cache miss rate"
    formula="PAPI_L1_DCM / PAPI_LST_INS"/>
  <ps_hwpc_metric name="l1d_miss_rate" description="Level 1 data cache miss rate"
    formula="PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)"/>
  <ps_hwpc_metric name="l1d_line_reuse" description="Level 1 data cache line reuse: hits for each miss"
    formula="(PAPI_L1_DCA - PAPI_L1_DCM) / PAPI_L1_DCM"/>
  <ps_hwpc_metric name="l1d_line_reuse" description="Level 1 data cache line reuse: hits for each miss"
    formula="(PAPI_LST_INS - PAPI_L1_DCM) / PAPI_L1_DCM"/>
  <ps_hwpc_metric name="l1d_line_reuse" description="Level 1 data cache line reuse: hits for each miss"
    formula="((PAPI_LD_INS + PAPI_SR_INS) - PAPI_L1_DCM) / PAPI_L1_DCM"/>
  <ps_hwpc_metric name="l1d_mpki" description="Level 1 data cache misses per 1,000 instructions"
    formula="1000 * PAPI_L1_DCM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="l2d_hit_rate" description="Level 2 data cache hit rate"
    formula="1 - PAPI_L2_DCM / PAPI_L2_DCA"/>
  <ps_hwpc_metric name="l2d_hit_rate" description="Level 2 data cache hit rate"
    formula="1 - PAPI_L2_DCM / (PAPI_L2_DCH + PAPI_L2_DCM)"/>
  <ps_hwpc_metric name="l2d_miss_rate" description="Level 2 data cache miss rate"
    formula="PAPI_L2_DCM / PAPI_L2_DCA"/>
  <ps_hwpc_metric name="l2d_miss_rate" description="Level 2 data cache miss rate"
    formula="PAPI_L2_DCM / (PAPI_L2_DCH + PAPI_L2_DCM)"/>
  <ps_hwpc_metric name="l2d_line_reuse" description="Level 2 data cache line reuse: hits for each miss"
    formula="(PAPI_L2_DCA - PAPI_L2_DCM) / PAPI_L2_DCM"/>
  <ps_hwpc_metric name="l2d_line_reuse" description="Level 2 data cache line reuse: hits for each miss"
    formula="((PAPI_L2_DCH + PAPI_L2_DCM) - PAPI_L2_DCM) / PAPI_L2_DCM"/>
  <ps_hwpc_metric name="l2d_mpki" description="Level 2 data cache misses per 1,000 instructions"
    formula="1000 * PAPI_L2_DCM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="l2_hit_rate" description="Level 2 cache hit rate"
    formula="1 - PAPI_L2_TCM / PAPI_L2_TCA"/>
  <ps_hwpc_metric name="l2_miss_rate" description="Level 2 cache miss rate"
    formula="PAPI_L2_TCM / PAPI_L2_TCA"/>
  <ps_hwpc_metric name="l2_line_reuse" description="Level 2 cache line reuse: hits for each miss"
    formula="(PAPI_L2_TCA - PAPI_L2_TCM) / PAPI_L2_TCM"/>
  <ps_hwpc_metric name="l2_mpki" description="Level 2 cache misses per 1,000 instructions"
    formula="1000 * PAPI_L2_TCM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="l3_hit_rate" description="Level 3 cache hit rate"
    formula="1 - PAPI_L3_TCM / PAPI_L3_TCA"/>
  <ps_hwpc_metric name="l3_miss_rate" description="Level 3 cache miss rate"
    formula="PAPI_L3_TCM / PAPI_L3_TCA"/>
  <ps_hwpc_metric name="l3_line_reuse" description="Level 3 cache line reuse: hits for each miss"
    formula="(PAPI_L3_TCA - PAPI_L3_TCM) / PAPI_L3_TCM"/>
  <ps_hwpc_metric name="l3_mpki" description="Level 3 cache misses per 1,000 instructions"
    formula="1000 * PAPI_L3_TCM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="l1i_mpki" description="Level 1 instruction cache misses per 1,000 instructions"
    formula="1000 * PAPI_L1_ICM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="l1_bandwidth" description="Bandwidth into the level 1 cache, MB per wall-clock second"
    formula="PAPI_L1_TCM * l1cacheline / wallsecs / 1e6"/>
  <ps_hwpc_metric name="l1_bandwidth" description="Bandwidth into the level 1 cache, MB per wall-clock second"
    formula="PAPI_L1_DCM * l1cacheline / wallsecs / 1e6"/>
  <ps_hwpc_metric name="l2_bandwidth" description="Bandwidth into the level 2 cache, MB per wall-clock second"
    formula="PAPI_L2_TCM * l2cacheline / wallsecs / 1e6"/>
  <ps_hwpc_metric name="l2_bandwidth" description="Bandwidth into the level 2 cache, MB per wall-clock second"
    formula="PAPI_L2_DCM * l2cacheline / wallsecs / 1e6"/>
  <ps_hwpc_metric name="l3_bandwidth" description="Bandwidth into the level 3 cache, MB per wall-clock second"
    formula="PAPI_L3_TCM * l3cacheline / wallsecs / 1e6"/>
  <ps_hwpc_metric name="l3_bandwidth" description="Bandwidth into the level 3 cache, MB per wall-clock second"
    formula="PAPI_L3_DCM * l3cacheline / wallsecs / 1e6"/>
  <ps_hwpc_metric name="dtlb_mpki" description="Data TLB misses per 1,000 instructions"
    formula="1000 * PAPI_TLB_DM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="itlb_mpki" description="Instruction TLB misses per 1,000 instructions"
    formula="1000 * PAPI_TLB_IM / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="branch_share" description="Branches per instruction"
    formula="PAPI_BR_INS / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="branch_miss_percent" description="Branches mispredicted, %"
    formula="100 * PAPI_BR_MSP / PAPI_BR_INS"/>
  <ps_hwpc_metric name="branch_miss_percent" description="Branches mispredicted, %"
    formula="100 * PAPI_BR_MSP / PAPI_BR_CN"/>
  <ps_hwpc_metric name="branch_miss_percent" description="Branches mispredicted, %"
    formula="100 * PAPI_BR_MSP / (PAPI_BR_MSP + PAPI_BR_PRC)"/>
  <ps_hwpc_metric name="branch_mpki" description="Mispredicted branches per 1,000 instructions"
    formula="1000 * PAPI_BR_MSP / PAPI_TOT_INS"/>
  <ps_hwpc_metric name="mflops_cpu" description="MFLOPS, by CPU time"
    formula="PAPI_FP_OPS / cpusecs / 1e6"/>
  <ps_hwpc_metric name="mflops_cpu" description="MFLOPS, by CPU time"
    formula="(PAPI_DP_OPS + PAPI_SP_OPS) / cpusecs / 1e6"/>
  <ps_hwpc_metric name="mflops" description="MFLOPS, by the wall clock"
    formula="PAPI_FP_OPS / wallsecs / 1e6"/>
  <ps_hwpc_metric name="mflops" description="MFLOPS, by the wall clock"
    formula="(PAPI_DP_OPS + PAPI_SP_OPS) / wallsecs / 1e6"/>
  <ps_hwpc_metric name="mips_cpu" description="MIPS, by CPU time"
    formula="PAPI_TOT_INS / cpusecs / 1e6"/>
  <ps_hwpc_metric name="mips" description="MIPS, by the wall clock"
    formula="PAPI_TOT_INS / wallsecs / 1e6"/>
  <ps_hwpc_metric name="cpu_seconds" description="CPU time, seconds"
    formula="cpusecs"/>
  <ps_hwpc_metric name="wall_seconds" description="Wall-clock time, seconds"
    formula="wallsecs"/>
  <ps_hwpc_metric name="cpu_percent" description="CPU utilisation, % of one CPU"
    formula="100 * cpusecs / wallsecs"/>
</metrics>
