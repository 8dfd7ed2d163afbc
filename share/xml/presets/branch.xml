<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_eventlist class="PAPI">
  <description>How often branches are mispredicted</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_BR_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_BR_MSP"/>
</ps_hwpc_eventlist>
