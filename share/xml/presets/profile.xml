<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="PAPI">
  <description>Where the CPU time goes, by function and line; 1,000 samples a second</description>
  <ps_hwpc_event type="native" name="task-clock" threshold="1000000"/>
</ps_hwpc_profile>
