#include "psprocess/symbols/inline_tree.hpp"

#include <dwarf.h>

#include <algorithm>

namespace pskit::psprocess {
namespace {

constexpr unsigned kMaxNesting = 256;

// The linker puts a function that it dropped at address 0, where it would overlap real code.
bool was_dropped(Dwarf_Die& function, const RangeReader& read_ranges) {
  bool is_at_zero = false;
  if (dwarf_hasattr(&function, DW_AT_low_pc) != 0)
    read_ranges(function, [&](uint64_t start, uint64_t /*end*/) { is_at_zero = start == 0; });
  return is_at_zero;
}

}  // namespace

void for_each_range(Dwarf_Die& die, const RangeConsumer& consume) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    if (start < end) consume(start, end);
  }
}

InlineTree::InlineTree(Dwarf_Die unit, const RangeReader& read_ranges) {
  add_children(unit, 0, read_ranges);
  std::ranges::sort(ranges_, {}, &Range::start);
  uint64_t furthest_end = 0;
  for (Range& range : ranges_)
    range.furthest_end = furthest_end = std::max(furthest_end, range.end);
}

void InlineTree::add_children(Dwarf_Die& parent, unsigned depth, const RangeReader& read_ranges) {
  Dwarf_Die child{};
  if (depth > kMaxNesting || dwarf_child(&parent, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram && was_dropped(child, read_ranges)) continue;
    if (tag == DW_TAG_inlined_subroutine) {
      read_ranges(child, [&](uint64_t start, uint64_t end) {
        ranges_.push_back({start, end, 0, depth, child});
      });
    }
    add_children(child, depth + 1, read_ranges);
  } while (dwarf_siblingof(&child, &child) == 0);
}

std::vector<Dwarf_Die> InlineTree::calls_at(uint64_t address) const {
  std::vector<const Range*> holders;
  for (auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
       range != ranges_.begin() && std::prev(range)->furthest_end > address;) {
    if (address < (--range)->end) holders.push_back(&*range);
  }
  std::ranges::sort(holders, {}, &Range::depth);
  std::vector<Dwarf_Die> calls;
  calls.reserve(holders.size());
  for (const Range* range : holders) calls.push_back(range->call);
  return calls;
}

}  // namespace pskit::psprocess
