#include "libpsmeasure/record/pipeline/sample_book.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/model/slicing.hpp"

namespace pskit {
namespace {

// Serial numbers start at 0, which a profile keeps for none.
TaskKey key_from(uint64_t serial) { return serial + 1; }

}  // namespace

Profile link_profile(const BookedSamples& samples, const ModuleTable& modules, Caveats& caveats) {
  const Profile& profile = samples.profile;
  std::vector<Module> new_modules(profile.modules.begin(), profile.modules.end());
  std::vector<uint64_t> addresses;
  std::vector<std::vector<LocationId>> by_module(profile.modules.size());
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    addresses.push_back(profile.locations[id].address);
    by_module[profile.locations[id].module].push_back(id);
  }
  for (const auto& [in_table, module] : samples.modules) {
    std::vector<LocationId>& locations = by_module[module];
    const auto address_of = [&](LocationId id) { return addresses[id]; };
    std::ranges::sort(locations, {}, address_of);
    std::vector<uint64_t> own(locations.size());
    std::ranges::transform(locations, own.begin(), address_of);
    new_modules[module] = modules.describe(in_table, own, caveats);
    for (size_t i = 0; i < own.size(); ++i) addresses[locations[i]] = own[i];
  }
  return relocated(profile, new_modules, addresses);
}

SampleBook::SampleBook(const std::vector<PlannedEvent>& events) {
  for (const PlannedEvent& event : events) {
    booked_.profile.columns.push_back({event.route.event, event.threshold});
    booked_.profile.callgraph = event.callgraph;
    booked_.profile.records_data = event.data != DataSource::kNotAsked;
    booked_.profile.records_states = event.records_states;
  }
}

void SampleBook::start_timeline(uint64_t run_start, uint64_t from) {
  run_start_ = run_start;
  booked_.profile.timeline = Timeline{{from - run_start, from - run_start}};
}

void SampleBook::extend_timeline(uint64_t time) {
  std::optional<Timeline>& timeline = booked_.profile.timeline;
  if (!timeline || time <= run_start_ + timeline->span.to) return;
  Timeline longer = *timeline;
  longer.span.to = std::max(std::min(time, monotonic_time()) - run_start_, longer.span.to);
  longer.fit_slices();
  const bool is_coarser = longer.slice_ns != timeline->slice_ns;
  move_to_grid(booked_.profile, longer);
  if (is_coarser) coarsener_.recount(booked_.profile);
}

void SampleBook::add(const CompletedSample& sample, const ModuleTable& modules) {
  Profile& profile = booked_.profile;
  // The timer's records come through memory that the program can overwrite.
  if (sample.event >= profile.columns.size()) return;
  extend_timeline(sample.time);
  if (sample.stack.empty() && !unseen_) unseen_ = profile.marker(kUnseenName);
  add_in_slices(sample,
                sample.stack.empty() ? profile.push(0, *unseen_) : stack_of(sample, modules),
                labels_of(sample, modules));
  ++booked_.interrupts;
  keep_within_limits();
}

void SampleBook::add_in_slices(const CompletedSample& sample, StackId stack, Labels labels) {
  Profile& profile = booked_.profile;
  const auto add = [&](SliceNumber slice, uint64_t count) {
    labels.slice = slice;
    if (count > 0) profile.add({stack, profile.labels.intern(labels)}, sample.event, count);
  };
  if (!profile.timeline) return add(0, sample.weight);
  const Timeline& timeline = *profile.timeline;
  const uint64_t end = std::max(sample.time, run_start_) - run_start_;
  const uint64_t start =
      std::min(std::max(end - std::min(end, sample.duration), timeline.span.from), end);
  const SliceNumber last = timeline.slice_at(end);
  uint64_t added = 0;
  for (SliceNumber slice = timeline.slice_at(start); slice <= last; ++slice) {
    const double share = slice == last ? 1
                                       : static_cast<double>(timeline.span_of(slice).to - start) /
                                             static_cast<double>(end - start);
    const auto so_far =
        static_cast<uint64_t>(std::llround(share * static_cast<double>(sample.weight)));
    const uint64_t count = so_far - std::exchange(added, so_far);
    const uint64_t timed = thinned_count(count, timeline.one_in, random_);
    add(slice, timed);
    add(0, count - timed);
  }
}

void SampleBook::add_counts(const CompletedSample& callers, std::span<const CodeLocation> places,
                            std::span<const uint64_t> values, const ModuleTable& modules) {
  const size_t columns = booked_.profile.columns.size();
  const StackId caller = stack_of(callers, modules);
  const LabelsId labels = booked_.profile.labels.intern(labels_of(callers, modules));
  for (size_t place = 0; place < places.size(); ++place) {
    const Sample sample{push(caller, places[place], modules), labels};
    for (size_t column = 0; column < columns; ++column) {
      if (const uint64_t value = values[place * columns + column])
        booked_.profile.add(sample, column, value);
    }
  }
  keep_within_limits();
}

ObjectId SampleBook::add_object(const TrackedObject& object, const ModuleTable& modules) {
  DataObject own{.kind = object.kind,
                 .name = booked_.profile.texts.intern(object.name),
                 .bytes = object.bytes,
                 .largest_block = object.largest_block};
  for (const CodeLocation& call : object.site) own.site.push_back(location_of(call, modules));
  return booked_.profile.add_object(own);
}

void SampleBook::update_objects(const std::vector<const TrackedObject*>& sites,
                                const ModuleTable& modules) {
  std::set<std::string_view> programs;
  for (const auto& [object, id] : objects_) {
    add_object(*object, modules);
    programs.insert(object->program);
  }
  for (const TrackedObject* site : sites) {
    if (programs.contains(site->program)) add_object(*site, modules);
  }
}

Labels SampleBook::labels_of(const CompletedSample& sample, const ModuleTable& modules) {
  Interner<std::string>& texts = booked_.profile.texts;
  Labels labels{.region = texts.intern(sample.region),
                .during = texts.intern(sample.during),
                .target = texts.intern(sample.wait.target),
                .state = sample.state,
                .cause = sample.wait.cause};
  if (sample.data.object != nullptr) {
    const auto [object, is_new] = objects_.try_emplace(sample.data.object);
    if (is_new) object->second = add_object(*sample.data.object, modules);
    labels.data = object->second;
  }
  if (sample.data.write) labels.write = booked_.profile.writes.intern(*sample.data.write);
  if (sample.thread) {
    labels.thread = key_from(sample.thread->serial);
    if (threads_.try_emplace(labels.thread, sample.thread).second) name(*sample.thread);
  }
  return labels;
}

void SampleBook::keep_within_limits() {
  Profile& profile = booked_.profile;
  if (!coarsener_.keep_within_limits(profile)) return;
  std::erase_if(threads_,
                [&](const auto& thread) { return !profile.threads.contains(thread.first); });
}

BookedSamples SampleBook::snapshot(bool is_last) {
  for (const auto& [key, thread] : threads_) name(*thread);
  if (is_last) return std::move(booked_);
  return booked_;
}

StackId SampleBook::stack_of(const CompletedSample& sample, const ModuleTable& modules) {
  Profile& profile = booked_.profile;
  if (sample.is_truncated && !truncated_) truncated_ = profile.marker(kTruncatedName);
  StackId stack = sample.is_truncated ? profile.push(0, *truncated_) : 0;
  for (auto frame = sample.stack.rbegin(); frame != sample.stack.rend(); ++frame)
    stack = push(stack, *frame, modules);
  return stack;
}

LocationId SampleBook::location_of(const CodeLocation& code, const ModuleTable& modules) {
  const auto [module, is_new] = booked_.modules.try_emplace(code.module);
  if (is_new) module->second = booked_.profile.add_module(modules[code.module]);
  return booked_.profile.location_at(module->second, code.offset);
}

StackId SampleBook::push(StackId caller, const CodeLocation& frame, const ModuleTable& modules) {
  return booked_.profile.push(caller, location_of(frame, modules));
}

void SampleBook::name(const TrackedThread& thread) {
  const TrackedProcess& process = *thread.process;
  booked_.profile.processes[key_from(process.serial)] = {process.pid, process.command_line()};
  Thread& named = booked_.profile.threads[key_from(thread.serial)];
  named.process = key_from(process.serial);
  named.name = thread.name;
  if (thread.tid != 0) named.number = thread.number;
}

}  // namespace pskit
