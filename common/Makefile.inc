noinst_LTLIBRARIES += common/libcommon.la common/libcommandline.la

common_libcommon_la_SOURCES = \
  common/atomic_file.cpp common/atomic_file.hpp \
  common/console.cpp common/console.hpp \
  common/environment.cpp common/environment.hpp \
  common/error.hpp \
  common/escape.cpp common/escape.hpp \
  common/files.cpp common/files.hpp \
  common/lists.hpp \
  common/suggest.cpp common/suggest.hpp \
  common/text.cpp common/text.hpp \
  common/typed_number.cpp common/typed_number.hpp \
  common/unique_fd.hpp \
  common/unwind_index.cpp common/unwind_index.hpp
common_libcommon_la_LIBADD = $(FMT_LIBS) -ldl

# Apart from libcommon, so that only the tools link Boost.
common_libcommandline_la_SOURCES = common/command_line.cpp common/command_line.hpp
common_libcommandline_la_LIBADD = $(BOOST_LIBS)
