#include "psprocess/analysis/call_graph.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {
namespace {

// Adds stacks, as paths of nodes, to the costs of those nodes and of the calls between them.
class GraphBuilder {
 public:
  size_t node_of(const Place& place) {
    const std::string module(place.function == kTruncatedName ? "" : place.module);
    const auto [entry, is_new] =
        places_.try_emplace({module, std::string(place.function)}, nodes_.size());
    if (is_new) nodes_.push_back({module, std::string(place.function)});
    return entry->second;
  }

  void add_stack(const std::vector<size_t>& path, uint64_t samples) {
    ++stacks_;
    last_stack_of_node_.resize(nodes_.size());
    Call* last_call = nullptr;
    for (size_t i = 0; i < path.size(); ++i) {
      CallNode& node = nodes_[path[i]];
      if (std::exchange(last_stack_of_node_[path[i]], stacks_) != stacks_) {
        node.cost.inclusive += samples;
      } else {
        node.is_recursive = true;
      }
      if (i == 0 || path[i - 1] == path[i]) continue;
      last_call = &calls_[path[i - 1] << 32U | path[i]];
      if (std::exchange(last_call->last_stack, stacks_) != stacks_) {
        last_call->cost.inclusive += samples;
      }
    }
    nodes_[path.back()].cost.self += samples;
    if (last_call != nullptr) last_call->cost.self += samples;
  }

  std::vector<CallNode> nodes() && {
    for (const auto& [ends, call] : calls_)
      nodes_[ends & UINT32_MAX].callers[ends >> 32U] = call.cost;
    return std::move(nodes_);
  }

 private:
  struct Call {
    Cost cost;
    size_t last_stack = 0;
  };

  std::vector<CallNode> nodes_;
  std::map<std::pair<std::string, std::string>, size_t> places_;
  std::unordered_map<uint64_t, Call> calls_;  // by caller and callee
  // A stack counts once for each, so each remembers the last stack that counted.
  size_t stacks_ = 0;
  std::vector<size_t> last_stack_of_node_;
};

std::vector<CallNode> ranked(std::vector<CallNode> nodes) {
  std::vector<size_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  // Of two with the same cost, the caller comes first.
  std::ranges::sort(order, {}, [&](size_t i) {
    const CallNode& node = nodes[i];
    return std::tuple(~node.cost.inclusive, node.cost.self, !node.callers.empty(),
                      std::string_view(node.function), std::string_view(node.module));
  });
  std::vector<size_t> rank(nodes.size());
  for (size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  std::vector<CallNode> result(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    CallNode& node = result[rank[i]];
    node.module = std::move(nodes[i].module);
    node.function = std::move(nodes[i].function);
    node.cost = nodes[i].cost;
    node.is_recursive = nodes[i].is_recursive;
    for (const auto& [caller, cost] : nodes[i].callers) {
      node.callers[rank[caller]] = result[rank[caller]].callees[rank[i]] = cost;
    }
  }
  return result;
}

}  // namespace

std::vector<CallNode> call_graph(const Profile& named) {
  const Profile profile = without_addresses(named);
  GraphBuilder graph;
  std::vector<std::optional<size_t>> nodes(profile.locations.size());
  std::vector<size_t> path;
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    path.clear();
    for (const LocationId frame : profile.frames_of(profile.samples[id].stack)) {
      if (!nodes[frame]) nodes[frame] = graph.node_of(place_of(profile, frame));
      path.push_back(*nodes[frame]);
    }
    graph.add_stack(path, profile.value(id, 0));
  }
  return ranked(std::move(graph).nodes());
}

std::vector<CalledFunction> call_counts(const Profile& calls) {
  if (!calls.naming) return {};
  const Profile profile = without_addresses(calls);
  using Name = std::pair<std::string, std::string>;
  // By function and module; the callers, by module and function.
  std::map<Name, std::pair<uint64_t, std::map<Name, uint64_t>>> sums;
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const Stack& stack = profile.stacks[profile.samples[id].stack];
    const Place callee = place_of(profile, stack.location);
    auto& [all, by_caller] = sums[Name(callee.function, callee.module)];
    all += profile.value(id, 0);
    if (stack.caller == 0) continue;
    const Place caller = place_of(profile, profile.stacks[stack.caller].location);
    by_caller[Name(caller.module, caller.function)] += profile.value(id, 0);
  }
  std::vector<CalledFunction> functions;
  for (const auto& [name, sum] : sums) {
    CalledFunction function{name.second, name.first, sum.first};
    for (const auto& [caller, count] : sum.second) {
      function.callers.push_back({caller.first, caller.second, count});
    }
    std::ranges::stable_sort(function.callers, std::greater(), &CalledFunction::calls);
    functions.push_back(std::move(function));
  }
  std::ranges::stable_sort(functions, std::greater(), &CalledFunction::calls);
  return functions;
}

}  // namespace pskit::psprocess
