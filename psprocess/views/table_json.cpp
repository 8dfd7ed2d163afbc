#include "psprocess/views/table_json.hpp"

#include <nlohmann/json.hpp>

namespace pskit::psprocess {

Json code_json(const Place& place) {
  return {{"module", place.module},
          {"function", place.function},
          {"file", place.file},
          {"line", place.line}};
}

Json table_head_json(const Table& table) {
  Json keys = Json::array();
  for (const Key key : table.keys) keys.push_back(name_of(key));
  Json columns = Json::array();
  for (const TableColumn& column : table.columns) {
    columns.push_back(
        {{"name", column.name},
         {"kind", column.is_metric ? "metric" : "event"},
         {"unit", column.unit},
         {"origin", name_of(column.origin)},
         {"description", column.description},
         {"period", column.is_metric ? Json() : Json(column.period)},
         {"mean_of_runs", column.mean_of_runs > 0 ? Json(column.mean_of_runs) : Json()}});
  }
  return {{"by", keys}, {"columns", columns}, {"notes", table.notes}};
}

Json values_json(const Table& table, Samples samples) {
  Json values = Json::array();
  for (const TableColumn& column : table.columns) {
    const Value value = column.value_of(samples);
    const auto* exact = std::get_if<uint64_t>(&value);
    const auto* real = std::get_if<double>(&value);
    values.push_back(exact != nullptr ? Json(*exact) : real != nullptr ? Json(*real) : Json());
  }
  return values;
}

Json table_json(const Table& table) {
  const Keys keys = with_implied(table.keys);
  Json rows = Json::array();
  for (const Row& row : table.rows) {
    Json json;
    for (const Key key : keys) json[name_of(key)] = row.text_of(key);
    if (!row.module.empty()) json["module"] = row.module;
    json["values"] = values_json(table, row.samples);
    rows.push_back(std::move(json));
  }
  Json json = table_head_json(table);
  json["rows"] = std::move(rows);
  return json;
}

}  // namespace pskit::psprocess
