#pragma once

#include "psprocess/analysis/data_objects.hpp"
#include "psprocess/analysis/sharing.hpp"
#include "psprocess/views/table_json.hpp"

namespace pskit::psprocess {

// What a row of the table by data lacks.
Json object_json(const ObjectSummary& object);
Json sharing_json(const std::vector<SharedLine>& lines);

}  // namespace pskit::psprocess
