<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="PAPI">
  <description>Which lines miss the level 2 cache</description>
  <ps_hwpc_event type="preset" name="PAPI_L2_TCM" threshold="100000"/>
</ps_hwpc_profile>
