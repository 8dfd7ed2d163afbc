// All XML input comes through here, so no DTD, entity or network resource is ever loaded.
// Errors name the file and the line. The nodes point to `name`, which must outlive them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "libpsreport/xml_node.hpp"

namespace pskit {

// Sees each element as it ends. Returns true to drop it from the tree, which keeps the memory for
// a large document small.
using XmlConsumer = std::function<bool(const XmlNode& element, const XmlNode& parent)>;

XmlNode parse_xml_stream(int fd, const std::string& name, const XmlConsumer& consume);

// For files that people type: also accepts blank lines before the prologue, and Latin-1.
XmlNode parse_typed_xml(std::string_view content, const std::string& name);
XmlNode parse_typed_xml_file(const std::string& path);

std::string libxml2_version();

}  // namespace pskit
