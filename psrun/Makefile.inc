noinst_LTLIBRARIES += psrun/libpsrun.la
psrun_libpsrun_la_SOURCES = \
  psrun/child.cpp psrun/child.hpp \
  psrun/inheritance.cpp psrun/inheritance.hpp \
  psrun/job.cpp psrun/job.hpp \
  psrun/measurement.cpp psrun/measurement.hpp \
  psrun/notices.cpp psrun/notices.hpp \
  psrun/options.cpp psrun/options.hpp \
  psrun/plan_text.cpp psrun/plan_text.hpp \
  psrun/program.cpp psrun/program.hpp \
  psrun/report_store.cpp psrun/report_store.hpp \
  psrun/resource_monitor.cpp psrun/resource_monitor.hpp \
  psrun/running_process.cpp psrun/running_process.hpp \
  psrun/setup.cpp psrun/setup.hpp \
  psrun/signals.cpp psrun/signals.hpp \
  psrun/subject.hpp \
  psrun/summary.cpp psrun/summary.hpp
psrun_libpsrun_la_LIBADD = $(MD_LIBS)

bin_PROGRAMS += bin/psrun
bin_psrun_SOURCES = psrun/main.cpp
bin_psrun_LDADD = psrun/libpsrun.la libpshwpc/libcore.la $(TOOL_LIBS)
