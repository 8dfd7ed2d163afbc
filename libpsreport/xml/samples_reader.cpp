#include "libpsreport/xml/samples_reader.hpp"

#include <algorithm>
#include <utility>

namespace pskit {
namespace {

// A few bytes can keep a whole stack, so a small file could ask for any amount of work.
constexpr size_t kMaxFramesInAll = 50000000;

uint64_t read_address(const XmlNode& node, std::string_view digits) {
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  return std::min(node.integer<uint64_t>(digits, 16), Location::kNoAddress - 1);
}

Module read_module(const XmlNode& node) {
  Module module{node.required_attribute("file")};
  module.offset = read_address(node, node.attribute("offset").value_or("0"));
  module.has_file_offsets = node.attribute("k:addresses") == "file-offsets";
  module.build_id = node.attribute("k:build-id").value_or("");
  const auto size = node.integer_attribute<uint64_t>("k:size");
  const auto modified = node.integer_attribute<int64_t>("k:modified");
  if (size && modified) module.stamp = FileStamp{*size, *modified};
  for (const XmlNode* symbol : node.children_named("k:symbol")) {
    module.symbols.push_back({read_address(*symbol, symbol->required_attribute("start")),
                              symbol->integer<uint64_t>(symbol->required_attribute("length")),
                              symbol->text});
  }
  return module;
}

// "3:1f" gives "3" and "1f".
std::pair<std::string_view, std::string_view> halves_of(std::string_view word) {
  const size_t colon = std::min(word.find(':'), word.size() - 1);
  return {word.substr(0, colon), word.substr(colon + 1)};
}

// Without its site. A kind that a later release has added is unknown here.
DataObject read_object(const XmlNode& node, Profile& profile) {
  const auto* kind = std::ranges::find(kDataKindNames, node.required_attribute("kind"));
  if (kind == kDataKindNames.end()) return {DataKind::kUnknown};
  return {.kind = static_cast<DataKind>(kind - kDataKindNames.begin()),
          .name = profile.texts.intern(node.text),
          .bytes = node.integer_attribute<uint64_t>("bytes").value_or(0),
          .is_upper_bound = node.attribute("upper-bound") == "yes",
          .largest_block = node.integer_attribute<uint64_t>("largest-block").value_or(0),
          .file = profile.texts.intern(node.attribute("file").value_or("")),
          .line = node.integer_attribute<uint64_t>("lineno").value_or(0)};
}

SharedWrite read_write(const XmlNode& stack) {
  const std::vector<std::string> fields = words(stack.attribute("write").value_or(""));
  if (fields.empty()) return {};
  if (fields.size() != 4) stack.reject("a write is a pid, a thread, an address and a size");
  return {stack.integer<int64_t>(fields[0]), stack.integer<int64_t>(fields[1]),
          read_address(stack, fields[2]), stack.integer<uint8_t>(fields[3])};
}

// One that a later release has added is `otherwise` here.
template <typename Enum, typename Names>
Enum named_in(const XmlNode& node, const char* attribute, const Names& names, Enum otherwise) {
  const auto* name = std::ranges::find(names, node.attribute(attribute).value_or(""));
  return name != names.end() ? static_cast<Enum>(name - names.begin()) : otherwise;
}

// Fills a profile from one element: first with its stacks, then with what the sums have beyond
// them.
class ProfileFiller {
 public:
  ProfileFiller(const XmlNode& data, Profile& profile) : data_(data), profile_(profile) {
    read_tasks();
    first_labels_ = profile.labels.intern({tasks_.front()});
  }

  // read_frame(stack, word) gives a location.
  template <typename ReadFrame>
  void read_stacks(const ReadFrame& read_frame) {
    for (const XmlNode* node : data_.children_named("k:object")) {
      DataObject object = read_object(*node, profile_);
      for (const std::string& word : words(node->attribute("site").value_or("")))
        object.site.push_back(read_frame(*node, word));
      objects_.push_back(profile_.add_object(object));
    }
    std::vector<LocationId> frames;
    std::vector<StackId> prefixes = {0};  // of `frames`, by their length
    size_t frames_in_all = 0;
    for (const XmlNode* node : data_.children_named("k:stack")) {
      const auto kept = node->integer_attribute<size_t>("kept").value_or(0);
      if (kept > frames.size())
        node->reject("this stack keeps more frames than the one before has");
      frames.resize(kept);
      for (const std::string& word : words(node->text)) frames.push_back(read_frame(*node, word));
      if (frames.empty() || frames.size() > kMaxStoredStackDepth) {
        node->reject("a stack has from 1 to {} frames, and this one has {}", kMaxStoredStackDepth,
                     frames.size());
      }
      frames_in_all += frames.size();
      if (frames_in_all > kMaxFramesInAll) {
        node->reject("the stacks have over {} frames in all, which is the limit",
                     with_commas(kMaxFramesInAll));
      }
      const StackId root = node->attribute("truncated") == "yes" ? truncated_root() : 0;
      prefixes.resize(root == prefixes.front() ? kept + 1 : 1);
      prefixes.front() = root;
      while (prefixes.size() <= frames.size()) {
        prefixes.push_back(profile_.push(prefixes.back(), frames[prefixes.size() - 1]));
      }
      add_stack(*node, prefixes.back());
    }
  }

  void add_sum(LocationId location, uint64_t samples, const std::vector<TimedCount>& times) {
    if (location < in_stacks_.size() && in_stacks_[location] > 0) {
      const uint64_t listed = std::min(in_stacks_[location], samples);
      in_stacks_[location] -= listed;
      samples -= listed;
      if (samples == 0) return;
    }
    const StackId callers = profile_.callgraph == Callgraph::kNone ? 0 : truncated_root();
    const StackId stack = profile_.push(callers, location);
    if (times.empty()) return profile_.add({stack, first_labels_}, 0, samples);
    add_samples(data_, stack, {}, {{0, samples}}, times);
  }

  // The same for an address that the profile lacks, which spares all three lookups.
  void add_sum_at_new(const Location& location, uint64_t samples) {
    const StackId stack = profile_.stacks.append({0, profile_.locations.append(location), 1});
    profile_.samples.append({stack, first_labels_});
    profile_.values.push_back(samples);
  }

 private:
  StackId truncated_root() {
    if (truncated_root_ == 0) truncated_root_ = profile_.push(0, profile_.marker(kTruncatedName));
    return truncated_root_;
  }

  void read_tasks() {
    for (const XmlNode* node : data_.children_named("k:process")) {
      profile_.processes.emplace(
          profile_.processes.size() + 1,
          Process{node->integer<int64_t>(node->required_attribute("pid")), node->text});
    }
    for (const XmlNode* node : data_.children_named("k:task")) {
      const auto process = node->integer_attribute<TaskKey>("process");
      tasks_.push_back(process ? tasks_.size() + 1 : 0);
      if (!process) continue;
      if (*process >= profile_.processes.size()) node->reject("there is no process {}", *process);
      profile_.threads[tasks_.back()] = {*process + 1, node->integer_attribute<int64_t>("number"),
                                         node->text, node->attribute("coarsened") == "yes"};
    }
    if (tasks_.empty()) tasks_.push_back(0);
  }

  void add_stack(const XmlNode& node, StackId stack) {
    auto rest = node.integer<uint64_t>(node.required_attribute("n"));
    in_stacks_.resize(profile_.locations.size());
    uint64_t& listed = in_stacks_[profile_.stacks[stack].location];
    listed = checked_sum(listed, rest);

    const auto object = node.integer_attribute<size_t>("data").value_or(0);
    if (object >= objects_.size()) node.reject("there is no object {}", object);
    const auto text = [&](const char* name) {
      return profile_.texts.intern(node.attribute(name).value_or(""));
    };
    const Labels labels{.region = text("region"),
                        .data = objects_[object],
                        .write = profile_.writes.intern(read_write(node)),
                        .during = text("during"),
                        .target = text("target"),
                        .state = named_in(node, "state", kStateNames, ThreadState::kBlocked),
                        .cause = named_in(node, "cause", kCauseNames, WaitCause::kOther)};
    std::map<size_t, uint64_t> by_task;
    for (const std::string& word : words(node.attribute("tasks").value_or(""))) {
      const auto task = node.integer<size_t>(halves_of(word).first);
      const auto samples = node.integer<uint64_t>(halves_of(word).second);
      if (task >= tasks_.size()) node.reject("there is no task {}", task);
      if (samples > rest) node.reject("this stack's tasks have more samples than it has");
      by_task[task] += samples;
      rest -= samples;
    }
    by_task[0] += rest;
    add_samples(node, stack, labels, std::move(by_task),
                profile_.timeline ? read_times(node, "times") : std::vector<TimedCount>());
  }

  // What `times` does not account for has no time.
  void add_samples(const XmlNode& node, StackId stack, Labels labels,
                   std::map<size_t, uint64_t> by_task, const std::vector<TimedCount>& times) {
    const auto add = [&](const TimedCount& count) {
      labels.thread = tasks_[count.task];
      labels.slice = count.slice;
      profile_.add({stack, profile_.labels.intern(labels)}, 0, count.samples);
    };
    for (const TimedCount& count : times) {
      const auto rest = by_task.find(count.task);
      if (rest == by_task.end() || count.samples > rest->second)
        node.reject("<{}> has more times than samples", node.name);
      rest->second -= count.samples;
      add(count);
    }
    for (const auto& [task, samples] : by_task) {
      if (samples > 0) add({task, 0, samples});
    }
  }

  const XmlNode& data_;
  Profile& profile_;
  std::vector<TaskKey> tasks_;
  std::vector<ObjectId> objects_ = {0};
  LabelsId first_labels_ = 0;
  StackId truncated_root_ = 0;
  std::vector<uint64_t> in_stacks_;  // by location: samples that no sum has accounted for yet
};

void read_processed(const XmlNode& data, Profile& profile) {
  Naming& naming = profile.naming.emplace();
  naming.line_reader =
      data.attribute("k:line-reader").value_or(data.attribute("mapper").value_or(""));
  if (const auto inlines = data.attribute("k:inlines")) {
    naming.inlines = inlines == "yes" ? Inlines::kCredited : Inlines::kNotCredited;
  }
  for (const XmlNode* note : data.children_named("k:mapping-note")) {
    naming.advice.push_back(note->text);
  }
  std::map<std::string, ModuleId> modules;
  for (const XmlNode* build : data.children_named("k:build")) {
    const Module module = read_module(*build);
    modules.emplace(module.path, profile.add_module(module));
  }
  const auto location_of = [&](const std::string& module, const std::string& file,
                               const std::string& function, const XmlNode& with_number) {
    if (!modules.contains(module)) modules[module] = profile.add_module({module});
    const Line line{profile.texts.intern(function), profile.texts.intern(file),
                    with_number.integer<uint64_t>(with_number.required_attribute("lineno"))};
    // Line 0 stands for none.
    const Line unknown{profile.texts.intern(kUnknownName), profile.texts.intern(kUnknownName)};
    return profile.locations.intern(
        {modules[module], profile.lines.intern(line == Line{} ? unknown : line)});
  };

  ProfileFiller filler(data, profile);
  std::vector<LocationId> frames;
  for (const XmlNode* frame : data.children_named("k:frame")) {
    frames.push_back(location_of(frame->required_attribute("module"),
                                 frame->required_attribute("file"), frame->text, *frame));
  }
  filler.read_stacks([&](const XmlNode& stack, const std::string& word) {
    const auto index = stack.integer<size_t>(word);
    if (index >= frames.size()) stack.reject("there is no frame {}", index);
    return frames[index];
  });
  for (const XmlNode* module : data.children_named("module")) {
    for (const XmlNode* file : module->children_named("file")) {
      for (const XmlNode* function : file->children_named("function")) {
        for (const XmlNode* line : function->children_named("line")) {
          filler.add_sum(
              location_of(module->required_attribute("name"), file->required_attribute("name"),
                          function->required_attribute("name"), *line),
              line->integer<uint64_t>(line->text),
              profile.timeline ? read_times(*line, "k:times") : std::vector<TimedCount>());
        }
      }
    }
  }
}

}  // namespace

bool SamplesReader::consume(const XmlNode& node, const XmlNode& parent) {
  using namespace std::string_view_literals;
  if (node.name == "sample"sv && (parent.name == "samples"sv || parent.name == "module"sv)) {
    next_.sums.push_back(
        {read_address(node, node.required_attribute("pc")), node.integer<uint64_t>(node.text)});
    if (times_ == Times::kRead) {
      next_.times.push_back(read_times(node, "k:times"));
      next_.sums.back().times = next_.times.size();
    }
    return true;
  }
  const bool is_raw_module = node.name == "module" && parent.name == "hwpcprofiledata";
  if (!is_raw_module && node.name != "k:binary") return false;
  next_.module = read_module(node);
  modules_[parent.name].push_back(std::exchange(next_, {}));
  return true;
}

void SamplesReader::take(const XmlNode& data, bool is_processed, Profile& profile) {
  std::vector<RawModule> raw = std::exchange(modules_[data.name], {});
  if (is_processed) return read_processed(data, profile);

  std::vector<ModuleId> modules;
  modules.reserve(raw.size());
  for (const RawModule& own : raw) modules.push_back(profile.add_module(own.module));
  ProfileFiller filler(data, profile);
  filler.read_stacks([&](const XmlNode& stack, const std::string& word) {
    const auto module = stack.integer<uint32_t>(halves_of(word).first);
    if (module >= modules.size()) stack.reject("there is no module {}", module);
    return profile.location_at(modules[module], read_address(stack, halves_of(word).second));
  });
  const bool is_flat = profile.callgraph == Callgraph::kNone;
  uint32_t addresses = 0;
  for (const RawModule& own : raw) addresses += static_cast<uint32_t>(own.sums.size());
  if (is_flat) profile.reserve(addresses);
  std::vector<bool> has_locations(profile.modules.size());
  for (const Location& location : profile.locations) has_locations[location.module] = true;
  const std::vector<TimedCount> no_times;
  for (size_t i = 0; i < raw.size(); ++i) {
    // Every later pass is then through neighbouring code, and an address can only repeat the last.
    std::vector<AddressSum>& sums = raw[i].sums;
    if (!std::ranges::is_sorted(sums, {}, &AddressSum::address))
      std::ranges::sort(sums, {}, &AddressSum::address);
    const bool is_new_module = !has_locations[modules[i]];
    has_locations[modules[i]] = true;
    for (size_t at = 0; at < sums.size(); ++at) {
      const auto [address, samples, times] = sums[at];
      const bool is_new = is_new_module && (at == 0 || sums[at - 1].address != address);
      if (is_flat && is_new && times == 0) {
        filler.add_sum_at_new({modules[i], 0, address}, samples);
      } else {
        filler.add_sum(profile.location_at(modules[i], address), samples,
                       times > 0 ? raw[i].times[times - 1] : no_times);
      }
    }
  }
}

}  // namespace pskit
