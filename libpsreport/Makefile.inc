noinst_LTLIBRARIES += libpsreport/libpsreport.la

nodist_libpsreport_libpsreport_la_SOURCES = unity/libpsreport.cpp
libpsreport_libpsreport_la_LIBADD = $(XML_LIBS)
