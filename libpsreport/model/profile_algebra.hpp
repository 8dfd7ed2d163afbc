// Profiles made from profiles.
#pragma once

#include <algorithm>
#include <utility>

#include "libpsreport/model/profile.hpp"

namespace pskit {

// Just how it was measured.
Profile without_samples(const Profile& profile);

// With only `count` of its columns, from `first` on.
Profile with_columns(const Profile& profile, size_t first, size_t count);

// Adds the samples of a profile with the same columns. They keep their regions, but not their
// threads, so that a sum over thousands of ranks grows only with distinct code. Named code
// that has no file loses its addresses, which on another kernel are another function's. Times are
// kept only while all have the same slices.
void add_samples(const Profile& more, Profile& sum);

// With each location at new_addresses[its id], and each module as new_modules[its id].
Profile relocated(const Profile& profile, const std::vector<Module>& new_modules,
                  const std::vector<uint64_t>& new_addresses);

// Of a named profile, with the innermost frame of each stack at new_locations[its id]. Other code
// is left behind, so where many stacks become one, this is much cheaper than a copy.
Profile with_frames_at(const Profile& profile, const std::vector<LocationId>& new_locations);

// Each object becomes new_objects[its id]. Those with no sample are dropped.
void replace_objects(Profile& profile, const std::vector<DataObject>& new_objects);

// Each sample becomes rewrite(sample), and those that become equal are added up.
template <typename Rewrite>
void rewrite_samples(Profile& profile, const Rewrite& rewrite) {
  const Interner<Sample> samples = std::exchange(profile.samples, {});
  const std::vector<uint64_t> values = std::exchange(profile.values, {});
  auto value = values.begin();
  for (const Sample& old : samples) {
    const Sample sample = rewrite(old);
    for (size_t i = 0; i < profile.columns.size(); ++i) profile.add(sample, i, *value++);
  }
}

// Each sample's labels become change(labels).
template <typename Change>
void relabel(Profile& profile, const Change& change) {
  const Interner<Labels> old = std::exchange(profile.labels, {});
  profile.labels.intern({});
  std::vector<LabelsId> labels;
  labels.reserve(old.size());
  for (const Labels& own : old) labels.push_back(profile.labels.intern(change(own)));
  rewrite_samples(profile, [&](const Sample& sample) {
    return Sample{sample.stack, labels[sample.labels]};
  });
}

// Each stack becomes push(its caller's new stack, its innermost location).
template <typename Push>
void rewrite_stacks(Profile& profile, const Push& push) {
  const Interner<Stack> old = std::exchange(profile.stacks, {});
  profile.stacks.intern({});
  std::vector<StackId> stacks(old.size());
  for (StackId id = 1; id < old.size(); ++id)
    stacks[id] = push(stacks[old[id].caller], old[id].location);
  rewrite_samples(profile, [&](const Sample& sample) {
    return Sample{stacks[sample.stack], sample.labels};
  });
}

// The location with another line. One that has an address stays itself, and so is changed.
LocationId with_line(Profile& profile, LocationId location, LineId line);

// Of a named profile. Each frame is one line with no address, inlined calls have frames of their
// own, and the builds of a module are one.
Profile without_addresses(const Profile& profile);

// The place of each location among all: by module and address, and if it has none by its names.
// Like the next, it does not depend on the order in which the profile was filled.
std::vector<uint32_t> location_ranks(const Profile& profile);
// By region, then by frames from the outermost, then by the other labels; thread and slice come
// last.
std::vector<SampleId> samples_in_order(const Profile& profile);

// The place of each of `count` items, once they are sorted by `key_of(index)`.
template <typename KeyOf>
std::vector<uint32_t> ranks_by(uint32_t count, const KeyOf& key_of) {
  std::vector<uint32_t> order(count);
  for (uint32_t i = 0; i < count; ++i) order[i] = i;
  std::sort(order.begin(), order.end(),
            [&](uint32_t a, uint32_t b) { return key_of(a) < key_of(b); });
  std::vector<uint32_t> ranks(count);
  for (uint32_t i = 0; i < count; ++i) ranks[order[i]] = i;
  return ranks;
}

// Comparing these compares the texts.
std::vector<uint32_t> text_ranks(const Interner<std::string>& texts);

}  // namespace pskit
