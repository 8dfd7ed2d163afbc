bin_PROGRAMS += bin/psinv
bin_psinv_SOURCES = psinv/main.cpp
nodist_bin_psinv_SOURCES = unity/psinv.cpp
# It always needs the libraries that psrun loads lazily, and so shows packaging tools that pskit does.
bin_psinv_LDFLAGS = -Wl,--no-as-needed
bin_psinv_LDADD = $(PAPI_LIBS) $(PFM_LIBS) $(DW_LIBS) libpsmeasure/libpsmeasure.la $(TOOL_LIBS)

agent_PROGRAMS = lib/pskit/check-workloads
lib_pskit_check_workloads_SOURCES = psinv/workloads/workloads.c
lib_pskit_check_workloads_CPPFLAGS = -D_GNU_SOURCE
