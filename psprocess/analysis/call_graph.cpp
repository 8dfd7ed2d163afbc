#include "psprocess/analysis/call_graph.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "psprocess/analysis/rollup.hpp"

namespace pskit::psprocess {
namespace {

void add_stack(const std::vector<size_t>& path, uint64_t samples, std::vector<CallNode>& nodes) {
  std::set<size_t> functions;
  std::set<std::pair<size_t, size_t>> calls;
  std::optional<size_t> last_caller;
  for (size_t i = 0; i < path.size(); ++i) {
    CallNode& node = nodes[path[i]];
    if (functions.insert(path[i]).second) {
      node.cost.inclusive += samples;
    } else {
      node.is_recursive = true;
    }
    if (i == 0 || path[i - 1] == path[i]) continue;
    last_caller = path[i - 1];
    if (calls.emplace(path[i - 1], path[i]).second) node.callers[path[i - 1]].inclusive += samples;
  }
  CallNode& leaf = nodes[path.back()];
  leaf.cost.self += samples;
  if (last_caller) leaf.callers[*last_caller].self += samples;
}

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

std::vector<CallNode> call_graph(const StackTable<SourceLine>& table) {
  std::vector<CallNode> nodes;
  std::map<std::pair<std::string, std::string>, size_t> places;
  const auto node_of = [&](const std::string& module, const std::string& function) {
    const auto [entry, is_new] = places.try_emplace({module, function}, nodes.size());
    if (is_new) nodes.push_back({module, function});
    return entry->second;
  };
  std::vector<size_t> node_of_frame;
  node_of_frame.reserve(table.frames.size());
  for (const SourceLine& frame : table.frames) {
    node_of_frame.push_back(node_of(frame.module, frame.function));
  }
  for (const Stack& stack : table.stacks) {
    std::vector<size_t> path;
    if (stack.is_truncated) path.push_back(node_of("", kTruncatedName));
    for (const uint32_t frame : stack.frames) path.push_back(node_of_frame[frame]);
    add_stack(path, stack.samples, nodes);
  }
  return ranked(std::move(nodes));
}

std::vector<CalledFunction> call_counts(const CodeSamples& calls) {
  if (!calls.source) return {};
  const StackTable<SourceLine>& table = calls.source->stacks;
  std::map<std::pair<std::string, std::string>, CalledFunction> by_name;
  for (const Stack& stack : table.stacks) {
    const SourceLine& callee = table.frames[stack.frames.back()];
    CalledFunction& function = by_name
                                   .try_emplace({callee.function, callee.module},
                                                CalledFunction{callee.module, callee.function})
                                   .first->second;
    function.calls = checked_sum(function.calls, stack.samples);
    if (stack.frames.size() < 2) continue;
    function.callers.emplace_back(table.frames[stack.frames[stack.frames.size() - 2]]).samples =
        stack.samples;
  }
  std::vector<CalledFunction> functions;
  for (auto& [name, function] : by_name) {
    function.callers = roll_up(function.callers, Level::kFunction);
    functions.push_back(std::move(function));
  }
  std::ranges::stable_sort(functions, std::greater(), &CalledFunction::calls);
  return functions;
}

}  // namespace pskit::psprocess
