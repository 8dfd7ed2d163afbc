// A report's stored caveats, in and on the element that holds its data.
#pragma once

#include <string>

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_node.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {

// The attributes of a profile's element.
void write_losses(XmlWriter& xml, const Caveats& caveats);
void read_losses(const XmlNode& data, const std::string& event, Caveats& caveats);

// The elements. A kind with none of its own is a <k:note> whose attributes are the data, and whose
// text tells it to readers that do not know the kind.
void write_caveats(XmlWriter& xml, const Caveats& caveats, const Report& report);
Caveats read_caveats(const XmlNode& data);

}  // namespace pskit
