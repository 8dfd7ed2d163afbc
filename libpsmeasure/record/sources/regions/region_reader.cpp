#include "libpsmeasure/record/sources/regions/region_reader.hpp"

#include <algorithm>

namespace pskit {
namespace {

struct NamedNode {
  const layout::Node* node;
  std::string name;
};

std::optional<NamedNode> find_node(const RegionMemory& memory, layout::Offset offset) {
  const size_t sums = memory.counters().size();
  const auto* node = memory.find<layout::Node>(offset);
  const uint64_t name_bytes = node != nullptr ? node->name_bytes : UINT64_MAX;
  if (name_bytes > layout::kMaxNameBytes ||
      memory.find<layout::Node>(offset, sums * sizeof(layout::Sum) + name_bytes) == nullptr) {
    return std::nullopt;
  }
  const auto* name = reinterpret_cast<const char*>(layout::after<const layout::Sum>(node) + sums);
  return NamedNode{node, {name, name_bytes}};
}

// Times worked out in user space can step back by a few nanoseconds.
uint64_t elapsed(const layout::Cell& cell) {
  return static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(cell.get()), 0));
}

}  // namespace

RegionTree::RegionTree(const RegionMemory& memory, const layout::Thread& thread)
    : counter_count_(memory.counters().size()),
      has_times_(!memory.requests().is_simulated),
      has_simulated_counts_(memory.requests().dumps_counts && thread.is_uncounted.get() == 0),
      counter_error_(static_cast<int>(thread.counter_error.get())) {
  is_damaged_ = !copy_nodes(memory, thread);
  if (is_damaged_) nodes_.clear();
  const layout::Offset current = thread.current_node.get();
  for (size_t place = nodes_.size(); place-- > 0;) {
    Node& node = nodes_[place];
    node.nanoseconds = node.own_nanoseconds;
    node.readings = node.own_readings;
    for (const size_t child : node.children) {
      node.nanoseconds += nodes_[child].nanoseconds;
      for (size_t i = 0; i < counter_count_; ++i) node.readings[i] += nodes_[child].readings[i];
    }
    node.is_unread = has_times_ && node.offset == current && node.nanoseconds == 0;
    // A forked child is inside its parent's regions, which it need not end.
    if (node.offset == current && node.calls > 0) open_region_ = region_path(node.path);
  }
}

bool RegionTree::copy_nodes(const RegionMemory& memory, const layout::Thread& thread) {
  std::map<layout::Offset, NamedNode> oldest_first;
  for (layout::Offset offset = thread.newest_node.get(); offset != 0;) {
    const auto found = find_node(memory, offset);
    if (!found || !oldest_first.emplace(offset, *found).second) return false;
    offset = found->node->previous;
  }
  std::map<layout::Offset, size_t> places;
  for (const auto& [offset, found] : oldest_first) {
    Node node;
    if (!nodes_.empty()) {
      const auto parent = places.find(found.node->parent);
      if (parent == places.end() || found.name.empty()) return false;
      nodes_[parent->second].children.push_back(nodes_.size());
      node.path = nodes_[parent->second].path;
      node.path.push_back(found.name);
      if (node.path.size() > kMaxRegionDepth) return false;
    }
    node.offset = offset;
    node.calls = found.node->calls.get();
    node.own_nanoseconds = elapsed(found.node->nanoseconds);
    for (const layout::Sum& sum :
         std::span(layout::after<const layout::Sum>(found.node), counter_count_)) {
      node.own_readings.push_back({sum.value.get(), elapsed(sum.enabled), elapsed(sum.running)});
    }
    places[offset] = nodes_.size();
    nodes_.push_back(std::move(node));
  }
  return true;
}

std::vector<Reading> RegionTree::whole_readings() const {
  return nodes_.empty() ? std::vector<Reading>(counter_count_) : nodes_.front().readings;
}

std::vector<Region> RegionTree::regions(const ThreadEvents& events,
                                        const SimulatedCounts& simulated, Caveats& absent) const {
  std::vector<Region> by_node;
  for (const Node& node : nodes_) {
    Region& region = by_node.emplace_back();
    region.path = node.path;
    region.calls = node.calls;
    if (!has_times_ || node.is_unread) continue;
    region.nanoseconds = node.nanoseconds;
    region.exclusive_nanoseconds = node.own_nanoseconds;
  }
  for (size_t event = 0; event < events.events().size(); ++event) {
    add_counts(event, events, simulated, by_node, absent);
  }
  std::vector<Region> in_order;
  for (std::vector<size_t> waiting(nodes_.empty() ? 0 : 1); !waiting.empty();) {
    const size_t place = waiting.back();
    waiting.pop_back();
    if (place != 0) in_order.push_back(std::move(by_node[place]));
    waiting.insert(waiting.end(), nodes_[place].children.rbegin(), nodes_[place].children.rend());
  }
  return in_order;
}

void RegionTree::add_counts(size_t event, const ThreadEvents& events,
                            const SimulatedCounts& simulated, std::vector<Region>& regions,
                            Caveats& absent) const {
  const std::string& name = events.events()[event].route.event.name;
  std::vector<std::optional<Count>> inclusive(nodes_.size());
  for (size_t place = nodes_.size(); place-- > 1;) {
    const Node& node = nodes_[place];
    if (node.is_unread) continue;
    CountOrReason own = events.count(event, node.own_readings, counter_error_);
    if (const auto dumped = simulated.find(node.offset);
        has_simulated_counts_ && dumped != simulated.end()) {
      own = Count{dumped->second[event]};
    }
    Count inside;
    bool has_all_parts = std::holds_alternative<Count>(own);
    for (const size_t child : node.children) {
      has_all_parts = has_all_parts && inclusive[child];
      if (!inclusive[child]) continue;
      inside.value += inclusive[child]->value;
      inside.measured_fraction =
          std::min(inside.measured_fraction, inclusive[child]->measured_fraction);
    }
    // Each part is best scaled by its own share of the counters. A part that had no turn at all
    // can only be estimated from the whole.
    const CountOrReason whole =
        has_all_parts ? own : events.count(event, node.readings, counter_error_);
    if (const auto* reason = std::get_if<std::string>(&whole)) {
      absent.add(unavailable(name, *reason));
      continue;
    }
    Count count = std::get<Count>(whole);
    count.value = has_all_parts ? count.value + inside.value : std::max(count.value, inside.value);
    count.measured_fraction = std::min(count.measured_fraction, inside.measured_fraction);
    inclusive[place] = count;
    regions[place].counts.push_back({name, count, count.value - inside.value});
  }
}

std::string path_of_node(const RegionMemory& memory, layout::Offset offset) {
  std::vector<std::string> path;
  for (auto found = find_node(memory, offset); found && path.size() <= kMaxRegionDepth;) {
    const layout::Offset parent = found->node->parent;
    if (parent == 0) return region_path(path);
    path.insert(path.begin(), found->name);
    found = find_node(memory, parent);
  }
  return "";
}

}  // namespace pskit
