presetsdir = $(pkgdatadir)/xml/presets
dist_presets_DATA = \
  share/xml/presets/branch.xml \
  share/xml/presets/cache.xml \
  share/xml/presets/default.xml \
  share/xml/presets/flops.xml \
  share/xml/presets/ipc.xml \
  share/xml/presets/itimer.xml \
  share/xml/presets/l2miss.xml \
  share/xml/presets/pagefaults.xml \
  share/xml/presets/papi_profile_cycles.xml \
  share/xml/presets/profile.xml \
  share/xml/presets/tlb.xml \
  share/xml/presets/wallclock.xml

tablesdir = $(pkgdatadir)/xml/data
dist_tables_DATA = share/xml/data/events.xml share/xml/data/metrics.xml

schemasdir = $(pkgdatadir)/xml/schemas
dist_schemas_DATA = \
  share/xml/schemas/budget.xsd \
  share/xml/schemas/config.xsd \
  share/xml/schemas/pskit.xsd \
  share/xml/schemas/report.xsd
