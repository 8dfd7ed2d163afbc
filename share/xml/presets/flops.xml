<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_eventlist class="PAPI">
  <description>Floating-point operations, per second, per cycle and per byte</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_CYC" optional="yes"/>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_FP_OPS"/>
  <ps_hwpc_event type="preset" name="PAPI_DP_OPS"/>
  <ps_hwpc_event type="preset" name="PAPI_SP_OPS"/>
  <ps_hwpc_event type="preset" name="PAPI_L3_TCM" optional="yes"/>
</ps_hwpc_eventlist>
