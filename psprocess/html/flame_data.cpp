#include "psprocess/html/flame_data.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "libpsreport/model/profile_algebra.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kMostFrames = 200000;

enum Side { kOwn, kBaseline };

class CallTree {
 public:
  // Across builds, a function is known by its name alone, as it is in the comparison's tables.
  CallTree(StringTable& strings, bool joins_builds)
      : strings_(strings), joins_builds_(joins_builds) {}

  void add(const Profile& named, Side side, bool with_callers) {
    const Profile profile = without_addresses(named);
    std::vector<size_t> node_of(profile.stacks.size());  // 0 until it is known
    for (const SampleId id : samples_in_order(profile)) {
      std::vector<StackId> path;
      for (StackId at = profile.samples[id].stack; at != 0 && (with_callers || path.empty());
           at = profile.stacks[at].caller) {
        path.push_back(at);
      }
      const uint64_t samples = profile.value(id, 0);
      size_t at = 0;
      nodes_[at].samples[side] += samples;
      for (auto stack = path.rbegin(); stack != path.rend(); ++stack) {
        size_t& node = node_of[*stack];
        if (node == 0) node = child_of(at, place_of(profile, profile.stacks[*stack].location));
        at = node;
        nodes_[at].samples[side] += samples;
      }
      nodes_[at].self += side == kOwn ? samples : 0;
    }
  }

  // Of the samples that add() has had.
  void add_times(const Profile& named) {
    const Profile profile = without_addresses(named);
    std::vector<size_t> node_of(profile.stacks.size());
    for (StackId id = 1; id < profile.stacks.size(); ++id) {
      const Stack& stack = profile.stacks[id];
      node_of[id] = child_of(node_of[stack.caller], place_of(profile, stack.location));
    }
    for (SampleId id = 0; id < profile.samples.size(); ++id) {
      const Sample& sample = profile.samples[id];
      nodes_[node_of[sample.stack]].self_by_slice[profile.labels[sample.labels].slice] +=
          profile.value(id, 0);
    }
    has_times_ = true;
  }

  // Each frame is followed by its callees, in the order of their names.
  Json json() const {
    const uint64_t least = least_samples();
    std::vector<uint64_t> frames;
    std::vector<uint64_t> times;
    std::map<std::pair<size_t, SliceNumber>, uint64_t> times_left_out;  // by the last caller kept
    size_t kept = 0;
    std::vector<std::array<size_t, 3>> pending = {{0, 0, 0}};
    while (!pending.empty()) {
      auto [index, depth, frame] = pending.back();
      pending.pop_back();
      const Node& node = nodes_[index];
      if (index > 0 && node.weight() == 0) continue;
      if (index == 0 || node.weight() >= least) {
        frame = kept++;
        frames.insert(frames.end(), {depth, node.function, node.module, node.samples[kOwn],
                                     node.self, node.samples[kBaseline]});
        for (const auto& [slice, samples] : node.self_by_slice)
          times.insert(times.end(), {frame, slice, samples});
      } else {
        for (const auto& [slice, samples] : node.self_by_slice)
          times_left_out[{frame, slice}] += samples;
      }
      for (auto child = node.children.rbegin(); child != node.children.rend(); ++child)
        pending.push_back({child->second, depth + 1, frame});
    }
    const auto is_left_out = [&](const Node& node) {
      return node.weight() > 0 && node.weight() < least;
    };
    Json json = {{"frames", frames},
                 {"frames_left_out", std::ranges::count_if(nodes_, is_left_out)},
                 {"least", least}};
    if (!has_times_) return json;
    json["times"] = times;
    Json& rest = json["times_left_out"] = Json::array();
    for (const auto& [place, samples] : times_left_out)
      rest.insert(rest.end(), {place.first, place.second, samples});
    return json;
  }

 private:
  struct Node {
    size_t function = 0;
    size_t module = 0;
    std::array<uint64_t, 2> samples{};  // by Side, with the callees'
    uint64_t self = 0;
    std::map<std::pair<std::string, std::string>, size_t> children{};
    std::map<SliceNumber, uint64_t> self_by_slice{};

    uint64_t weight() const { return std::max(samples[kOwn], samples[kBaseline]); }
  };

  size_t child_of(size_t parent, const Place& frame) {
    const std::string module = !joins_builds_                   ? std::string(frame.module)
                               : frame.function == kUnknownName ? base_name(frame.module)
                                                                : "";
    const auto [entry, is_new] =
        nodes_[parent].children.try_emplace({std::string(frame.function), module}, nodes_.size());
    const size_t child = entry->second;
    if (is_new) nodes_.push_back({strings_.id_of(frame.function), strings_.id_of(frame.module)});
    return child;
  }

  // The fewest samples that a frame needs to be among those that fit.
  uint64_t least_samples() const {
    if (nodes_.size() <= kMostFrames) return 0;
    std::vector<uint64_t> weights;
    weights.reserve(nodes_.size());
    for (const Node& node : nodes_) weights.push_back(node.weight());
    std::ranges::nth_element(weights, weights.begin() + kMostFrames, std::greater());
    return weights[kMostFrames] + 1;
  }

  StringTable& strings_;
  bool joins_builds_;
  bool has_times_ = false;
  std::vector<Node> nodes_{1};
};

std::vector<const Part*> parts_sampling(const std::string& event, const std::vector<Part>& parts) {
  std::vector<const Part*> found;
  for (const Part& part : parts) {
    if (part.profile() != nullptr && part.column().event.name == event) found.push_back(&part);
  }
  return found;
}

// Only then is the mean run of one side comparable with that of the other.
bool mixes_programs_alike(const Comparison& comparison, const Merged& before, const Merged& after) {
  const auto& programs = comparison.programs;
  const auto is_in_proportion = [&](const ProgramComparison& program) {
    return program.runs_before * after.runs.size() == program.runs_after * before.runs.size();
  };
  return (before.commands.size() == 1 && after.commands.size() == 1) ||
         std::ranges::all_of(programs, is_in_proportion);
}

double cost_of_a_sample_per_run(const Part& part) {
  return static_cast<double>(part.column().period) / static_cast<double>(part.merged.runs.size());
}

}  // namespace

Json flame_data(const Part& part, StringTable& strings) {
  if (!part.has_stacks()) return {};
  CallTree tree(strings, false);
  tree.add(*part.profile(), kOwn, true);
  if (part.times) tree.add_times(part.times->profile);
  return tree.json();
}

Json differential_data(const Analysis& analysis, const Part& part, StringTable& strings) {
  const Profile& profile = *part.profile();
  const std::string& event = part.column().event.name;
  const auto none = [](const std::string& reason) { return Json{{"why_none", reason}}; };
  const std::vector<const Part*> earlier = parts_sampling(event, analysis.baseline);
  if (earlier.empty()) return none("The baseline has no profile of " + event + ".");
  if (earlier.size() > 1 || parts_sampling(event, analysis.parts).size() > 1)
    return none("The profiles of one side were not all taken in the same way.");
  for (const ProgramComparison& program : analysis.comparison.value().programs) {
    if (program.why_no_functions.empty()) continue;
    return none("The functions cannot be compared, since " + program.why_no_functions);
  }
  const Part& baseline = *earlier.front();
  if (!mixes_programs_alike(analysis.comparison.value(), baseline.merged, part.merged))
    return none("The two sides ran their programs in different proportions.");

  const bool has_callers = part.has_stacks() && baseline.has_stacks();
  CallTree tree(strings, true);
  tree.add(profile, kOwn, has_callers);
  tree.add(*baseline.profile(), kBaseline, has_callers);
  Json json = tree.json();
  json["has_callers"] = has_callers;
  json["scale_before"] = cost_of_a_sample_per_run(baseline);
  json["scale_after"] = cost_of_a_sample_per_run(part);
  return json;
}

}  // namespace pskit::psprocess
