#pragma once

#include <nlohmann/json_fwd.hpp>

#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

using Json = nlohmann::ordered_json;

Json code_json(const Place& place);
// All of a table but its rows.
Json table_head_json(const Table& table);
// One for each column.
Json values_json(const Table& table, Samples samples);
Json table_json(const Table& table);

}  // namespace pskit::psprocess
