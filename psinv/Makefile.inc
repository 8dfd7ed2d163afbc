bin_PROGRAMS += bin/psinv
bin_psinv_SOURCES = \
  psinv/inventory.cpp psinv/inventory.hpp \
  psinv/main.cpp \
  psinv/views.cpp psinv/views.hpp
bin_psinv_LDADD = libpshwpc/libcore.la $(TOOL_LIBS)
