<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="itimer" callgraph="dwarf">
  <description>Where each thread runs, queues for a CPU or waits, and for what; a sample every 10 ms</description>
  <ps_hwpc_event type="native" name="ITIMER_REAL" threshold="10000"/>
</ps_hwpc_profile>
