# CURRENT:REVISION:AGE, by libtool's rules. New calls go into a new node of exports.map.
LIBRARY_VERSION = 1:0:0

lib_LTLIBRARIES = libpshwpc/libpshwpc.la libpshwpc/libpshwpc_calls.la

libpshwpc_libpshwpc_la_SOURCES = libpshwpc/formatting/vformat.cpp
nodist_libpshwpc_libpshwpc_la_SOURCES = unity/libpshwpc.cpp
libpshwpc_libpshwpc_la_CXXFLAGS = $(AM_CXXFLAGS) -fno-semantic-interposition \
  -fvisibility-inlines-hidden
libpshwpc_libpshwpc_la_LIBADD = libpsmeasure/libpsmeasure.la libpsreport/libpsreport.la \
  common/libcommon.la $(CXX_RUNTIME_LIBS) -lpthread
# It stays after a dlclose, since threads and signals still lead into it. It is bound at once, so
# that the loader does no work inside a region.
libpshwpc_libpshwpc_la_LDFLAGS = -version-info $(LIBRARY_VERSION) \
  -Wl,--version-script=$(srcdir)/libpshwpc/exports.map \
  -Wl,-z,nodelete -Wl,-z,now -Wl,--gc-sections $(BUNDLE_RUN_PATH)
EXTRA_libpshwpc_libpshwpc_la_DEPENDENCIES = libpshwpc/exports.map

# Its two symbols have no version, so that they also stand in for glibc's empty hooks. It finds
# libpshwpc beside itself, since a program's run path does not reach a library's own needs.
libpshwpc_libpshwpc_calls_la_SOURCES = libpshwpc/call_hooks.c libpshwpc/call_hooks.h
libpshwpc_libpshwpc_calls_la_LIBADD = libpshwpc/libpshwpc.la
libpshwpc_libpshwpc_calls_la_LDFLAGS = -version-info $(LIBRARY_VERSION) -Wl,-z,now \
  -Wl,-rpath,'$$ORIGIN'

include_HEADERS = libpshwpc/include/fperfsuite.h libpshwpc/include/perfsuite.h \
  libpshwpc/include/pshwpc.f90 libpshwpc/include/pshwpc.h libpshwpc/include/pshwpc.hpp
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libpshwpc/pshwpc.pc libpshwpc/pshwpc-calls.pc


if HAVE_FORTRAN
nodist_include_HEADERS = pshwpc.mod
endif
CLEANFILES += pshwpc.mod
pshwpc.mod: libpshwpc/include/pshwpc.f90 libpshwpc/include/fperfsuite.h
	$(AM_V_GEN)$(FORTRAN) -I$(srcdir)/libpshwpc/include -c -o pshwpc-module.o \
	  $(srcdir)/libpshwpc/include/pshwpc.f90 && rm -f pshwpc-module.o && touch $@

# PerfSuite's link lines name these too.
OLD_LIBRARY_NAMES = libpshwpc_r.so libperfsuite.so libperfsuite_r.so
install-exec-hook:
	cd '$(DESTDIR)$(libdir)' && for name in $(OLD_LIBRARY_NAMES); do \
	  rm -f $$name && $(LN_S) libpshwpc.so $$name || exit; done
uninstall-hook:
	cd '$(DESTDIR)$(libdir)' && rm -f $(OLD_LIBRARY_NAMES)
