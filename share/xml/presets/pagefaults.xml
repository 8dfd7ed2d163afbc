<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="PAPI">
  <description>Which lines take page faults</description>
  <ps_hwpc_event type="native" name="page-faults" threshold="100"/>
</ps_hwpc_profile>
