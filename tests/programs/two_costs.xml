<ps_hwpc_profile>
  <ps_hwpc_event name="task-clock" threshold="1000000"/>
  <ps_hwpc_event name="page-faults" threshold="1"/>
  <ps_hwpc_metric name="per_ms" formula="1e6 * page-faults / task-clock"/>
</ps_hwpc_profile>
