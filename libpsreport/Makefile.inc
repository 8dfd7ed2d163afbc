noinst_LTLIBRARIES += libpsreport/libpsreport.la

libpsreport_libpsreport_la_SOURCES = \
  libpsreport/caveats.cpp libpsreport/caveats.hpp \
  libpsreport/code_xml.cpp libpsreport/code_xml.hpp \
  libpsreport/counts_text.cpp libpsreport/counts_text.hpp \
  libpsreport/event_table.cpp libpsreport/event_table.hpp \
  libpsreport/execution_xml.cpp libpsreport/execution_xml.hpp \
  libpsreport/facts.cpp libpsreport/facts.hpp \
  libpsreport/file_names.cpp libpsreport/file_names.hpp \
  libpsreport/formula.cpp libpsreport/formula.hpp \
  libpsreport/metrics.cpp libpsreport/metrics.hpp \
  libpsreport/provenance.cpp libpsreport/provenance.hpp \
  libpsreport/region_xml.cpp libpsreport/region_xml.hpp \
  libpsreport/report.cpp libpsreport/report.hpp \
  libpsreport/report_reader.cpp libpsreport/report_reader.hpp \
  libpsreport/report_writer.cpp libpsreport/report_writer.hpp \
  libpsreport/stack_sums.hpp \
  libpsreport/typed_xml.cpp libpsreport/typed_xml.hpp \
  libpsreport/xml_node.cpp libpsreport/xml_node.hpp \
  libpsreport/xml_parser.cpp libpsreport/xml_parser.hpp \
  libpsreport/xml_writer.cpp libpsreport/xml_writer.hpp
libpsreport_libpsreport_la_LIBADD = $(XML_LIBS)
