ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir) $(XML_CFLAGS) \
  -DPSKIT_XML_DIR='"$(pkgdatadir)/xml"' -DPSKIT_AGENT_DIR='"$(agentdir)"'
AM_CFLAGS = $(WARNING_FLAGS)
# With a section for each function, the linker leaves psrun's own code out of libpshwpc.
AM_CXXFLAGS = $(WARNING_FLAGS) -ffunction-sections -fdata-sections
AM_LDFLAGS = -Wl,--as-needed -Wl,--gc-sections $(BUNDLE_RUN_PATH)

bin_PROGRAMS =
CLEANFILES =
noinst_LTLIBRARIES =
EXTRA_DIST = README.md agent bench bootstrap common debian docs examples libpshwpc libpsmeasure \
  libpsreport psinv psprocess psrun simulator tests tools
TOOL_LIBS = common/libcommandline.la libpsreport/libpsreport.la common/libcommon.la

include common/Makefile.inc
include libpsreport/Makefile.inc
include libpsmeasure/Makefile.inc
include agent/Makefile.inc
include simulator/Makefile.inc
include libpshwpc/Makefile.inc
include psrun/Makefile.inc
include psinv/Makefile.inc
include psprocess/Makefile.inc
include share/Makefile.inc
include tools/packages/Makefile.inc
include tests/Makefile.inc

# unity/a-b.cpp compiles all the C++ of the folder a/b. It changes only when that list does.
unity/%.cpp: FORCE
	@$(MKDIR_P) unity && $(srcdir)/tools/unity $(srcdir) $(subst -,/,$*) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE
.PRECIOUS: unity/%.cpp

# Whole folders are distributed, and a build inside them leaves things there.
dist-hook:
	find '$(distdir)' \( -name .deps -o -name .libs -o -name .dirstamp -o -name '*.l[ao]' -o \
	  -name '*.o' -o -name '*.log' -o -name '*.trs' -o -name '*.pc' \) -prune -exec rm -rf {} +

# The tools find their files relative to themselves. With these two links, the build tree looks
# like an installation to them.
all-local: data-links
.PHONY: data-links
data-links: $(agent_LTLIBRARIES)
	@$(MKDIR_P) share/pskit lib/pskit
	@test -d share/pskit/xml || $(LN_S) -fn '$(abs_top_srcdir)/share/xml' share/pskit/xml
	@for agent in timer-agent.so heap-agent.so new-agent.so; do \
	  test lib/pskit/$$agent -ef agent/.libs/$$agent || $(LN_S) -f ../../agent/.libs/$$agent lib/pskit/; \
	done

clean-local:
	rm -rf share/pskit lib staged stage.log unity/*.cpp
