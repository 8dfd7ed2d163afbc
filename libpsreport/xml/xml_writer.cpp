#include "libpsreport/xml/xml_writer.hpp"

#include <libxml/xmlwriter.h>

#include "common/escape.hpp"
#include "common/lazy_library.hpp"
#include "libpsreport/xml/xml_node.hpp"

namespace pskit {
namespace {

const xmlChar* xml_chars(const char* text) { return reinterpret_cast<const xmlChar*>(text); }

// Writing to memory fails only for want of it.
void check(int result) {
  if (result < 0) throw std::bad_alloc();
}

int append_to_string(void* document, const char* bytes, int length) {
  try {
    static_cast<std::string*>(document)->append(bytes, static_cast<size_t>(length));
    return length;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

}  // namespace

struct XmlWriter::State {
  std::string document;
  std::unique_ptr<xmlTextWriter, decltype(&xmlFreeTextWriter)> writer{
      LAZY(XML, xmlNewTextWriter)(
          LAZY(XML, xmlOutputBufferCreateIO)(append_to_string, nullptr, &document, nullptr)),
      LAZY(XML, xmlFreeTextWriter)};
};

XmlWriter::XmlWriter() : state_(std::make_unique<State>()) {
  xmlTextWriter* writer = state_->writer.get();
  check(LAZY(XML, xmlTextWriterSetIndent)(writer, 1));
  check(LAZY(XML, xmlTextWriterSetIndentString)(writer, xml_chars("  ")));
  check(LAZY(XML, xmlTextWriterStartDocument)(writer, "1.0", "UTF-8", nullptr));
}

XmlWriter::~XmlWriter() = default;

XmlWriter& XmlWriter::open(const char* name) {
  check(LAZY(XML, xmlTextWriterStartElement)(state_->writer.get(), xml_chars(name)));
  return *this;
}

XmlWriter& XmlWriter::close() {
  check(LAZY(XML, xmlTextWriterEndElement)(state_->writer.get()));
  return *this;
}

XmlWriter& XmlWriter::write_attribute(const char* name, const std::string& value) {
  const std::string shown = printable(value);
  check(LAZY(XML, xmlTextWriterWriteAttribute)(state_->writer.get(), xml_chars(name),
                                               xml_chars(shown.c_str())));
  if (shown != value) write_exact_bytes(name, value);
  return *this;
}

XmlWriter& XmlWriter::write_text(const std::string& value) {
  const std::string shown = printable(value);
  if (trim(shown) != value) write_exact_bytes("text", value);
  check(LAZY(XML, xmlTextWriterWriteString)(state_->writer.get(), xml_chars(shown.c_str())));
  return close();
}

void XmlWriter::write_exact_bytes(std::string_view name, const std::string& value) {
  const std::string key =
      fmt::format("{}{}{}", name.starts_with("k:") ? "" : "k:", name, kExactBytesSuffix);
  write_attribute(key.c_str(), to_hex(value));
}

std::string XmlWriter::finish() {
  check(LAZY(XML, xmlTextWriterEndDocument)(state_->writer.get()));
  state_->writer.reset();
  return std::move(state_->document);
}

}  // namespace pskit
