// <executioninfo> and <machineinfo>, which every kind of report holds.
#pragma once

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_node.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {

void write_machine(XmlWriter& xml, const Machine& machine);
void write_cpu_time(XmlWriter& xml, const CpuTime& cpu);
void write_execution(XmlWriter& xml, const Execution& execution);

// `report` is the element that holds <executioninfo>.
Execution read_execution(const XmlNode& report);

}  // namespace pskit
