if BUILD_PSPROCESS
noinst_LTLIBRARIES += psprocess/libpsprocess.la
bin_PROGRAMS += bin/psprocess
endif

psprocess_libpsprocess_la_SOURCES = \
  psprocess/options.cpp
psprocess_libpsprocess_la_LIBADD = $(BFD_LIBS) $(DW_LIBS) $(ELF_LIBS)

bin_psprocess_SOURCES = psprocess/main.cpp
bin_psprocess_LDADD = psprocess/libpsprocess.la $(TOOL_LIBS)
