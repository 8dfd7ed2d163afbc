#pragma once

#include <string>

#include "libpsreport/xml/xml_parser.hpp"

namespace pskit::psprocess {

// Of the document that `psrun -r` writes.
std::string resource_text(const XmlNode& root);

}  // namespace pskit::psprocess
