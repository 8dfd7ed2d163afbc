bin_PROGRAMS += bin/psinv
bin_psinv_SOURCES = psinv/main.cpp
nodist_bin_psinv_SOURCES = unity/psinv.cpp
bin_psinv_LDADD = libpsmeasure/libpsmeasure.la $(TOOL_LIBS)

agent_PROGRAMS = lib/pskit/check-workloads
lib_pskit_check_workloads_SOURCES = psinv/workloads/workloads.c
lib_pskit_check_workloads_CPPFLAGS = -D_GNU_SOURCE
