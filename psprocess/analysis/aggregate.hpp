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
  // A row's keys, as numbers.
  struct Cell {
    TextId module = 0;
    TextId file = 0;
    TextId function = 0;
    TextId region = 0;
    uint32_t task = 0;
    uint64_t line = 0;
    uint64_t address = 0;
    TextId data = 0;
    TextId target = 0;
    TimeSpan time{};
    ThreadState state = ThreadState::kNotRecorded;
    WaitCause cause = WaitCause::kNone;
    Category category = Category::kNotSorted;
    TextId call = 0;
    bool operator==(const Cell&) const = default;
    friend uint64_t hash_of(const Cell& cell) {
      using pskit::hash_of;
      const uint64_t code = hash_of(hash_of(hash_of(cell.module, cell.file), cell.address),
                                    hash_of(cell.function, cell.line));
      const uint64_t wait =
          hash_of(hash_of(cell.target, cell.call), static_cast<uint64_t>(cell.cause));
      return hash_of(hash_of(code, hash_of(cell.region, cell.task)),
                     hash_of(hash_of(cell.data, cell.time.from), wait));
    }
  };

  bool keeps(Key key) const { return (kept_ >> static_cast<unsigned>(key) & 1U) != 0; }
  Cell reduced(Cell cell) const;
  uint32_t id_of(Task task);
  void add(const Cell& cell, Samples samples, size_t first_column);
  void add_counts(const Report& report);

  Keys keys_;
  unsigned kept_ = 0;  // a bit for each key, implied ones too
  size_t events_;
  Interner<std::string> texts_;
  TextId unknown_;
  std::map<Task, uint32_t> tasks_;
  Interner<Cell> cells_;
  std::vector<uint64_t> samples_;  // by cell, then by event
};

}  // namespace pskit::psprocess
