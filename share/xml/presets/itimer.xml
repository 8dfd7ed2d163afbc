<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="itimer">
  <description>Where the CPU time goes; a sample every 10 ms</description>
  <ps_hwpc_event type="native" name="ITIMER_PROF" threshold="10000"/>
</ps_hwpc_profile>
