<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="PAPI">
  <description>Each function's floating-point operations, and its traffic from memory</description>
  <ps_hwpc_event type="preset" name="PAPI_FP_OPS" threshold="10000000"/>
  <ps_hwpc_event type="preset" name="PAPI_L3_TCM" threshold="100000"/>
</ps_hwpc_profile>
