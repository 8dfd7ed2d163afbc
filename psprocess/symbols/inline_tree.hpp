#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <vector>

namespace pskit::psprocess {

// The inlined calls of one compilation unit, indexed by address. libdw's own dwarf_getscopes walks
// the whole unit for each address.
class InlineTree {
 public:
  explicit InlineTree(Dwarf_Die unit);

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

  void add_children(Dwarf_Die& parent, unsigned depth);

  std::vector<Range> ranges_;  // by start
};

template <typename Consume>
void for_each_range(Dwarf_Die& die, const Consume& consume) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    if (start < end) consume(start, end);
  }
}

}  // namespace pskit::psprocess
