// All XML input comes through here, so no DTD, entity or network resource is ever loaded.
// Errors name the file and the line. The nodes point to `name`, which must outlive them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "libpsreport/xml/xml_node.hpp"

namespace pskit {

// Sees each element as it ends. Returns true to drop it from the tree, which keeps the memory for
// a large document small.
using XmlConsumer = std::function<bool(const XmlNode& element, const XmlNode& parent)>;

// Fills a buffer, and returns how much; 0 only at the end.
using ByteSource = std::function<size_t(char* buffer, size_t size)>;

// Before any parsing on other threads.
void start_libxml2();

XmlNode parse_xml_stream(const ByteSource& source, const std::string& name,
                         const XmlConsumer& consume);

// For files that people type: also accepts blank lines before the prologue, and Latin-1.
XmlNode parse_typed_xml(std::string_view content, const std::string& name);
XmlNode parse_typed_xml_file(const std::string& path);

// From the first bytes of a document; empty where they do not show it.
std::string root_element_of(std::string_view start);

std::string libxml2_version();

}  // namespace pskit
