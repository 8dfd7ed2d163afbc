if BUILD_PSPROCESS
noinst_LTLIBRARIES += psprocess/libpsprocess.la
bin_PROGRAMS += bin/psprocess
endif

nodist_psprocess_libpsprocess_la_SOURCES = \
  unity/psprocess.cpp \
  unity/psprocess-analysis.cpp \
  unity/psprocess-inputs.cpp \
  unity/psprocess-names.cpp \
  unity/psprocess-summary.cpp \
  unity/psprocess-symbols.cpp \
  unity/psprocess-views.cpp
psprocess_libpsprocess_la_LIBADD = $(BFD_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ZLIB_LIBS) -lpthread
include psprocess/html/Makefile.inc

bin_psprocess_SOURCES = psprocess/main.cpp
bin_psprocess_LDADD = psprocess/libpsprocess.la $(TOOL_LIBS)
