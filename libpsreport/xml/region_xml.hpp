// <k:regions>: one thread's tree of regions, as a list in which each states its depth.
#pragma once

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_node.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {

void write_regions(XmlWriter& xml, const ThreadRegions& thread);
ThreadRegions read_regions(const XmlNode& node);

}  // namespace pskit
