if BUILD_PSPROCESS
noinst_LTLIBRARIES += psprocess/libpsprocess.la
bin_PROGRAMS += bin/psprocess
endif

psprocess_libpsprocess_la_SOURCES = \
  psprocess/analyse.cpp psprocess/analyse.hpp \
  psprocess/analysis/advice.cpp psprocess/analysis/advice.hpp \
  psprocess/analysis/analysis.hpp \
  psprocess/analysis/budget.cpp psprocess/analysis/budget.hpp \
  psprocess/analysis/budget_reader.cpp \
  psprocess/analysis/call_graph.cpp psprocess/analysis/call_graph.hpp \
  psprocess/analysis/code_sum.cpp psprocess/analysis/code_sum.hpp \
  psprocess/analysis/comparison.cpp psprocess/analysis/comparison.hpp \
  psprocess/analysis/line_sums.hpp \
  psprocess/analysis/listing.cpp psprocess/analysis/listing.hpp \
  psprocess/analysis/merge.cpp psprocess/analysis/merge.hpp \
  psprocess/analysis/metric_file.cpp psprocess/analysis/metric_file.hpp \
  psprocess/analysis/numbers.hpp \
  psprocess/analysis/observation.cpp psprocess/analysis/observation.hpp \
  psprocess/analysis/pairing.cpp psprocess/analysis/pairing.hpp \
  psprocess/analysis/regions.cpp psprocess/analysis/regions.hpp \
  psprocess/analysis/rollup.cpp psprocess/analysis/rollup.hpp \
  psprocess/analysis/runs.cpp psprocess/analysis/runs.hpp \
  psprocess/analysis/source_files.cpp psprocess/analysis/source_files.hpp \
  psprocess/analysis/spread.cpp psprocess/analysis/spread.hpp \
  psprocess/analysis/statistics.cpp psprocess/analysis/statistics.hpp \
  psprocess/documents.cpp psprocess/documents.hpp \
  psprocess/in_parallel.hpp \
  psprocess/inputs/input_files.cpp psprocess/inputs/input_files.hpp \
  psprocess/inputs/reading.cpp psprocess/inputs/reading.hpp \
  psprocess/inputs/unpacker.cpp psprocess/inputs/unpacker.hpp \
  psprocess/options.cpp psprocess/options.hpp \
  psprocess/process.cpp psprocess/process.hpp \
  psprocess/symbols/bfd_line_reader.cpp \
  psprocess/symbols/binary.cpp psprocess/symbols/binary.hpp \
  psprocess/symbols/disassembler.cpp psprocess/symbols/disassembler.hpp \
  psprocess/symbols/dw_line_reader.cpp \
  psprocess/symbols/function_index.cpp psprocess/symbols/function_index.hpp \
  psprocess/symbols/inline_tree.cpp psprocess/symbols/inline_tree.hpp \
  psprocess/symbols/line_reader.hpp \
  psprocess/symbols/module_finder.cpp psprocess/symbols/module_finder.hpp \
  psprocess/symbols/module_namer.cpp psprocess/symbols/module_namer.hpp \
  psprocess/symbols/object_file.cpp psprocess/symbols/object_file.hpp \
  psprocess/symbols/symbol_reader.cpp psprocess/symbols/symbol_reader.hpp \
  psprocess/symbols/symbolizer.cpp psprocess/symbols/symbolizer.hpp \
  psprocess/views/call_text.cpp psprocess/views/call_text.hpp \
  psprocess/views/callgrind_view.cpp \
  psprocess/views/comparison_text.cpp psprocess/views/comparison_text.hpp \
  psprocess/views/csv_view.cpp psprocess/views/csv_view.hpp \
  psprocess/views/formats.cpp psprocess/views/formats.hpp \
  psprocess/views/header_text.cpp psprocess/views/header_text.hpp \
  psprocess/views/json_view.cpp psprocess/views/json_view.hpp \
  psprocess/views/listing_text.cpp psprocess/views/listing_text.hpp \
  psprocess/views/pprof_view.cpp \
  psprocess/views/profile_text.cpp psprocess/views/profile_text.hpp \
  psprocess/views/region_text.cpp psprocess/views/region_text.hpp \
  psprocess/views/spread_text.cpp psprocess/views/spread_text.hpp \
  psprocess/views/stack_exports.cpp psprocess/views/stack_exports.hpp \
  psprocess/views/style.cpp psprocess/views/style.hpp \
  psprocess/views/text_table.cpp psprocess/views/text_table.hpp \
  psprocess/views/text_view.cpp psprocess/views/text_view.hpp \
  psprocess/views/view_options.hpp
psprocess_libpsprocess_la_LIBADD = $(BFD_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ZLIB_LIBS) -lpthread
include psprocess/html/Makefile.inc

bin_psprocess_SOURCES = psprocess/main.cpp
bin_psprocess_LDADD = psprocess/libpsprocess.la $(TOOL_LIBS)
