#pragma once

#include <functional>
#include <map>
#include <vector>

#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// Whether to count a sample.
using Filter = std::function<bool(const Sample&)>;

// Of a named profile, with a row for each combination of the keys that has a sample. `whole` owns
// the samples that the profile gives no thread.
Table aggregate(const Profile& profile, const Keys& keys, const Filter& filter = {},
                const Task& whole = {});

// A column for each of the report's events, with values in the event's own unit.
std::vector<TableColumn> event_columns(const Report& report, const Keys& keys);

// Sums samples into rows as they come, so its memory grows with the rows, not with the reports.
// aggregate() is its use on one profile; splits use it on thousands, and joins on other tables.
class Aggregator {
 public:
  Aggregator(Keys keys, size_t events);

  void add(const Profile& profile, const Task& whole, const Filter& filter = {});
  // Of alike reports. Counts have no code, so they need keys that are all labels.
  void add(const Report& report);
  // Its samples go into the columns from `first_column` on.
  void add(const Row& row, size_t first_column);

  Table finish(std::vector<TableColumn> columns) &&;

 private:
  // NamedLabels, as numbers.
  struct LabelIds {
    uint32_t task = 0;
    TextId region = 0;
    TextId data = 0;
    TextId target = 0;
    TimeSpan time{};
    ThreadState state = ThreadState::kNotRecorded;
    WaitCause cause = WaitCause::kNone;
    Category category = Category::kNotSorted;
    TextId call = 0;
    bool operator==(const LabelIds&) const = default;
    friend uint64_t hash_of(const LabelIds& ids) {
      using pskit::hash_of;
      const uint64_t wait =
          hash_of(hash_of(ids.target, ids.call), static_cast<uint64_t>(ids.cause));
      return hash_of(hash_of(hash_of(ids.region, ids.task), hash_of(ids.data, ids.time.from)),
                     wait);
    }
  };

  // A row's keys, as numbers.
  struct Cell {
    uint32_t labels = 0;
    TextId module = 0;
    TextId file = 0;
    TextId function = 0;
    uint64_t line = 0;
    uint64_t address = 0;
    bool operator==(const Cell&) const = default;
    friend uint64_t hash_of(const Cell& cell) {
      using pskit::hash_of;
      return hash_of(hash_of(hash_of(cell.labels, cell.module), hash_of(cell.file, cell.function)),
                     hash_of(cell.address, cell.line));
    }
  };

  bool keeps(Key key) const { return (kept_ >> static_cast<unsigned>(key) & 1U) != 0; }
  TextId id_of(std::string_view text, Key key) { return keeps(key) ? texts_.intern(text) : 0; }
  uint32_t id_of(Task task);
  uint32_t id_of(const NamedLabels& labels);
  void add(Cell cell, Samples samples, size_t first_column);
  std::vector<uint32_t> cells_in_order() const;
  void add_counts(const Report& report);

  Keys keys_;
  unsigned kept_ = 0;  // a bit for each key, implied ones too
  size_t events_;
  Interner<std::string> texts_;
  TextId unknown_;
  std::map<Task, uint32_t> tasks_;
  Interner<LabelIds> labels_;
  Interner<Cell> cells_;
  uint32_t last_cell_ = 0;         // which the next address is likely to be in
  std::vector<uint64_t> samples_;  // by cell, then by event
};

}  // namespace pskit::psprocess
