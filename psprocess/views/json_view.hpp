#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/table_json.hpp"
#include "psprocess/views/view_options.hpp"

namespace pskit::psprocess {

// docs/exports.md lists the fields; this has all but the tables. Its strings may hold any bytes.
Json analysis_json(const Analysis& analysis);
// In ASCII. Bytes that are not UTF-8 are written as \xNN.
std::string json_text(Json json, int indent);

std::string json_view(const Analysis& analysis, const ViewOptions& options);

}  // namespace pskit::psprocess
