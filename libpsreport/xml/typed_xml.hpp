// Checks for XML that people type, so that nothing in it is silently ignored.
#pragma once

#include <string>
#include <vector>

#include "libpsreport/xml/xml_node.hpp"

namespace pskit {

// Rejects any other attribute or child, with a suggestion.
void check_vocabulary(const XmlNode& node, const std::vector<std::string>& attributes,
                      const std::vector<std::string>& children);
void refuse_text(const XmlNode& node);

// Adds the file and line to an error from code that does not know them.
template <typename Parse>
auto located(const XmlNode& node, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    node.reject("{}", error.what());
  }
}

}  // namespace pskit
