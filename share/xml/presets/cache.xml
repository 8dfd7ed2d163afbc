<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_eventlist class="PAPI">
  <description>Hit rates and line reuse of the level 1 and 2 data caches</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_L1_DCA"/>
  <ps_hwpc_event type="preset" name="PAPI_L1_DCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L2_DCA"/>
  <ps_hwpc_event type="preset" name="PAPI_L2_DCM"/>
  <ps_hwpc_event type="preset" name="l2-accesses"/>
  <ps_hwpc_event type="preset" name="l2-misses"/>
</ps_hwpc_eventlist>
