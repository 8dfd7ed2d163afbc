#include "psprocess/analysis/aggregate.hpp"

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "libpsreport/model/profile_algebra.hpp"

namespace pskit::psprocess {
namespace {

// What a table's rows point into.
struct TableStorage {
  Interner<std::string> texts;
  std::map<Task, uint32_t> tasks;
  std::vector<uint64_t> samples;
  std::vector<Row> rows;
};

uint64_t sum_if_measured(uint64_t a, uint64_t b) {
  return a == kNotMeasured || b == kNotMeasured ? kNotMeasured : checked_sum(a, b);
}

// `scale` takes samples to the event's unit; it is `period` unless the event was multiplexed.
TableColumn event_column(const Event& event, size_t index, Origin origin, uint64_t period,
                         std::optional<double> scale = {}) {
  const auto value_of = [=](Samples samples) -> Value {
    if (samples[index] == kNotMeasured) return {};
    uint64_t exact = 0;
    if (!scale && !__builtin_mul_overflow(samples[index], period, &exact)) return exact;
    return static_cast<double>(samples[index]) * scale.value_or(static_cast<double>(period));
  };
  return {event.name, event.description, false,           event.unit_name(), origin, period,
          0,          value_of,          event.definition};
}

std::vector<TableColumn> columns_of(const Profile& profile, const Keys& keys) {
  std::vector<TableColumn> columns;
  for (const Column& column : profile.columns) {
    // It was sampled for a part of the time only, so its samples share out its estimated total.
    std::optional<double> scale;
    if (column.total && column.total->is_estimate()) {
      scale = static_cast<double>(column.total->value) /
              static_cast<double>(std::max<uint64_t>(profile.total_samples(columns.size()), 1));
    }
    // A sample of time has no address of its own.
    const bool is_inferred = has_key(keys, Key::kData) && column.event.nanoseconds_per_unit() > 0;
    columns.push_back(event_column(column.event, columns.size(),
                                   is_inferred ? Origin::kInferred : column.origin, column.period,
                                   scale));
  }
  return columns;
}

// Alike reports may list their events in any order.
std::vector<EventCount> counts_by_name(const Report& report) {
  std::vector<EventCount> counts = report.counts()->events;
  std::ranges::stable_sort(counts, {}, [](const EventCount& entry) { return entry.event.name; });
  return counts;
}

Task task_of(const Profile& profile, TaskKey key, Task whole) {
  if (key == 0) return whole;
  const Thread& thread = profile.threads.at(key);
  const Process& process = profile.processes.at(thread.process);
  return {whole.rank,          whole.host,      process.pid, thread.number,
          thread.is_coarsened, process.command, thread.name};
}

}  // namespace

Table aggregate(const Profile& profile, const Keys& keys, const Filter& filter, const Task& whole) {
  Aggregator sums(keys, profile.columns.size());
  sums.add(profile, whole, filter);
  return std::move(sums).finish(columns_of(profile, keys));
}

std::vector<TableColumn> event_columns(const Report& report, const Keys& keys) {
  if (report.profile() != nullptr) return columns_of(*report.profile(), keys);
  std::vector<TableColumn> columns;
  for (const auto& [event, count, engine] : counts_by_name(report)) {
    // PerfSuite marks the whole report as multiplexed; ours mark each event.
    const bool is_scaled = report.counts()->multiplexed && !report.method.engine;
    const Origin origin = is_scaled ? Origin::kScaled : report.method.origin_of(count);
    columns.push_back(event_column(event, columns.size(), origin, 1));
  }
  return columns;
}

Aggregator::Aggregator(Keys keys, size_t events) : keys_(std::move(keys)), events_(events) {
  for (const Key key : with_implied(keys_)) kept_ |= 1U << static_cast<unsigned>(key);
  texts_.intern({});
  unknown_ = texts_.intern(std::string_view(kUnknownName));
}

Aggregator::Cell Aggregator::reduced(Cell cell) const {
  if (!keeps(Key::kFile)) cell.file = 0;
  if (!keeps(Key::kModule) && cell.file != unknown_) cell.module = 0;
  if (!keeps(Key::kFunction)) cell.function = 0;
  if (!keeps(Key::kLine)) cell.line = 0;
  if (!keeps(Key::kRegion)) cell.region = 0;
  if (!keeps(Key::kData)) cell.data = 0;
  if (!keeps(Key::kTarget)) cell.target = 0;
  if (!keeps(Key::kTime)) cell.time = {};
  if (!keeps(Key::kCategory)) cell.category = Category::kNotSorted;
  if (!keeps(Key::kCall)) cell.call = 0;
  if (!keeps(Key::kCause)) cell.cause = WaitCause::kNone;
  if (!keeps(Key::kState)) {
    // A cause tells only the blocked from the rest.
    const bool is_other = cell.state == ThreadState::kRunnable;
    cell.state = !keeps(Key::kCause) ? ThreadState::kNotRecorded
                 : is_other          ? ThreadState::kRunning
                                     : cell.state;
  }
  if (!keeps(Key::kAddress)) cell.address = 0;
  return cell;
}

uint32_t Aggregator::id_of(Task task) {
  if (keeps(Key::kRank) && !task.rank) {
    fail(
        "the report of pid {} on {} has no rank; run psrun under an MPI launcher, or use --by "
        "process",
        task.pid, task.host);
  }
  if (!keeps(Key::kProcess)) task = {keeps(Key::kRank) ? task.rank : std::nullopt};
  if (!keeps(Key::kThread)) {
    task.thread.reset();
    task.thread_name.clear();
    task.is_coarsened = task.is_coarsened && task.pid == 0;
  }
  return tasks_.try_emplace(std::move(task), tasks_.size()).first->second;
}

void Aggregator::add(const Cell& cell, Samples samples, size_t first_column) {
  const size_t start = cells_.intern(reduced(cell)) * events_ + first_column;
  samples_.resize(cells_.size() * events_);
  for (size_t i = 0; i < samples.size(); ++i) {
    samples_[start + i] = sum_if_measured(samples_[start + i], samples[i]);
  }
}

void Aggregator::add(const Profile& profile, const Task& whole, const Filter& filter) {
  // Only the names that some row has are copied.
  std::vector<std::optional<TextId>> texts(profile.texts.size());
  const auto own_text = [&](TextId id, Key key) {
    if (keeps(key) && !texts[id]) texts[id] = texts_.intern(profile.texts[id]);
    return texts[id].value_or(0);
  };
  std::vector<TextId> modules;
  for (const Module& module : profile.modules) modules.push_back(texts_.intern(module.path));
  std::vector<TextId> objects(profile.objects.size());
  for (ObjectId id = 0; keeps(Key::kData) && id < objects.size(); ++id)
    objects[id] = texts_.intern(data_label(profile, profile.objects[id]));
  std::vector<std::optional<uint32_t>> tasks(profile.labels.size());

  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const Sample& sample = profile.samples[id];
    if (filter && !filter(sample)) continue;
    const Location& location = profile.locations[profile.stacks[sample.stack].location];
    const Line& line = profile.lines[location.line];
    const Labels& labels = profile.labels[sample.labels];
    std::optional<uint32_t>& task = tasks[sample.labels];
    if (!task) task = id_of(task_of(profile, labels.thread, whole));
    const bool has_time = labels.slice != 0 && keeps(Key::kTime);
    add({modules[location.module], own_text(line.file, Key::kFile),
         own_text(line.function, Key::kFunction), own_text(labels.region, Key::kRegion), *task,
         line.number, location.address, objects[labels.data], own_text(labels.target, Key::kTarget),
         has_time ? profile.timeline.value().span_of(labels.slice) : TimeSpan{}, labels.state,
         labels.cause, labels.category, own_text(labels.call, Key::kCall)},
        Samples(profile.values).subspan(id * events_, events_), 0);
  }
}

void Aggregator::add(const Report& report) {
  if (report.profile() == nullptr) return add_counts(report);
  add(*report.profile(), task_of(report));
}

void Aggregator::add_counts(const Report& report) {
  const std::vector<EventCount> counts = counts_by_name(report);
  const Task whole = task_of(report);
  std::vector<uint64_t> values(events_);
  if (!keeps(Key::kRegion)) {
    for (size_t i = 0; i < events_; ++i) values[i] = counts[i].count.value;
    return add({.task = id_of(whole)}, values, 0);
  }
  for (const ThreadRegions& thread : report.regions) {
    Task task = whole;
    if (thread.pid != whole.pid) task.command.clear();
    task.pid = thread.pid;
    task.thread = thread.thread;
    const uint32_t task_id = id_of(task);
    for (const Region& region : thread.regions) {
      for (size_t i = 0; i < events_; ++i) {
        const auto own =
            std::ranges::find(region.counts, counts[i].event.name, &RegionCount::event);
        values[i] = own != region.counts.end() ? own->exclusive : kNotMeasured;
      }
      add({.region = texts_.intern(region_path(region.path)), .task = task_id}, values, 0);
    }
  }
}

void Aggregator::add(const Row& row, size_t first_column) {
  add({texts_.intern(row.module), texts_.intern(row.file), texts_.intern(row.function),
       texts_.intern(row.region), id_of(*row.task), row.line, row.address, texts_.intern(row.data),
       texts_.intern(row.target), row.time, row.state, row.cause, row.category,
       texts_.intern(row.call)},
      row.samples, first_column);
}

Table Aggregator::finish(std::vector<TableColumn> columns) && {
  const std::vector<uint32_t> text_places = text_ranks(texts_);
  const auto storage = std::make_shared<TableStorage>(
      TableStorage{std::move(texts_), std::move(tasks_), std::move(samples_), {}});
  std::vector<const Task*> tasks(storage->tasks.size());
  std::vector<uint32_t> task_places(tasks.size());
  uint32_t next_place = 0;
  for (const auto& [task, id] : storage->tasks) {
    tasks[id] = &task;
    task_places[id] = next_place++;
  }

  const auto samples_of = [&](uint32_t id) {
    return Samples(storage->samples).subspan(id * events_, events_);
  };
  // What nearly always decides the order lies side by side, for the sort's sake.
  struct Ranked {
    uint64_t samples;
    std::array<uint32_t, 5> names;
    uint32_t id;
  };
  std::vector<Ranked> order;
  order.reserve(cells_.size());
  for (uint32_t id = 0; id < cells_.size(); ++id) {
    const Cell& cell = cells_[id];
    order.push_back({events_ > 0 ? samples_of(id)[0] : 0,
                     {task_places[cell.task], text_places[cell.region], text_places[cell.module],
                      text_places[cell.file], text_places[cell.function]},
                     id});
  }
  const auto rest_of = [&](const Cell& cell) {
    return std::tuple(cell.line, cell.address, text_places[cell.data], cell.time.from, cell.state,
                      cell.cause, text_places[cell.target], cell.category, text_places[cell.call]);
  };
  const bool is_chronological = !keys_.empty() && keys_.front() == Key::kTime;
  std::ranges::sort(order, [&](const Ranked& a, const Ranked& b) {
    if (is_chronological && cells_[a.id].time != cells_[b.id].time)
      return cells_[a.id].time.from < cells_[b.id].time.from;
    // Adding one puts kNotMeasured last.
    if (a.samples != b.samples) return a.samples + 1 > b.samples + 1;
    for (size_t i = 1; i < events_; ++i) {
      if (samples_of(a.id)[i] != samples_of(b.id)[i])
        return samples_of(a.id)[i] + 1 > samples_of(b.id)[i] + 1;
    }
    const auto by_names = a.names <=> b.names;
    return std::is_neq(by_names) ? std::is_lt(by_names)
                                 : rest_of(cells_[a.id]) < rest_of(cells_[b.id]);
  });

  std::vector<uint64_t> totals(events_);
  const Interner<std::string>& texts = storage->texts;
  storage->rows.reserve(order.size());
  for (const Ranked& ranked : order) {
    const uint32_t id = ranked.id;
    const Cell& cell = cells_[id];
    const Place place{texts[cell.module], texts[cell.file], texts[cell.function], cell.line};
    storage->rows.push_back({place, cell.address, texts[cell.region], tasks[cell.task],
                             samples_of(id), texts[cell.data], texts[cell.target], cell.time,
                             cell.state, cell.cause, cell.category, texts[cell.call]});
    for (size_t i = 0; i < events_; ++i) totals[i] = sum_if_measured(totals[i], samples_of(id)[i]);
  }
  return {std::move(keys_), std::move(columns), storage->rows, std::move(totals), {}, storage};
}

}  // namespace pskit::psprocess
