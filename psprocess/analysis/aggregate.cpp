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
  std::vector<uint64_t> samples{};  // in the order of the rows
  std::vector<NamedLabels> labels{};
  std::vector<Row> rows{};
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

uint32_t Aggregator::id_of(const NamedLabels& labels) {
  ThreadState state = labels.state;
  if (!keeps(Key::kState)) {
    // A cause tells only the blocked from the rest.
    if (state == ThreadState::kRunnable) state = ThreadState::kRunning;
    if (!keeps(Key::kCause)) state = ThreadState::kNotRecorded;
  }
  return labels_.intern({id_of(*labels.task), id_of(labels.region, Key::kRegion),
                         id_of(labels.data, Key::kData), id_of(labels.target, Key::kTarget),
                         keeps(Key::kTime) ? labels.time : TimeSpan{}, state,
                         keeps(Key::kCause) ? labels.cause : WaitCause::kNone,
                         keeps(Key::kCategory) ? labels.category : Category::kNotSorted,
                         id_of(labels.call, Key::kCall)});
}

void Aggregator::add(Cell cell, Samples samples, size_t first_column) {
  if (!keeps(Key::kModule) && cell.file != unknown_) cell.module = 0;
  if (!keeps(Key::kLine)) cell.line = 0;
  if (!keeps(Key::kAddress)) cell.address = 0;
  if (cells_.size() == 0 || cell != cells_[last_cell_]) last_cell_ = cells_.intern(cell);
  const size_t start = last_cell_ * events_ + first_column;
  while (samples_.size() < cells_.size() * events_) samples_.push_back(0);
  for (size_t i = 0; i < samples.size(); ++i) {
    samples_[start + i] = sum_if_measured(samples_[start + i], samples[i]);
  }
}

void Aggregator::add(const Profile& profile, const Task& whole, const Filter& filter) {
  // Only the names and labels that some row has are copied.
  constexpr uint32_t kNotYet = UINT32_MAX;
  std::vector<TextId> texts(profile.texts.size(), kNotYet);
  const auto own_text = [&](TextId id, Key key) -> TextId {
    if (!keeps(key)) return 0;
    if (texts[id] == kNotYet) texts[id] = texts_.intern(profile.texts[id]);
    return texts[id];
  };
  std::vector<uint32_t> labels(profile.labels.size(), kNotYet);
  const auto own_labels = [&](const Labels& own) {
    const Task task = task_of(profile, own.thread, whole);
    const std::string data =
        keeps(Key::kData) ? data_label(profile, profile.objects[own.data]) : "";
    const bool has_time = own.slice != 0 && keeps(Key::kTime);
    return id_of({&task, profile.texts[own.region], data, profile.texts[own.target],
                  has_time ? profile.timeline.value().span_of(own.slice) : TimeSpan{}, own.state,
                  own.cause, own.category, profile.texts[own.call]});
  };
  if (keeps(Key::kLine) && !filter) cells_.reserve(profile.lines.size());
  std::vector<TextId> modules;
  for (const Module& module : profile.modules) modules.push_back(texts_.intern(module.path));

  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const Sample& sample = profile.samples[id];
    if (filter && !filter(sample)) continue;
    const Location& location = profile.locations[profile.stacks[sample.stack].location];
    const Line& line = profile.lines[location.line];
    if (labels[sample.labels] == kNotYet)
      labels[sample.labels] = own_labels(profile.labels[sample.labels]);
    add({labels[sample.labels], modules[location.module], own_text(line.file, Key::kFile),
         own_text(line.function, Key::kFunction), line.number, location.address},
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
    return add(Cell{id_of(NamedLabels{&whole})}, values, 0);
  }
  for (const ThreadRegions& thread : report.regions) {
    Task task = whole;
    if (thread.pid != whole.pid) task.command.clear();
    task.pid = thread.pid;
    task.thread = thread.thread;
    for (const Region& region : thread.regions) {
      for (size_t i = 0; i < events_; ++i) {
        const auto own =
            std::ranges::find(region.counts, counts[i].event.name, &RegionCount::event);
        values[i] = own != region.counts.end() ? own->exclusive : kNotMeasured;
      }
      add(Cell{id_of({&task, region_path(region.path)})}, values, 0);
    }
  }
}

void Aggregator::add(const Row& row, size_t first_column) {
  add({id_of(*row.labels), texts_.intern(row.module), id_of(row.file, Key::kFile),
       id_of(row.function, Key::kFunction), row.line, row.address},
      row.samples, first_column);
}

std::vector<uint32_t> Aggregator::cells_in_order() const {
  const std::vector<uint32_t> text_places = text_ranks(texts_);
  std::vector<uint32_t> task_places(tasks_.size());
  uint32_t next_place = 0;
  for (const auto& [task, id] : tasks_) task_places[id] = next_place++;

  // What nearly always decides the order lies side by side, for the sort's sake.
  struct Ranked {
    uint64_t samples;
    std::array<uint64_t, 3> names;
    uint32_t id;
  };
  const auto pair = [](uint64_t high, uint64_t low) { return high << 32U | low; };
  std::vector<Ranked> ranked;
  ranked.reserve(cells_.size());
  for (uint32_t id = 0; id < cells_.size(); ++id) {
    const Cell& cell = cells_[id];
    const LabelIds& labels = labels_[cell.labels];
    ranked.push_back({events_ > 0 ? samples_[id * events_] : 0,
                      {pair(task_places[labels.task], text_places[labels.region]),
                       pair(text_places[cell.module], text_places[cell.file]),
                       pair(text_places[cell.function], std::min<uint64_t>(cell.line, UINT32_MAX))},
                      id});
  }
  const auto time_of = [&](const Ranked& own) { return labels_[cells_[own.id].labels].time; };
  const auto rest_of = [&](const Ranked& own) {
    const Cell& cell = cells_[own.id];
    const LabelIds& labels = labels_[cell.labels];
    return std::tuple(cell.line, cell.address, text_places[labels.data], labels.time.from,
                      labels.state, labels.cause, text_places[labels.target], labels.category,
                      text_places[labels.call]);
  };
  const bool is_chronological = !keys_.empty() && keys_.front() == Key::kTime;
  std::ranges::sort(ranked, [&](const Ranked& a, const Ranked& b) {
    if (is_chronological && time_of(a) != time_of(b)) return time_of(a).from < time_of(b).from;
    // Adding one puts kNotMeasured last.
    if (a.samples != b.samples) return a.samples + 1 > b.samples + 1;
    for (size_t i = 1; i < events_; ++i) {
      const uint64_t of_a = samples_[a.id * events_ + i];
      const uint64_t of_b = samples_[b.id * events_ + i];
      if (of_a != of_b) return of_a + 1 > of_b + 1;
    }
    for (size_t i = 0; i < a.names.size(); ++i) {
      if (a.names[i] != b.names[i]) return a.names[i] < b.names[i];
    }
    return rest_of(a) < rest_of(b);
  });
  std::vector<uint32_t> order;
  order.reserve(ranked.size());
  for (const Ranked& own : ranked) order.push_back(own.id);
  return order;
}

Table Aggregator::finish(std::vector<TableColumn> columns) && {
  const std::vector<uint32_t> order = cells_in_order();
  const auto storage =
      std::make_shared<TableStorage>(TableStorage{std::move(texts_), std::move(tasks_)});
  const Interner<std::string>& texts = storage->texts;
  std::vector<const Task*> tasks(storage->tasks.size());
  for (const auto& [task, id] : storage->tasks) tasks[id] = &task;
  storage->labels.reserve(labels_.size());
  for (const LabelIds& own : labels_) {
    storage->labels.push_back({tasks[own.task], texts[own.region], texts[own.data],
                               texts[own.target], own.time, own.state, own.cause, own.category,
                               texts[own.call]});
  }

  std::vector<uint64_t> totals(events_);
  storage->rows.reserve(order.size());
  storage->samples.reserve(samples_.size());
  for (const uint32_t id : order) {
    const Cell& cell = cells_[id];
    for (size_t i = 0; i < events_; ++i) storage->samples.push_back(samples_[id * events_ + i]);
    const Samples samples = Samples(storage->samples).last(events_);
    storage->rows.push_back(
        {{texts[cell.module], texts[cell.file], texts[cell.function], cell.line},
         samples,
         &storage->labels[cell.labels],
         cell.address});
    for (size_t i = 0; i < events_; ++i) totals[i] = sum_if_measured(totals[i], samples[i]);
  }
  return {std::move(keys_), std::move(columns), storage->rows, std::move(totals), {}, storage};
}

}  // namespace pskit::psprocess
