bin_PROGRAMS += bin/psinv
bin_psinv_SOURCES = psinv/main.cpp
nodist_bin_psinv_SOURCES = unity/psinv.cpp
# It always needs the libraries that psrun loads lazily, and so shows packaging tools that pskit does.
bin_psinv_LDFLAGS = -Wl,--no-as-needed
bin_psinv_LDADD = $(PAPI_LIBS) $(PFM_LIBS) $(DW_LIBS) libpsmeasure/libpsmeasure.la $(TOOL_LIBS)
