<?xml version="1.0" encoding="UTF-8"?>
<!--
  PAPI's presets, and how to count those that the installed PAPI does not define for a CPU; and
  pskit's own events, whose names are in lower case.

  perf      perf's names for the same event
  nearest   the preset to count in its place, under that preset's own name
  try       a sum of native events, perf's names or raw codes; the first that works is used.
            On Intel, the kernel's cache-references are requests to the last level, so they are
            level 2 misses where there is a level 3. Arm's PMUs list which of the codes below r40,
            and from r4000 to r403f, they have.
    cpu     limits it to some lines or generations; "skylake+" is that and the later ones:
              intel    haswell broadwell skylake icelake sapphirerapids (to Granite Rapids)
              amd-zen  zen1 zen2 zen3 zen4 zen5 (and 6)
              arm      neoverse-n1 neoverse-v1 neoverse-n2 (and V2, N3, V3)
    caveat  how it departs from the description; the report says so
  simulate  a sum of a simulator's counters; the first that it has is used. Ir is instructions, Dr and Dw
            reads and writes, Fd and Fs double and single operations; Bc, Bu and Bi conditional,
            unconditional and indirect branches, Bcm and Bim those mispredicted. At level 2, I2mr, D2mr
            and D2mw are the fetches, reads and writes that miss, and D2md the demand misses.
-->
<events>
  <event name="PAPI_TOT_CYC" description="Total cycles" perf="cycles cpu-cycles">
    <try>cycles</try>
  </event>
  <event name="PAPI_REF_CYC" description="Cycles of the constant reference clock" perf="ref-cycles">
    <try>ref-cycles</try>
  </event>
  <event name="PAPI_TOT_INS" description="Instructions completed" perf="instructions">
    <try>instructions</try>
    <simulate>Ir</simulate>
  </event>
  <event name="PAPI_TOT_IIS" description="Instructions issued"/>
  <event name="PAPI_LD_INS" description="Load instructions">
    <try cpu="intel">MEM_INST_RETIRED:ALL_LOADS</try>
    <try cpu="arm">r06</try>
    <try cpu="haswell+">r81d0</try>
    <try cpu="neoverse-n1+" caveat="this CPU also counts those that were speculated and then dropped.">r70</try>
    <simulate caveat="the simulator counts reads of memory, of which one instruction can make several.">Dr</simulate>
  </event>
  <event name="PAPI_SR_INS" description="Store instructions">
    <try cpu="intel">MEM_INST_RETIRED:ALL_STORES</try>
    <try cpu="arm">r07</try>
    <try cpu="haswell+">r82d0</try>
    <try cpu="neoverse-n1+" caveat="this CPU also counts those that were speculated and then dropped.">r71</try>
    <simulate caveat="the simulator counts writes to memory, of which one instruction can make several.">Dw</simulate>
  </event>
  <event name="PAPI_LST_INS" description="Load and store instructions">
    <try cpu="intel">MEM_INST_RETIRED:ALL_LOADS + MEM_INST_RETIRED:ALL_STORES</try>
    <try cpu="arm">r06 + r07</try>
    <try cpu="haswell+">r81d0 + r82d0</try>
    <try cpu="neoverse-n1+" caveat="this CPU also counts those that were speculated and then dropped.">r70 + r71</try>
    <simulate caveat="the simulator counts accesses to memory, of which one instruction can make several.">Dr + Dw</simulate>
  </event>
  <event name="PAPI_INT_INS" description="Integer instructions"/>
  <event name="PAPI_SYC_INS" description="Synchronizing instructions"/>
  <event name="PAPI_VEC_INS" description="Vector instructions, which may include integer ones"/>
  <event name="PAPI_BR_INS" description="Branch instructions" perf="branches branch-instructions">
    <try cpu="arm">r21</try>
    <try>branches</try>
    <simulate>Bc + Bu</simulate>
    <simulate caveat="callgrind sees conditional and indirect branches, but no returns, direct calls or direct jumps.">Bc + Bi</simulate>
  </event>
  <event name="PAPI_BR_CN" description="Conditional branches">
    <try cpu="intel">BR_INST_RETIRED:COND</try>
    <try cpu="amd-zen">rd1</try>
    <try cpu="haswell broadwell skylake">r01c4</try>
    <try cpu="icelake+">r11c4</try>
    <simulate>Bc</simulate>
  </event>
  <event name="PAPI_BR_UCN" description="Unconditional branches">
    <simulate>Bu</simulate>
  </event>
  <event name="PAPI_BR_TKN" description="Conditional branches taken"/>
  <event name="PAPI_BR_NTK" description="Conditional branches not taken"/>
  <event name="PAPI_BR_MSP" description="Mispredicted branches" perf="branch-misses">
    <try cpu="arm">r22</try>
    <try>branch-misses</try>
    <simulate>Bcm + Bim</simulate>
  </event>
  <event name="PAPI_BR_PRC" description="Correctly predicted conditional branches">
    <simulate>Bc - Bcm</simulate>
  </event>
  <event name="PAPI_BTAC_M" description="Misses in the cache of branch targets"/>
  <event name="PAPI_L1_DCM" description="Level 1 data cache misses">
    <try cpu="intel">L1D:REPLACEMENT</try>
    <try cpu="amd-zen">REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S:CHANGE_TO_X</try>
    <try cpu="amd-zen">re060</try>
    <try cpu="arm">r03</try>
    <try cpu="haswell+">r0151</try>
    <simulate>D1mr + D1mw</simulate>
  </event>
  <event name="PAPI_L1_DCH" description="Level 1 data cache hits">
    <simulate>Dr + Dw - D1mr - D1mw</simulate>
  </event>
  <event name="PAPI_L1_DCA" description="Level 1 data cache accesses">
    <try cpu="intel">MEM_INST_RETIRED:ALL_LOADS + MEM_INST_RETIRED:ALL_STORES</try>
    <try cpu="amd-zen">r0729</try>
    <try cpu="arm">r04</try>
    <try cpu="haswell+">r81d0 + r82d0</try>
    <simulate>Dr + Dw</simulate>
  </event>
  <event name="PAPI_L1_DCR" description="Level 1 data cache reads">
    <try>L1-dcache-loads</try>
    <simulate>Dr</simulate>
  </event>
  <event name="PAPI_L1_DCW" description="Level 1 data cache writes">
    <try>L1-dcache-stores</try>
    <simulate>Dw</simulate>
  </event>
  <event name="PAPI_L1_ICM" description="Level 1 instruction cache misses">
    <try>L1-icache-load-misses</try>
    <simulate>I1mr</simulate>
  </event>
  <event name="PAPI_L1_ICH" description="Level 1 instruction cache hits"/>
  <event name="PAPI_L1_ICA" description="Level 1 instruction cache accesses">
    <try cpu="arm">r14</try>
  </event>
  <event name="PAPI_L1_ICR" description="Level 1 instruction cache reads"/>
  <event name="PAPI_L1_ICW" description="Level 1 instruction cache writes"/>
  <event name="PAPI_L1_TCM" description="Level 1 cache misses" nearest="PAPI_L1_DCM">
    <simulate>I1mr + D1mr + D1mw</simulate>
  </event>
  <event name="PAPI_L1_TCH" description="Level 1 cache hits"/>
  <event name="PAPI_L1_TCA" description="Level 1 cache accesses"/>
  <event name="PAPI_L1_TCR" description="Level 1 cache reads"/>
  <event name="PAPI_L1_TCW" description="Level 1 cache writes"/>
  <event name="PAPI_L1_LDM" description="Loads that miss the level 1 cache">
    <try>L1-dcache-load-misses</try>
    <simulate>D1mr</simulate>
  </event>
  <event name="PAPI_L1_STM" description="Stores that miss the level 1 cache">
    <simulate>D1mw</simulate>
  </event>
  <event name="PAPI_L2_DCM" description="Level 2 data cache misses" nearest="PAPI_L2_TCM">
    <try cpu="amd-zen">r0864</try>
    <try cpu="arm">r17</try>
    <try cpu="haswell+">r3f24 - r2424</try>
    <simulate>D2mr + D2mw</simulate>
  </event>
  <event name="PAPI_L2_DCH" description="Level 2 data cache hits">
    <try cpu="amd-zen">rf064</try>
    <simulate>D1mr + D1mw - D2mr - D2mw</simulate>
  </event>
  <event name="PAPI_L2_DCA" description="Level 2 data cache accesses">
    <try cpu="amd-zen">rf864</try>
    <try cpu="arm">r16</try>
    <try cpu="haswell+">rff24 - re424</try>
    <simulate>D1mr + D1mw</simulate>
  </event>
  <event name="PAPI_L2_DCR" description="Level 2 data cache reads">
    <simulate>D1mr</simulate>
  </event>
  <event name="PAPI_L2_DCW" description="Level 2 data cache writes">
    <simulate>D1mw</simulate>
  </event>
  <event name="PAPI_L2_ICM" description="Level 2 instruction cache misses">
    <try cpu="intel">L2_RQSTS:CODE_RD_MISS</try>
    <try cpu="amd-zen">r0164</try>
    <try cpu="haswell+">r2424</try>
    <simulate>I2mr</simulate>
  </event>
  <event name="PAPI_L2_ICH" description="Level 2 instruction cache hits">
    <simulate>I1mr - I2mr</simulate>
  </event>
  <event name="PAPI_L2_ICA" description="Level 2 instruction cache accesses">
    <simulate>I1mr</simulate>
  </event>
  <event name="PAPI_L2_ICR" description="Level 2 instruction cache reads"/>
  <event name="PAPI_L2_ICW" description="Level 2 instruction cache writes"/>
  <event name="PAPI_L2_TCM" description="Level 2 cache misses" nearest="PAPI_L2_DCM">
    <try cpu="intel" needs-cache-level="3">cache-references</try>
    <try cpu="amd-zen">r0964</try>
    <simulate>I2mr + D2mr + D2mw</simulate>
  </event>
  <event name="PAPI_L2_TCH" description="Level 2 cache hits"/>
  <event name="PAPI_L2_TCA" description="Level 2 cache accesses" nearest="PAPI_L2_DCA">
    <try cpu="intel">L2_RQSTS:REFERENCES</try>
    <try cpu="amd-zen">rff64</try>
    <try cpu="haswell+">rff24</try>
    <simulate>I1mr + D1mr + D1mw</simulate>
  </event>
  <event name="PAPI_L2_TCR" description="Level 2 cache reads"/>
  <event name="PAPI_L2_TCW" description="Level 2 cache writes"/>
  <event name="PAPI_L2_LDM" description="Loads that miss the level 2 cache">
    <simulate>D2mr</simulate>
  </event>
  <event name="PAPI_L2_STM" description="Stores that miss the level 2 cache">
    <simulate>D2mw</simulate>
  </event>
  <event name="PAPI_L3_DCM" description="Level 3 data cache misses" nearest="PAPI_L3_TCM">
    <simulate>D3mr + D3mw</simulate>
  </event>
  <event name="PAPI_L3_DCH" description="Level 3 data cache hits"/>
  <event name="PAPI_L3_DCA" description="Level 3 data cache accesses"/>
  <event name="PAPI_L3_DCR" description="Level 3 data cache reads"/>
  <event name="PAPI_L3_DCW" description="Level 3 data cache writes"/>
  <event name="PAPI_L3_ICM" description="Level 3 instruction cache misses">
    <simulate>I3mr</simulate>
  </event>
  <event name="PAPI_L3_ICH" description="Level 3 instruction cache hits"/>
  <event name="PAPI_L3_ICA" description="Level 3 instruction cache accesses"/>
  <event name="PAPI_L3_ICR" description="Level 3 instruction cache reads"/>
  <event name="PAPI_L3_ICW" description="Level 3 instruction cache writes"/>
  <event name="PAPI_L3_TCM" description="Level 3 cache misses">
    <try cpu="intel" needs-cache-level="3">cache-misses</try>
    <try cpu="arm">r2a</try>
    <simulate>I3mr + D3mr + D3mw</simulate>
  </event>
  <event name="PAPI_L3_TCH" description="Level 3 cache hits"/>
  <event name="PAPI_L3_TCA" description="Level 3 cache accesses">
    <try cpu="intel" needs-cache-level="3">cache-references</try>
    <try cpu="arm">r2b</try>
  </event>
  <event name="PAPI_L3_TCR" description="Level 3 cache reads"/>
  <event name="PAPI_L3_TCW" description="Level 3 cache writes"/>
  <event name="PAPI_L3_LDM" description="Loads that miss the level 3 cache">
    <simulate>D3mr</simulate>
  </event>
  <event name="PAPI_L3_STM" description="Stores that miss the level 3 cache">
    <simulate>D3mw</simulate>
  </event>
  <event name="l1-demand-misses" description="Loads that miss level 1 and were not prefetched" nearest="PAPI_L1_DCM">
    <try cpu="intel">MEM_LOAD_RETIRED:L1_MISS</try>
    <try cpu="haswell+">r08d1</try>
    <try cpu="zen2" caveat="this CPU counts the misses of stores too.">r5b43</try>
    <try cpu="zen3" caveat="this CPU counts the misses of stores too.">r5f43</try>
    <try cpu="zen4+" caveat="this CPU counts the misses of stores too.">rdf43</try>
    <try cpu="arm">r39</try>
    <try cpu="neoverse-n1" caveat="this CPU may count its level 1 prefetches too.">r42</try>
    <simulate>D1md</simulate>
  </event>
  <event name="l2-demand-misses" description="Loads that miss level 2 and were not prefetched" nearest="PAPI_L2_DCM">
    <try cpu="intel">MEM_LOAD_RETIRED:L2_MISS</try>
    <try cpu="haswell+">r10d1</try>
    <try cpu="zen2" caveat="this CPU counts the misses of stores too.">r5a43</try>
    <try cpu="zen3" caveat="this CPU counts the misses of stores too.">r5e43</try>
    <try cpu="zen4+" caveat="this CPU counts the misses of stores too.">rde43</try>
    <try cpu="arm">r4009</try>
    <try cpu="neoverse-n1+" caveat="this CPU may count its level 1 prefetches too.">r52</try>
    <simulate>D2md</simulate>
  </event>
  <event name="l3-demand-misses" description="Loads that miss level 3 and were not prefetched" nearest="PAPI_L3_TCM">
    <try cpu="intel">MEM_LOAD_RETIRED:L3_MISS</try>
    <try cpu="haswell+">r20d1</try>
    <try cpu="zen2" caveat="this CPU counts the misses of stores too.">r5843</try>
    <try cpu="zen3" caveat="this CPU counts the misses of stores too.">r5c43</try>
    <try cpu="zen4+" caveat="this CPU counts the misses of stores too.">rdc43</try>
    <try cpu="arm">r400b</try>
    <simulate>D3md</simulate>
  </event>
  <event name="l2-accesses" description="Level 2 cache accesses, with prefetches">
    <try cpu="intel">L2_RQSTS:REFERENCES</try>
    <try cpu="haswell+">rff24</try>
    <try cpu="zen1 zen2 zen3 zen4">r0964 + rff71 + rff72 + rf664 + rff70</try>
    <try cpu="zen5+">r0964 + r1f71 + r1f72 + rf664 + r1f70</try>
    <try cpu="arm" caveat="whether prefetches are included depends on the Arm core.">r16</try>
    <simulate>I1mr + D1mr + D1mw</simulate>
  </event>
  <event name="l2-misses" description="Level 2 cache misses, with prefetches">
    <try cpu="intel">L2_RQSTS:MISS</try>
    <try cpu="haswell+">r3f24</try>
    <try cpu="zen1 zen2 zen3 zen4">r0964 + rff71 + rff72</try>
    <try cpu="zen5+">r0964 + r1f71 + r1f72</try>
    <try cpu="arm" caveat="whether prefetches are included depends on the Arm core.">r17</try>
    <simulate>I2mr + D2mr + D2mw</simulate>
  </event>
  <event name="PAPI_PRF_DM" description="Data prefetches that miss the cache"/>
  <event name="PAPI_CA_SNP" description="Snoop requests"/>
  <event name="PAPI_CA_SHR" description="Requests to own a shared cache line"/>
  <event name="PAPI_CA_CLN" description="Requests to own a clean cache line"/>
  <event name="PAPI_CA_INV" description="Requests to invalidate a cache line"/>
  <event name="PAPI_CA_ITV" description="Requests for a cache line that another cache must supply"/>
  <event name="PAPI_TLB_DM" description="Data TLB misses">
    <try cpu="intel">DTLB_LOAD_MISSES:WALK_COMPLETED + DTLB_STORE_MISSES:WALK_COMPLETED</try>
    <try cpu="haswell broadwell skylake icelake">r0e08 + r0e49</try>
    <try cpu="sapphirerapids">r0e12 + r0e13</try>
    <try cpu="amd-zen">rf045</try>
    <try cpu="arm">r2d</try>
    <try cpu="arm" caveat="this CPU counts the misses of its first TLB, most of which the second one serves.">r05</try>
  </event>
  <event name="PAPI_TLB_IM" description="Instruction TLB misses">
    <try cpu="intel">ITLB_MISSES:WALK_COMPLETED</try>
    <try cpu="haswell broadwell skylake icelake">r0e85</try>
    <try cpu="sapphirerapids">r0e11</try>
    <try cpu="arm">r35</try>
    <try>iTLB-load-misses</try>
  </event>
  <event name="PAPI_TLB_TL" description="TLB misses" nearest="PAPI_TLB_DM"/>
  <event name="PAPI_TLB_SD" description="TLB shootdowns"/>
  <event name="PAPI_CSR_FAL" description="Conditional stores that failed"/>
  <event name="PAPI_CSR_SUC" description="Conditional stores that succeeded"/>
  <event name="PAPI_CSR_TOT" description="Conditional stores"/>
  <event name="PAPI_BRU_IDL" description="Cycles with the branch units idle"/>
  <event name="PAPI_FXU_IDL" description="Cycles with the integer units idle"/>
  <event name="PAPI_FPU_IDL" description="Cycles with the floating-point units idle"/>
  <event name="PAPI_LSU_IDL" description="Cycles with the load and store units idle"/>
  <event name="PAPI_MEM_SCY" description="Cycles stalled on memory"/>
  <event name="PAPI_MEM_RCY" description="Cycles stalled on reads of memory"/>
  <event name="PAPI_MEM_WCY" description="Cycles stalled on writes to memory"/>
  <event name="PAPI_RES_STL" description="Cycles stalled on any resource"/>
  <event name="PAPI_FP_STAL" description="Cycles with the floating-point units stalled"/>
  <event name="PAPI_STL_ICY" description="Cycles that issued no instruction"/>
  <event name="PAPI_FUL_ICY" description="Cycles that issued all they could"/>
  <event name="PAPI_STL_CCY" description="Cycles that completed no instruction"/>
  <event name="PAPI_FUL_CCY" description="Cycles that completed all they could"/>
  <event name="PAPI_HW_INT" description="Hardware interrupts"/>
  <event name="PAPI_FP_INS" description="Floating-point instructions"/>
  <event name="PAPI_FMA_INS" description="Fused multiply-add instructions"/>
  <event name="PAPI_FML_INS" description="Floating-point multiplications"/>
  <event name="PAPI_FAD_INS" description="Floating-point additions"/>
  <event name="PAPI_FDV_INS" description="Floating-point divisions"/>
  <event name="PAPI_FSQ_INS" description="Floating-point square roots"/>
  <event name="PAPI_FNV_INS" description="Floating-point reciprocals"/>
  <event name="PAPI_VEC_SP" description="Single-precision vector instructions"/>
  <event name="PAPI_VEC_DP" description="Double-precision vector instructions"/>
  <event name="PAPI_FP_OPS" description="Floating-point operations">
    <try cpu="amd-zen">RETIRED_SSE_AVX_FLOPS:ANY</try>
    <try cpu="skylake+">
      r01c7 + 2 * r04c7 + 4 * r10c7 + 8 * r40c7 +
      r02c7 + 4 * r08c7 + 8 * r20c7 + 16 * r80c7
    </try>
    <try cpu="broadwell">r01c7 + 2 * r04c7 + 4 * r10c7 + r02c7 + 4 * r08c7 + 8 * r20c7</try>
    <try cpu="zen1">rff03</try>
    <try cpu="zen2 zen3 zen5">r0f03</try>
    <try cpu="zen4">r1f03</try>
    <try cpu="neoverse-v1" caveat="this CPU also counts those that were speculated and then dropped.">r80c1 + 2 * r80c0</try>
    <try cpu="neoverse-n2" caveat="this CPU also counts those that were speculated and then dropped.">r80c1 + r80c0</try>
    <simulate>Fd + Fs</simulate>
  </event>
  <event name="PAPI_DP_OPS" description="Double-precision operations, with each element of a vector counted">
    <try cpu="intel">
      FP_ARITH_INST_RETIRED:SCALAR_DOUBLE +
      2 * FP_ARITH_INST_RETIRED:128B_PACKED_DOUBLE +
      4 * FP_ARITH_INST_RETIRED:256B_PACKED_DOUBLE +
      8 * FP_ARITH_INST_RETIRED:512B_PACKED_DOUBLE
    </try>
    <try cpu="skylake+">r01c7 + 2 * r04c7 + 4 * r10c7 + 8 * r40c7</try>
    <try cpu="broadwell">r01c7 + 2 * r04c7 + 4 * r10c7</try>
    <try cpu="zen1">rf003</try>
    <try cpu="zen5">r8f03 + raf03</try>
    <simulate>Fd</simulate>
  </event>
  <event name="PAPI_SP_OPS" description="Single-precision operations, with each element of a vector counted">
    <try cpu="intel">
      FP_ARITH_INST_RETIRED:SCALAR_SINGLE +
      4 * FP_ARITH_INST_RETIRED:128B_PACKED_SINGLE +
      8 * FP_ARITH_INST_RETIRED:256B_PACKED_SINGLE +
      16 * FP_ARITH_INST_RETIRED:512B_PACKED_SINGLE
    </try>
    <try cpu="skylake+">r02c7 + 4 * r08c7 + 8 * r20c7 + 16 * r80c7</try>
    <try cpu="broadwell">r02c7 + 4 * r08c7 + 8 * r20c7</try>
    <try cpu="zen1">r0f03</try>
    <try cpu="zen5">r4f03 + r6f03</try>
    <simulate>Fs</simulate>
  </event>
</events>
