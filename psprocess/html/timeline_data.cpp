#include "psprocess/html/timeline_data.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// docs/html.md gives this limit.
constexpr size_t kMostStrips = 2048;

Json strip_data(const Task& first, size_t threads, const Strip& strip, const TimedSum& times,
                StringTable& strings) {
  std::vector<uint64_t> cells;
  for (const auto& [slice, activity] : strip) {
    const auto& [running, runnable, blocked] = activity.samples;
    cells.insert(cells.end(),
                 {slice, running, runnable, blocked,
                  strings.id_of(times.functions[activity.function]), activity.function_samples});
  }
  const std::string rank = first.rank ? fmt::format("rank {}", *first.rank) : "";
  const std::string prefix = first.rank ? rank + ", " : "";
  const std::string more = threads > 1 ? " and " + counted(threads - 1, "more thread") : "";
  const std::string name = first.is_coarsened ? kCoarsenedName : first.thread_name;
  return {{"thread",
           fmt::format("{}{} {}.{}{}", prefix, name, first.pid, first.thread.value_or(0), more)},
          {"process", prefix + first.text_of(Key::kProcess) + more},
          {"rank", first.rank ? rank + more : ""},
          {"cells", cells}};
}

// Of very many, neighbours share one.
Json strips_data(const TimedSum& times, StringTable& strings) {
  const size_t step = (times.strips.size() + kMostStrips - 1) / kMostStrips;
  Json strips = Json::array();
  for (auto next = times.strips.begin(); next != times.strips.end();) {
    const Task& first = next->first;
    Strip sum;
    size_t threads = 0;
    for (; threads < step && next != times.strips.end(); ++threads, ++next) {
      for (const auto& [slice, activity] : next->second) sum[slice].add(activity);
    }
    strips.push_back(strip_data(first, threads, sum, times, strings));
  }
  return strips;
}

// Rows of an item's number, a slice and the samples there. `number_of` gives it for a row.
template <typename NumberOf>
std::vector<uint64_t> timed_rows(const TimedSum& times, Key key, const NumberOf& number_of) {
  std::vector<uint64_t> rows;
  const Table table = aggregate(times.profile, {Key::kTime, key});
  for (const Row& row : table.rows)
    rows.insert(rows.end(),
                {number_of(row), times.timeline().slice_at(row.labels->time.from), row.samples[0]});
  return rows;
}

}  // namespace

Json timeline_data(const Part& part, StringTable& strings) {
  const TimedSum& times = part.times.value();
  std::map<Place, size_t> lines;
  for (const Row& row : part.table(Key::kLine).rows) lines.emplace(row, lines.size());
  return {{"slices", times.timeline().slices()},
          {"is_scaled", times.is_scaled()},
          {"has_states", times.profile.records_states},
          {"strips", strips_data(times, strings)},
          {"lines", timed_rows(times, Key::kLine, [&](const Row& row) { return lines.at(row); })},
          {"regions", timed_rows(times, Key::kRegion, [&](const Row& row) {
             return strings.id_of(row.labels->region);
           })}};
}

}  // namespace pskit::psprocess
