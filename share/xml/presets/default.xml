<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_eventlist class="PAPI">
  <description>An overview: times, faults, and the main hardware events</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_CYC"/>
  <ps_hwpc_event type="preset" name="PAPI_TOT_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_BR_INS"/>
  <ps_hwpc_event type="preset" name="PAPI_BR_MSP"/>
  <ps_hwpc_event type="preset" name="PAPI_L1_DCM"/>
  <ps_hwpc_event type="preset" name="PAPI_L2_TCM"/>
  <ps_hwpc_event type="native" name="task-clock"/>
  <ps_hwpc_event type="native" name="page-faults"/>
  <ps_hwpc_event type="native" name="context-switches"/>
</ps_hwpc_eventlist>
