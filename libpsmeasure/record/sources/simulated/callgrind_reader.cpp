#include "libpsmeasure/record/sources/simulated/callgrind_reader.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {

CallgrindTotals::Dump CallgrindTotals::add(std::istream& dump) {
  Dump found;
  std::string object = kNoObject;
  std::vector<std::string> counters;
  bool follows_call = false;
  Extent* function = nullptr;
  for (std::string line; std::getline(dump, line);) {
    const auto after = [&](std::string_view prefix) {
      return std::string(trim(line.substr(prefix.size())));
    };
    if (line.starts_with("0x")) {
      // The line after "calls=" repeats the callee's costs. A line with no end may be cut short.
      if (!follows_call && !dump.eof()) add_costs(line, object, counters);
      const auto address = parse_integer<uint64_t>(line.substr(2, line.find(' ') - 2), 16);
      if (function != nullptr && address && !dump.eof()) function->add({*address, *address});
    } else if (line.starts_with("fn=")) {
      // Code with no name is called by its address, and a recursive call is marked with '.
      const std::string name = line.substr(3, line.find('\'') - 3);
      function = name.starts_with("0x") ? nullptr : &extents_[object][name];
    } else if (line.starts_with("ob=")) {
      object = line.substr(3);
    } else if (line.starts_with("events:")) {
      counters = words(after("events:"));
    } else if (line.starts_with("desc: Trigger:")) {
      found.trigger = after("desc: Trigger:");
    } else if (line.starts_with("cmd:")) {
      found.command = after("cmd:");
    } else if (line.starts_with("totals:")) {
      found.is_whole = true;
    }
    follows_call = line.starts_with("calls=");
  }
  return found;
}

void CallgrindTotals::add(const CallgrindTotals& other) {
  for (const auto& [object, functions] : other.extents_) {
    for (const auto& [name, extent] : functions) extents_[object][name].add(extent);
  }
  for (size_t event = 0; event < events_.size(); ++event) {
    for (const auto& [object, addresses] : other.by_object_[event]) {
      ByAddress& own = by_object_[event][object];
      for (const auto& [address, count] : addresses) own[address] += count;
    }
  }
}

void CallgrindTotals::Extent::add(const Extent& other) {
  first = std::min(first, other.first);
  last = std::max(last, other.last);
}

std::vector<Symbol> CallgrindTotals::functions_of(const std::string& object) const {
  std::vector<Symbol> functions;
  if (!extents_.contains(object)) return functions;
  for (const auto& [name, extent] : extents_.at(object)) {
    if (extent.first <= extent.last)
      functions.push_back({extent.first, extent.last - extent.first + 1, name});
  }
  return functions;
}

// "ADDRESS COST COST ...", where trailing zeros are left out.
void CallgrindTotals::add_costs(const std::string& line, const std::string& object,
                                const std::vector<std::string>& counters) {
  const std::vector<std::string> fields = words(line);
  const auto number = [&](std::string_view digits, int base) {
    const auto value = parse_integer<uint64_t>(digits, base);
    if (!value) fail("callgrind wrote a line that is not understood: '{}'", line);
    return *value;
  };
  for (size_t event = 0; event < events_.size(); ++event) {
    int64_t sum = 0;
    for (const Term& term : events_[event]) {
      const auto counter = std::ranges::find(counters, term.name);
      if (counter == counters.end()) fail("callgrind did not simulate {}", term.name);
      const auto field = static_cast<size_t>(counter - counters.begin()) + 1;
      if (field >= fields.size()) continue;
      const auto cost =
          static_cast<int64_t>(std::min<uint64_t>(number(fields[field], 10), INT64_MAX / 16));
      sum += term.weight < 0 ? -cost : cost;
    }
    if (sum > 0)
      by_object_[event][object][number(fields[0].substr(2), 16)] += static_cast<uint64_t>(sum);
  }
}

uint64_t CallgrindTotals::total(size_t event) const {
  uint64_t sum = 0;
  for (const auto& [object, addresses] : by_object_[event]) {
    for (const auto& [address, count] : addresses) sum = checked_sum(sum, count);
  }
  return sum;
}

}  // namespace pskit
