#include "libpsreport/xml/samples_writer.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/xml/times_xml.hpp"

namespace pskit {
namespace {

std::string hex(uint64_t number) { return fmt::format("{:x}", number); }

void write_build(XmlWriter& xml, const Module& module) {
  xml.attribute_if("k:build-id", module.build_id);
  if (!module.stamp) return;
  xml.attribute("k:size", module.stamp->size).attribute("k:modified", module.stamp->modified);
}

// Writes one column. A named profile must be without addresses.
class SamplesWriter {
 public:
  SamplesWriter(XmlWriter& xml, const Profile& profile, size_t column, bool has_sums)
      : xml_(xml),
        profile_(profile),
        column_(column),
        sums_(profile.locations.size()),
        times_of_sums_(profile.locations.size()),
        spellings_(profile.locations.size()),
        is_frame_(profile.locations.size()),
        in_order_(profile.locations.size()) {
    rank_threads();
    std::vector<bool> is_listed(profile.stacks.size());
    for (const SampleId id : samples_in_order(profile)) {
      if (value_of(id) == 0) continue;
      const StackId stack = profile.samples[id].stack;
      if (has_sums) sums_[profile.stacks[stack].location] += value_of(id);
      const bool sums_say_all = has_sums && profile.stacks[stack].depth == 1 &&
                                profile.callgraph == Callgraph::kNone &&
                                shared_labels_of(id) == Labels{} && task_of(id) == 0;
      if (sums_say_all) {
        add_time(id, times_of_sums_[profile.stacks[stack].location]);
        continue;
      }
      listed_.push_back(id);
      for (StackId at = stack; at != 0 && !is_listed[at]; at = profile.stacks[at].caller) {
        is_listed[at] = true;
        is_frame_[profile.stacks[at].location] = !is_truncation(profile.stacks[at]);
      }
    }
    for (const DataObject& object : profile.objects) {
      for (const LocationId call : object.site) is_frame_[call] = true;
    }
    const std::vector<uint32_t> ranks = location_ranks(profile);
    for (LocationId id = 0; id < ranks.size(); ++id) in_order_[ranks[id]] = id;
    std::erase_if(in_order_, [&](LocationId id) { return sums_[id] == 0 && !is_frame_[id]; });
  }

  void write() {
    if (profile_.naming) {
      write_lines();
      write_frames();
    } else {
      write_modules();
    }
    write_tasks();
    write_objects();
    for (auto first = listed_.begin(); first != listed_.end();) {
      const auto end = std::find_if(first, listed_.end(), [&](SampleId id) {
        return profile_.samples[id].stack != profile_.samples[*first].stack ||
               shared_labels_of(id) != shared_labels_of(*first);
      });
      write_stack({first, end});
      first = end;
    }
  }

 private:
  uint64_t value_of(SampleId id) const { return profile_.value(id, column_); }
  const Labels& labels_of(SampleId id) const {
    return profile_.labels[profile_.samples[id].labels];
  }
  // Those that all the samples of a <k:stack> have.
  Labels shared_labels_of(SampleId id) const {
    Labels labels = labels_of(id);
    labels.thread = 0;
    labels.slice = 0;
    return labels;
  }
  size_t task_of(SampleId id) const { return tasks_.at(labels_of(id).thread); }
  void add_time(SampleId id, std::vector<TimedCount>& times) const {
    if (const SliceNumber slice = labels_of(id).slice)
      times.push_back({task_of(id), slice, value_of(id)});
  }
  // Ends a <sample> or a <line>.
  void write_sum(LocationId id) {
    xml_.attribute_if("k:times", times_text(std::move(times_of_sums_[id]))).text(sums_[id]);
  }
  bool is_truncation(const Stack& stack) const {
    return stack.depth == 1 && profile_.is_marker(stack.location, kTruncatedName);
  }

  // The heaviest comes first, since the first one's samples need not be listed.
  void rank_threads() {
    std::map<TaskKey, uint64_t> weights;
    for (SampleId id = 0; id < profile_.samples.size(); ++id) {
      if (value_of(id) > 0) weights[labels_of(id).thread] += value_of(id);
    }
    for (const auto& [thread, weight] : weights) threads_.push_back(thread);
    std::ranges::stable_sort(threads_, std::greater(), [&](TaskKey key) { return weights[key]; });
    for (const TaskKey thread : threads_) tasks_.emplace(thread, tasks_.size());
  }

  void write_modules() {
    size_t index = 0;
    for (auto first = in_order_.begin(); first != in_order_.end(); ++index) {
      const ModuleId module = profile_.locations[*first].module;
      const auto end = std::find_if(first, in_order_.end(), [&](LocationId id) {
        return profile_.locations[id].module != module;
      });
      write_module(profile_.modules[module], index, {first, end});
      first = end;
    }
  }

  void write_module(const Module& module, size_t index, std::span<const LocationId> locations) {
    const bool has_samples =
        std::ranges::any_of(locations, [&](LocationId id) { return sums_[id] > 0; });
    xml_.open(has_samples ? "module" : "k:binary").attribute("file", module.path);
    write_build(xml_.attribute("offset", hex(module.offset)), module);
    if (module.has_file_offsets) xml_.attribute("k:addresses", "file-offsets");
    for (const Symbol& symbol : module.symbols) {
      xml_.open("k:symbol").attribute("start", hex(symbol.start));
      xml_.attribute("length", symbol.size).text(symbol.name);
    }
    if (has_samples) xml_.open("samples");
    for (const LocationId id : locations) {
      const std::string pc = hex(profile_.locations[id].address);
      if (is_frame_[id]) spellings_[id] = fmt::format("{}:{}", index, pc);
      if (sums_[id] == 0) continue;
      xml_.open("sample").attribute("pc", pc);
      write_sum(id);
    }
    if (has_samples) xml_.close();
    xml_.close();
  }

  void write_lines() {
    constexpr std::array kElements = {"module", "file", "function"};
    std::vector<std::string_view> open;
    for (const LocationId id : in_order_) {
      if (sums_[id] == 0) continue;
      const Line& line = profile_.lines[profile_.locations[id].line];
      const std::array<std::string_view, 3> names = {
          profile_.modules[profile_.locations[id].module].path, profile_.texts[line.file],
          profile_.texts[line.function]};
      for (; !std::equal(open.begin(), open.end(), names.begin()); open.pop_back()) xml_.close();
      for (; open.size() < names.size(); open.push_back(names[open.size()])) {
        xml_.open(kElements[open.size()]).attribute("name", names[open.size()]);
      }
      xml_.open("line").attribute("lineno", line.number);
      write_sum(id);
    }
    for (; !open.empty(); open.pop_back()) xml_.close();
  }

  void write_frames() {
    size_t index = 0;
    for (const LocationId id : in_order_) {
      if (!is_frame_[id]) continue;
      const Line& line = profile_.lines[profile_.locations[id].line];
      xml_.open("k:frame").attribute("module",
                                     profile_.modules[profile_.locations[id].module].path);
      xml_.attribute("file", profile_.texts[line.file]).attribute("lineno", line.number);
      xml_.text(profile_.texts[line.function]);
      spellings_[id] = std::to_string(index++);
    }
  }

  void write_tasks() {
    if (threads_ == std::vector<TaskKey>{0}) return;
    std::map<TaskKey, size_t> processes;
    for (const TaskKey key : threads_) {
      if (key == 0) continue;
      const TaskKey own = profile_.threads.at(key).process;
      if (!processes.emplace(own, processes.size()).second) continue;
      const Process& process = profile_.processes.at(own);
      xml_.open("k:process").attribute("pid", process.pid).text(process.command);
    }
    for (const TaskKey key : threads_) {
      xml_.open("k:task");
      const Thread thread = key != 0 ? profile_.threads.at(key) : Thread{};
      if (key != 0) xml_.attribute("process", processes.at(thread.process));
      xml_.attribute_if("number", thread.number);
      if (thread.is_coarsened) xml_.attribute("coarsened", "yes");
      xml_.text(key != 0 ? thread.name : kUnknownName);
    }
  }

  // They are numbered from 1.
  void write_objects() {
    for (ObjectId id = 1; id < profile_.objects.size(); ++id) {
      const DataObject& object = profile_.objects[id];
      std::vector<std::string> site;
      site.reserve(object.site.size());
      for (const LocationId call : object.site) site.push_back(spellings_[call]);
      xml_.open("k:object").attribute("kind", name_of(object.kind));
      if (object.bytes > 0) xml_.attribute("bytes", object.bytes);
      if (object.is_upper_bound) xml_.attribute("upper-bound", "yes");
      if (object.largest_block > 0) xml_.attribute("largest-block", object.largest_block);
      xml_.attribute_if("site", join(site, " ")).attribute_if("file", profile_.texts[object.file]);
      if (object.line > 0) xml_.attribute("lineno", object.line);
      xml_.text(profile_.texts[object.name]);
    }
  }

  void write_labels(const Labels& labels) {
    xml_.attribute_if("region", profile_.texts[labels.region]);
    xml_.attribute_if("during", profile_.texts[labels.during]);
    xml_.attribute_if("state", std::string(name_of(labels.state)));
    xml_.attribute_if("cause", std::string(name_of(labels.cause)));
    xml_.attribute_if("target", profile_.texts[labels.target]);
    if (labels.data != 0) xml_.attribute("data", labels.data);
    if (labels.write == 0) return;
    const auto& [pid, thread, address, bytes] = profile_.writes[labels.write];
    xml_.attribute("write", fmt::format("{} {} {:x} {}", pid, thread, address, bytes));
  }

  // The samples differ only in their threads and times. Neighbouring stacks share most of their
  // callers, so each lists only the frames after the first "kept" of the one before.
  void write_stack(std::span<const SampleId> samples) {
    std::map<size_t, uint64_t> by_task;
    std::vector<TimedCount> times;
    uint64_t sum = 0;
    for (const SampleId id : samples) {
      add_time(id, times);
      by_task[task_of(id)] += value_of(id);
      sum += value_of(id);
    }
    std::vector<LocationId> frames = profile_.frames_of(profile_.samples[samples.front()].stack);
    const bool is_truncated = frames.size() > 1 && is_truncation({0, frames.front(), 1});
    if (is_truncated) frames.erase(frames.begin());
    const auto fresh = std::ranges::mismatch(frames, previous_frames_).in1;

    xml_.open("k:stack").attribute("n", sum);
    write_labels(labels_of(samples.front()));
    if (fresh != frames.begin()) xml_.attribute("kept", fresh - frames.begin());
    if (is_truncated) xml_.attribute("truncated", "yes");
    std::string text;
    const auto add_word = [&](const std::string& word) {
      text += text.empty() ? word : " " + word;
    };
    for (const auto& [task, value] : by_task) {
      if (task != 0) add_word(fmt::format("{}:{}", task, value));
    }
    xml_.attribute_if("tasks", std::exchange(text, ""));
    xml_.attribute_if("times", times_text(std::move(times)));
    for (auto frame = fresh; frame != frames.end(); ++frame) add_word(spellings_[*frame]);
    xml_.text(text);
    previous_frames_ = std::move(frames);
  }

  XmlWriter& xml_;
  const Profile& profile_;
  size_t column_;
  // These four are by location.
  std::vector<uint64_t> sums_;
  std::vector<std::vector<TimedCount>> times_of_sums_;  // of the samples that no <k:stack> lists
  std::vector<std::string> spellings_;
  std::vector<bool> is_frame_;
  std::vector<LocationId> in_order_;  // those that are written
  std::vector<SampleId> listed_;      // those that need a <k:stack>
  std::vector<TaskKey> threads_;
  std::map<TaskKey, size_t> tasks_;  // their places in threads_
  std::vector<LocationId> previous_frames_;
};

void write_column(XmlWriter& xml, const Profile& profile, size_t column, bool has_sums) {
  if (!profile.naming) return SamplesWriter(xml, profile, column, has_sums).write();
  for (const std::string& advice : profile.naming->advice) xml.element("k:mapping-note", advice);
  // PerfSuite's processed modules are mere names, and only reports of one build may be joined.
  std::map<Module::Identity, const Module*> builds;
  for (const Module& module : profile.modules) {
    if (has_sums && module.is_file() && (!module.build_id.empty() || module.stamp)) {
      builds.emplace(module.identity(), &module);
    }
  }
  for (const auto& [identity, module] : builds) {
    write_build(xml.open("k:build").attribute("file", module->path), *module);
    xml.close();
  }
  const Profile by_lines = without_addresses(profile);
  SamplesWriter(xml, by_lines, column, has_sums).write();
}

}  // namespace

void write_samples(XmlWriter& xml, const Profile& profile, size_t column) {
  write_column(xml, profile, column, true);
}

void write_stacks(XmlWriter& xml, const Profile& profile) { write_column(xml, profile, 0, false); }

}  // namespace pskit
