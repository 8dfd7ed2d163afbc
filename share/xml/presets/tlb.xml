<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_eventlist class="PAPI">
  <description>Misses in the data and instruction TLBs</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_TLB_DM"/>
  <ps_hwpc_event type="preset" name="PAPI_TLB_IM"/>
</ps_hwpc_eventlist>
