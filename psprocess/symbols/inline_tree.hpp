#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace pskit::psprocess {

using RangeConsumer = std::function<void(uint64_t start, uint64_t end)>;
using RangeReader = std::function<void(Dwarf_Die&, const RangeConsumer&)>;

// As libdw reads them.
void for_each_range(Dwarf_Die& die, const RangeConsumer& consume);

// The inlined calls of one compilation unit, indexed by address. libdw's own dwarf_getscopes walks
// the whole unit for each address.
class InlineTree {
 public:
  InlineTree(Dwarf_Die unit, const RangeReader& read_ranges);

  // Outermost first.
  std::vector<Dwarf_Die> calls_at(uint64_t address) const;

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    uint64_t furthest_end;  // of this range and all before it
    unsigned depth;
    Dwarf_Die call;
  };

  void add_children(Dwarf_Die& parent, unsigned depth, const RangeReader& read_ranges);

  std::vector<Range> ranges_;  // by start
};

}  // namespace pskit::psprocess
