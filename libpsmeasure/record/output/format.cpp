#include "libpsmeasure/record/output/format.hpp"

#include "common/suggest.hpp"
#include "libpsmeasure/record/output/report_text.hpp"
#include "libpsreport/xml/report_writer.hpp"

namespace pskit {

Format parse_format(const std::string& text) {
  return parse_choice<Format>("format", text, {"xml", "text"});
}

Document::Document(Format format, const std::string& generator) : format_(format) {
  provenance_.generator = generator;
}

void Document::add(const Report& report) {
  const size_t columns = report.profile() != nullptr ? report.profile()->columns.size() : 1;
  for (size_t column = 0; column < columns; ++column) {
    parts_.push_back(format_ == Format::kText ? report_to_text(report, column)
                                              : report_to_xml(report, column, provenance_));
  }
}

void Document::write(const ByteSink& sink, const Document* more) const {
  const size_t count = parts_.size() + (more != nullptr ? more->parts_.size() : 0);
  const auto part = [&](size_t i) -> const std::string& {
    return i < parts_.size() ? parts_[i] : more->parts_[i - parts_.size()];
  };
  if (format_ == Format::kXml && count > 1)
    return join_documents(count, part, false, provenance_, sink);
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) sink("\n");
    sink(part(i));
  }
}

std::string Document::text() const {
  std::string text;
  write([&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace pskit
