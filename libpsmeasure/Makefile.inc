noinst_LTLIBRARIES += libpsmeasure/libpsmeasure.la

nodist_libpsmeasure_libpsmeasure_la_SOURCES = \
  unity/libpsmeasure-plan.cpp \
  unity/libpsmeasure-plan-config.cpp \
  unity/libpsmeasure-plan-events.cpp \
  unity/libpsmeasure-record.cpp \
  unity/libpsmeasure-record-data.cpp \
  unity/libpsmeasure-record-output.cpp \
  unity/libpsmeasure-record-pipeline.cpp \
  unity/libpsmeasure-record-processes.cpp \
  unity/libpsmeasure-record-sources.cpp \
  unity/libpsmeasure-record-sources-kernel.cpp \
  unity/libpsmeasure-record-sources-papi.cpp \
  unity/libpsmeasure-record-sources-regions.cpp \
  unity/libpsmeasure-record-sources-simulated.cpp \
  unity/libpsmeasure-record-sources-timer.cpp \
  unity/libpsmeasure-record-unwind.cpp \
  unity/libpsmeasure-record-waits.cpp \
  unity/libpsmeasure-system.cpp
libpsmeasure_libpsmeasure_la_LIBADD = -ldl -lrt
