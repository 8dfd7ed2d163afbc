#include "libpsreport/model/profile_algebra.hpp"

#include <numeric>

namespace pskit {
namespace {

// The new id of each line. A line comes after the one that it is inlined into.
std::vector<LineId> copy_lines(const Profile& from, Profile& to) {
  std::vector<TextId> texts;
  for (const std::string& text : from.texts) texts.push_back(to.texts.intern(text));
  std::vector<LineId> lines = {0};
  for (LineId id = 1; id < from.lines.size(); ++id) {
    const Line& line = from.lines[id];
    lines.push_back(to.lines.intern(
        {texts[line.function], texts[line.file], line.number, lines[line.inlined_into]}));
  }
  return lines;
}

// The new id of each object. `locations` are the new ids of those.
std::vector<ObjectId> copy_objects(const Profile& from, Profile& to,
                                   const std::vector<LocationId>& locations) {
  std::vector<ObjectId> ids;
  ids.reserve(from.objects.size());
  for (DataObject object : from.objects) {
    object.name = to.texts.intern(from.texts[object.name]);
    object.file = to.texts.intern(from.texts[object.file]);
    for (LocationId& call : object.site) call = locations.at(call);
    ids.push_back(to.add_object(object));
  }
  return ids;
}

// push(caller, old) puts the innermost frame of one of `from`'s stacks on a stack of `to`.
template <typename Push>
void copy_samples(const Profile& from, Profile& to, bool keeps_threads,
                  const std::vector<ObjectId>& objects, const Push& push) {
  std::vector<StackId> stacks(from.stacks.size());
  for (StackId id = 1; id < from.stacks.size(); ++id) {
    stacks[id] = push(stacks[from.stacks[id].caller], id);
  }
  std::vector<LabelsId> labels;
  for (Labels own : from.labels) {
    if (!keeps_threads) own.thread = 0;
    if (!to.timeline) own.slice = 0;
    for (TextId* text : {&own.region, &own.during, &own.target, &own.call})
      *text = to.texts.intern(from.texts[*text]);
    own.data = objects[own.data];
    own.write = to.writes.intern(from.writes[own.write]);
    labels.push_back(to.labels.intern(own));
  }
  for (SampleId id = 0; id < from.samples.size(); ++id) {
    const Sample sample{stacks[from.samples[id].stack], labels[from.samples[id].labels]};
    for (size_t column = 0; column < from.columns.size(); ++column) {
      to.add(sample, column, from.value(id, column));
    }
  }
}

// It is to get the same samples, in another form.
Profile with_the_tasks_of(const Profile& profile) {
  Profile empty = without_samples(profile);
  empty.naming = profile.naming;
  empty.processes = profile.processes;
  empty.threads = profile.threads;
  return empty;
}

template <typename Modules, typename AddressOf>
void copy_code(const Profile& from, Profile& to, bool keeps_threads, const Modules& new_modules,
               const AddressOf& address_of) {
  std::vector<ModuleId> modules;
  modules.reserve(new_modules.size());
  for (const Module& module : new_modules) modules.push_back(to.add_module(module));
  const std::vector<LineId> lines = copy_lines(from, to);
  std::vector<LocationId> locations(from.locations.size());
  for (LocationId id = 0; id < from.locations.size(); ++id) {
    const Location& own = from.locations[id];
    locations[id] = to.locations.intern({modules[own.module], lines[own.line], address_of(id)});
  }
  const std::vector<ObjectId> objects = copy_objects(from, to, locations);
  copy_samples(from, to, keeps_threads, objects, [&](StackId caller, StackId old) {
    return to.push(caller, locations[from.stacks[old].location]);
  });
}

// Each stack comes right before those that it calls, which are in the order of their frames.
std::vector<uint32_t> stack_ranks(const Profile& profile) {
  const Interner<Stack>& stacks = profile.stacks;
  std::vector<uint32_t> tree_sizes(stacks.size(), 1);
  for (StackId id = stacks.size() - 1; id > 0; --id)
    tree_sizes[stacks[id].caller] += tree_sizes[id];

  const std::vector<uint32_t> locations = location_ranks(profile);
  std::vector<StackId> order(stacks.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, {}, [&](StackId id) {
    return std::pair(stacks[id].caller, locations[stacks[id].location]);
  });
  std::vector<uint32_t> ranks(stacks.size());
  std::vector<uint32_t> taken(stacks.size(), 1);  // of each tree's places
  for (const StackId id : order) {
    const StackId caller = stacks[id].caller;
    ranks[id] = ranks[caller] + taken[caller];
    taken[caller] += tree_sizes[id];
  }
  return ranks;
}

}  // namespace

Profile without_samples(const Profile& profile) {
  Profile empty(profile.columns);
  empty.callgraph = profile.callgraph;
  empty.records_data = profile.records_data;
  empty.records_states = profile.records_states;
  empty.timeline = profile.timeline;
  return empty;
}

Profile with_columns(const Profile& profile, size_t first, size_t count) {
  Profile result = profile;
  result.columns.clear();
  result.values.clear();
  for (size_t i = 0; i < count; ++i) result.columns.push_back(profile.columns[first + i]);
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    for (size_t i = 0; i < count; ++i) result.values.push_back(profile.value(id, first + i));
  }
  return result;
}

void add_samples(const Profile& more, Profile& sum) {
  if (sum.timeline && sum.timeline != more.timeline) {
    sum.timeline.reset();
    relabel(sum, [](Labels labels) {
      labels.slice = 0;
      return labels;
    });
  }
  copy_code(more, sum, false, more.modules, [&](LocationId id) {
    const Location& location = more.locations[id];
    const bool goes_by_name = location.line != 0 && !more.modules[location.module].is_file();
    return goes_by_name ? Location::kNoAddress : location.address;
  });
}

Profile relocated(const Profile& profile, const std::vector<Module>& new_modules,
                  const std::vector<uint64_t>& new_addresses) {
  Profile result = with_the_tasks_of(profile);
  copy_code(profile, result, true, new_modules, [&](LocationId id) { return new_addresses[id]; });
  return result;
}

Profile with_frames_at(const Profile& profile, const std::vector<LocationId>& new_locations) {
  Profile result = with_the_tasks_of(profile);
  result.texts = profile.texts;
  result.modules = profile.modules;
  const auto copy_line = [&](const auto& self, LineId id) -> LineId {
    Line line = profile.lines[id];
    if (line.inlined_into != 0) line.inlined_into = self(self, line.inlined_into);
    return result.lines.intern(line);
  };
  std::vector<std::optional<LocationId>> copies(profile.locations.size());
  copy_samples(profile, result, true, copy_objects(profile, result, {}),
               [&](StackId caller, StackId old) {
                 std::optional<LocationId>& copy = copies[new_locations[old]];
                 if (!copy) {
                   Location location = profile.locations[new_locations[old]];
                   location.line = copy_line(copy_line, location.line);
                   copy = result.locations.intern(location);
                 }
                 return result.push(caller, *copy);
               });
  return result;
}

void replace_objects(Profile& profile, const std::vector<DataObject>& new_objects) {
  profile.objects = {};
  profile.objects.intern({});
  relabel(profile, [&](Labels labels) {
    labels.data = profile.add_object(new_objects[labels.data]);
    return labels;
  });
}

LocationId with_line(Profile& profile, LocationId location, LineId line) {
  if (!profile.locations[location].has_address())
    return profile.locations.intern({profile.locations[location].module, line});
  profile.locations.amend(location).line = line;
  return location;
}

Profile without_addresses(const Profile& profile) {
  Profile result = with_the_tasks_of(profile);
  result.texts = profile.texts;
  std::vector<ModuleId> modules;
  for (const Module& module : profile.modules) {
    modules.push_back(result.add_module({module.path}));
  }
  std::vector<Line> chain;
  const std::vector<ObjectId> objects = copy_objects(profile, result, {});
  copy_samples(profile, result, true, objects, [&](StackId stack, StackId old) {
    const Location& location = profile.locations[profile.stacks[old].location];
    chain.clear();
    for (LineId line = location.line; line != 0; line = profile.lines[line].inlined_into) {
      chain.push_back(profile.lines[line]);
    }
    for (auto line = chain.rbegin(); line != chain.rend(); ++line) {
      const LineId alone = result.lines.intern({line->function, line->file, line->number});
      stack = result.push(stack, result.locations.intern({modules[location.module], alone}));
    }
    return stack;
  });
  return result;
}

std::vector<uint32_t> text_ranks(const Interner<std::string>& texts) {
  return ranks_by(texts.size(), [&](TextId id) { return std::string_view(texts[id]); });
}

std::vector<uint32_t> location_ranks(const Profile& profile) {
  const std::vector<uint32_t> texts = text_ranks(profile.texts);
  const std::vector<uint32_t> modules = ranks_by(profile.modules.size(), [&](ModuleId id) {
    const Module& module = profile.modules[id];
    return std::pair(module.path == kTruncatedName, module.identity());
  });
  return ranks_by(profile.locations.size(), [&](LocationId id) {
    const Location& location = profile.locations[id];
    const Line& line = profile.lines[location.line];
    return std::tuple(modules[location.module], location.address, texts[line.file],
                      texts[line.function], line.number);
  });
}

std::vector<SampleId> samples_in_order(const Profile& profile) {
  const std::vector<uint32_t> texts = text_ranks(profile.texts);
  const std::vector<uint32_t> stacks = stack_ranks(profile);
  const auto key_of = [&](SampleId id) {
    const Sample& sample = profile.samples[id];
    const Labels& labels = profile.labels[sample.labels];
    return std::tuple(texts[labels.region], stacks[sample.stack], labels.data, labels.write,
                      texts[labels.during], labels.state, labels.cause, texts[labels.target],
                      labels.thread, labels.slice, id);
  };
  // Looking each key up at every comparison takes several times as long.
  std::vector<decltype(key_of(0))> keys;
  keys.reserve(profile.samples.size());
  for (SampleId id = 0; id < profile.samples.size(); ++id) keys.push_back(key_of(id));
  std::sort(keys.begin(), keys.end());
  std::vector<SampleId> order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(std::get<10>(key));
  return order;
}

}  // namespace pskit
