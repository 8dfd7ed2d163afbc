ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir) $(XML_CFLAGS) \
  -DPSKIT_XML_DIR='"$(pkgdatadir)/xml"' -DPSKIT_AGENT_DIR='"$(pkglibdir)"'
AM_CFLAGS = $(WARNING_FLAGS)
AM_CXXFLAGS = $(WARNING_FLAGS)
AM_LDFLAGS = -Wl,--as-needed

bin_PROGRAMS =
CLEANFILES =
noinst_LTLIBRARIES =
EXTRA_DIST = README.md bench bootstrap docs examples
TOOL_LIBS = common/libcommandline.la libpsreport/libpsreport.la common/libcommon.la

include common/Makefile.inc
include libpsreport/Makefile.inc
include libpshwpc/Makefile.inc
include libpshwpc/api/Makefile.inc
include psrun/Makefile.inc
include psinv/Makefile.inc
include psprocess/Makefile.inc
include share/Makefile.inc
include tests/Makefile.inc

# The tools find their files relative to themselves. With these two links, the build tree looks
# like an installation to them.
all-local: $(agent_LTLIBRARIES)
	@$(MKDIR_P) share/pskit lib/pskit
	@test -d share/pskit/xml || $(LN_S) -fn '$(abs_top_srcdir)/share/xml' share/pskit/xml
	@test -f lib/pskit/timer-agent.so || $(LN_S) -f ../../libpshwpc/.libs/timer-agent.so lib/pskit/

clean-local:
	rm -rf share/pskit lib staged stage.log
