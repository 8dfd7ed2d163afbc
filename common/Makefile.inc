noinst_LTLIBRARIES += common/libcommon.la common/libcommandline.la

nodist_common_libcommon_la_SOURCES = unity/common.cpp
common_libcommon_la_LIBADD = $(FMT_LIBS) -ldl

# Apart from libcommon, so that only the tools link Boost.
common_libcommandline_la_SOURCES = common/command_line.cpp common/command_line.hpp
common_libcommandline_la_LIBADD = $(BOOST_LIBS)
