noinst_LTLIBRARIES += libpsreport/libpsreport.la

nodist_libpsreport_libpsreport_la_SOURCES = \
  unity/libpsreport-metrics.cpp \
  unity/libpsreport-model.cpp \
  unity/libpsreport-text.cpp \
  unity/libpsreport-xml.cpp
