#pragma once

#include <optional>

#include "psprocess/analysis/merge.hpp"
#include "psprocess/analysis/rank_loads.hpp"
#include "psprocess/analysis/spread.hpp"
#include "psprocess/analysis/table.hpp"
#include "psprocess/analysis/timed_sum.hpp"
#include "psprocess/analysis/waiting.hpp"

namespace pskit::psprocess {

// Of profiles that record data.
struct DataTables {
  Table objects;
  Table lines;  // by data and line
};

// The sum of alike reports, named, with its tables.
struct Part {
  Merged merged;
  std::vector<Table> by_code{};  // of a profile: by module, file, function and line
  Table own_code{};              // of a profile, as Lens::own_code_table() gives it
  RankLoads rank_loads{};
  std::optional<Table> split{};  // by the keys of --by
  std::optional<Spread> spread{};
  std::optional<DataTables> data{};
  std::optional<TimedSum> times{};  // where a view shows them, and all its reports have them
  std::optional<Waiting> waiting{};
  std::vector<Report> reports{};  // each by itself, for a format that lists samples

  const Report& report() const { return merged.report; }
  const Profile* profile() const { return merged.report.profile(); }
  // The one that PerfSuite's elements hold.
  const Column& column() const { return profile()->columns.front(); }
  const Table& table(Key key) const { return by_code.at(static_cast<size_t>(key)); }
  bool is_companion() const { return merged.report.is_companion; }
  bool has_stacks() const {
    return profile() != nullptr && profile()->callgraph != Callgraph::kNone;
  }
  uint64_t samples() const { return by_code.front().totals.front(); }
};

}  // namespace pskit::psprocess
