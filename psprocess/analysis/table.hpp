// Samples summed by keys. Every view, split, comparison and budget reads such tables.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// The first four are places in the code, and the others labels. No option asks for the last.
enum class Key {
  kModule,
  kFile,
  kFunction,
  kLine,
  kRank,
  kProcess,
  kThread,
  kRegion,
  kData,
  kState,
  kCause,
  kTarget,
  kTime,
  kCategory,
  kCall,
  kAddress
};
using Keys = std::vector<Key>;

std::string_view name_of(Key key);
// "thread,function". Throws, naming the choices.
Keys parse_keys(std::string_view list);
bool has_key(const Keys& keys, Key key);
inline bool is_code(Key key) { return key <= Key::kLine; }
inline bool is_task(Key key) { return key >= Key::kRank && key <= Key::kThread; }
inline bool is_of_waiting(Key key) { return key >= Key::kState && key <= Key::kTarget; }
inline bool is_of_ownership(Key key) { return key == Key::kCategory || key == Key::kCall; }
// Counts have these too, and one of them alone has a view of its own.
inline bool is_task_or_region(Key key) { return is_task(key) || key == Key::kRegion; }
// With those that tell its rows apart too: a line has its function, a thread its process.
Keys with_implied(Keys keys);

// Its names belong to the profile or the table that it came from.
struct Place {
  std::string_view module{};
  std::string_view file{};
  std::string_view function{};
  uint64_t line = 0;  // 0 where unknown
  auto operator<=>(const Place&) const = default;
};

// Of a named profile. Of an inlined call, it is the innermost.
Place place_of(const Profile& profile, LocationId location);
// Its function, or "?? in libz.so.1".
std::string function_or_module(const Place& place);

// Of a named profile: the object's own name, or its kind in brackets.
std::string data_label(const Profile& profile, const DataObject& object);

// Whose samples a row holds.
struct Task {
  std::optional<unsigned> rank{};
  std::string host{};
  int64_t pid = 0;                  // 0 for several
  std::optional<int64_t> thread{};  // empty for several
  bool is_coarsened = false;
  std::string command{};
  std::string thread_name{};
  auto operator<=>(const Task&) const = default;

  // "3", "node1:4711" or "node1:4711.2", as the key asks.
  std::string number(Key key) const;
  // With its name too.
  std::string text_of(Key key) const;
};

// For what a report does not divide among its threads.
Task task_of(const Report& report);

// In place of a row's samples, where the event was not measured there.
inline constexpr uint64_t kNotMeasured = UINT64_MAX;
// One for each column of events.
using Samples = std::span<const uint64_t>;

// A sample's Labels, as a table has them. Its rows share the few that there are.
struct NamedLabels {
  const Task* task = nullptr;
  std::string_view region{};
  std::string_view data{};
  std::string_view target{};
  TimeSpan time{};
  ThreadState state = ThreadState::kNotRecorded;
  WaitCause cause = WaitCause::kNone;
  Category category = Category::kNotSorted;
  std::string_view call{};
};
inline constexpr NamedLabels kNoLabels;

// What the table's keys sum over is empty. A function, and an unknown file, keep their module.
struct Row : Place {
  Samples samples{};
  const NamedLabels* labels = &kNoLabels;
  uint64_t address = 0;

  // With its name, where it has a number too.
  std::string text_of(Key key) const;
};

// Nothing, where it was not measured or is too uncertain to give; else exact, or not.
using Value = std::variant<std::monostate, uint64_t, double>;
std::optional<double> as_real(const Value& value);

struct TableColumn {
  std::string name;
  std::string description{};
  bool is_metric = false;
  std::string unit{};
  Origin origin = Origin::kMeasured;
  uint64_t period = 0;      // of an event
  size_t mean_of_runs = 0;  // 0 where it is their sum
  std::function<Value(Samples)> value_of{};
  std::string definition{};  // of an event
};

// Its copies share their rows.
struct Table {
  Keys keys;
  std::vector<TableColumn> columns;  // the events, as in a row's samples; then the metrics
  std::span<const Row> rows;         // by falling samples; where time is the first key, by that
  std::vector<uint64_t> totals;      // of each event's samples
  std::vector<std::string> notes{};  // on how to read the columns
  std::shared_ptr<const void> storage{};

  // The highest percentage of any event that `part` has of `whole`.
  static double highest_share(Samples part, Samples whole);
};

}  // namespace pskit::psprocess
