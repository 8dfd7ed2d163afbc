noinst_LTLIBRARIES += psrun/libpsrun.la
nodist_psrun_libpsrun_la_SOURCES = unity/psrun.cpp
psrun_libpsrun_la_LIBADD = $(MD_LIBS) -lpthread

bin_PROGRAMS += bin/psrun
bin_psrun_SOURCES = psrun/main.cpp
bin_psrun_LDADD = psrun/libpsrun.la libpsmeasure/libpsmeasure.la $(TOOL_LIBS)
