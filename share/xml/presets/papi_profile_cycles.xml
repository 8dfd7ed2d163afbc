<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="PAPI">
  <description>Where the cycles go, by function and line</description>
  <ps_hwpc_event type="preset" name="PAPI_TOT_CYC" threshold="2000000"/>
</ps_hwpc_profile>
