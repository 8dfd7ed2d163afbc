#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsreport/model/provenance.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// One XML document, with a report element for each column of a profile.
std::string reports_to_xml(const std::vector<Report>& reports, const Provenance& provenance);

// The same in two steps, for more reports than memory holds. First, a document for one element.
std::string report_to_xml(const Report& report, size_t column, const Provenance& provenance);
// Then, those documents as one, which goes to `write` piece by piece.
void join_documents(size_t count, const std::function<std::string(size_t index)>& document_at,
                    bool are_processed, const Provenance& provenance,
                    const std::function<void(std::string_view)>& write);
// PerfSuite has no root for both.
[[noreturn]] void refuse_counts_beside_processed_profiles();

}  // namespace pskit
