bin_PROGRAMS += bin/psinv
bin_psinv_SOURCES = psinv/main.cpp
nodist_bin_psinv_SOURCES = unity/psinv.cpp
bin_psinv_LDADD = libpshwpc/libcore.la $(TOOL_LIBS)
