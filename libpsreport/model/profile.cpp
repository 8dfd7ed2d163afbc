#include "libpsreport/model/profile.hpp"

#include <algorithm>

namespace pskit {

Module::Identity Module::identity() const {
  const FileStamp version = build_id.empty() ? stamp.value_or(FileStamp{}) : FileStamp{};
  return {path, build_id, version.size, version.modified, offset, has_file_offsets};
}

Profile::Profile(std::vector<Column> own_columns) : columns(std::move(own_columns)) {
  texts.intern({});
  lines.intern({});
  stacks.intern({});
  objects.intern({});
  writes.intern({});
  labels.intern({});
}

void Profile::reserve(uint32_t addresses) {
  locations.reserve(locations.size() + addresses);
  stacks.reserve(stacks.size() + addresses);
  samples.reserve(samples.size() + addresses);
  values.reserve(values.size() + addresses * columns.size());
}

ModuleId Profile::add_module(const Module& module) {
  const ModuleId id = modules.intern(module);
  std::vector<Symbol>& symbols = modules.amend(id).symbols;
  if (symbols == module.symbols) return id;
  symbols.insert(symbols.end(), module.symbols.begin(), module.symbols.end());
  // Of two names for one address, the choice must not depend on the order of the reports.
  std::ranges::sort(symbols, {}, [](const Symbol& own) { return std::tie(own.start, own.name); });
  const auto starts_alike = [](const Symbol& a, const Symbol& b) { return a.start == b.start; };
  symbols.erase(std::unique(symbols.begin(), symbols.end(), starts_alike), symbols.end());
  return id;
}

ObjectId Profile::add_object(const DataObject& object) {
  const ObjectId id = objects.intern(object);
  DataObject& known = objects.amend(id);
  known.largest_block = std::max(known.largest_block, object.largest_block);
  if (object.bytes <= known.bytes) return id;
  known.bytes = object.bytes;
  known.is_upper_bound = object.is_upper_bound;
  return id;
}

// As a module with one symbol, it gets its name from every release of psprocess.
LocationId Profile::marker(const char* name) {
  const ModuleId module = add_module({.path = name, .symbols = {{0, 1, name}}});
  const Line line{texts.intern(name), texts.intern(kUnknownName)};
  const LocationId location = location_at(module, 0);
  locations.amend(location).line = lines.intern(line);
  return location;
}

void Profile::add(Sample sample, size_t column, uint64_t count) {
  const size_t first = samples.intern(sample) * columns.size();
  while (values.size() < first + columns.size()) values.push_back(0);
  values[first + column] = checked_sum(values[first + column], count);
}

uint64_t Profile::total_samples(size_t column) const {
  uint64_t sum = 0;
  for (SampleId id = 0; id < samples.size(); ++id) sum = checked_sum(sum, value(id, column));
  return sum;
}

uint64_t Profile::samples_marked(const char* name, size_t column) const {
  const auto is_the_marker = [&](const Module& module) { return module.path == name; };
  if (std::ranges::none_of(modules, is_the_marker)) return 0;
  std::vector<bool> is_marked(stacks.size());
  for (StackId id = 1; id < stacks.size(); ++id) {
    is_marked[id] = is_marked[stacks[id].caller] || is_marker(stacks[id].location, name);
  }
  uint64_t sum = 0;
  for (SampleId id = 0; id < samples.size(); ++id) {
    if (is_marked[samples[id].stack]) sum += value(id, column);
  }
  return sum;
}

std::vector<LocationId> Profile::frames_of(StackId stack) const {
  std::vector<LocationId> frames(stacks[stack].depth);
  for (; stack != 0; stack = stacks[stack].caller) {
    frames[stacks[stack].depth - 1] = stacks[stack].location;
  }
  return frames;
}

Profile empty_call_counts() { return Profile({{{"calls", "native"}, 1}}); }

}  // namespace pskit
