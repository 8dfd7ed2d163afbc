#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/provenance.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// One XML document. Several reports are wrapped; processed profiles cannot share a document with
// any other kind.
std::string reports_to_xml(const std::vector<Report>& reports, const Provenance& provenance);

}  // namespace pskit
