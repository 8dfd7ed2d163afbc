<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_eventlist class="PAPI">
  <description>Instructions per cycle</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_CYC"/>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
</ps_hwpc_eventlist>
