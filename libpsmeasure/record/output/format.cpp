#include "libpsmeasure/record/output/format.hpp"

#include "common/suggest.hpp"
#include "libpsmeasure/record/output/report_text.hpp"
#include "libpsreport/xml/report_writer.hpp"

namespace pskit {

Format parse_format(const std::string& text) {
  return parse_choice<Format>("format", text, {"xml", "text"});
}

std::string reports_in_format(const std::vector<Report>& reports, Format format,
                              const std::string& generator) {
  Provenance provenance;
  provenance.generator = generator;
  return format == Format::kText ? reports_to_text(reports) : reports_to_xml(reports, provenance);
}

}  // namespace pskit
