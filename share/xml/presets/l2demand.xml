<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="PAPI">
  <description>Which loads wait for a level 2 miss that no prefetcher hid</description>
  <!-- A prime, so that the samples do not keep step with a loop. -->
  <ps_hwpc_event type="preset" name="l2-demand-misses" threshold="10007"/>
</ps_hwpc_profile>
