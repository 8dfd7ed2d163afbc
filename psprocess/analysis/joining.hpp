// Events side by side: the parts of one build, as the columns of one table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/part.hpp"

namespace pskit::psprocess {

struct JoinedData : DataTables {
  std::vector<const Part*> parts;  // those that record it
};

struct Join {
  std::vector<const Part*> parts;  // in the order of their columns
  // Where copies of one build ran from different paths: the path that the tables give each.
  std::map<std::string, std::string, std::less<>> module_names{};
  std::optional<Table> functions{};  // of profiles
  std::optional<Table> lines{};
  std::optional<Table> split{};  // by the keys of --by
  std::string why_apart{};       // from an earlier one
  std::optional<JoinedData> data{};

  bool has_several_columns() const { return functions && functions->columns.size() > 1; }
  // That of --by, else that of functions.
  const Table& main_table() const { return split ? *split : functions.value(); }
  std::string_view module_name(std::string_view path) const;
};

// Each part is in one. Parts are joined only where the reports show them to be of one build, and
// to have the same members where `keys` are of ranks, processes or threads. Counts stand alone.
std::vector<Join> join_parts(const std::vector<Part>& parts, const Keys& keys,
                             const MetricLibrary& metrics);

// A profile by itself, with no metrics.
Join alone(const Part& part);

}  // namespace pskit::psprocess
