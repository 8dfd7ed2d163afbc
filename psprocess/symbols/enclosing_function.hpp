#pragma once

#include <optional>

#include "psprocess/symbols/inline_tree.hpp"

namespace pskit::psprocess {

// The function in whose source the one at `address` is written. That is how to tell whose OpenMP
// body it is, where the compiler has named it after none.
std::optional<Dwarf_Die> enclosing_function(Dwarf_Die unit, uint64_t address,
                                            const RangeReader& read_ranges);

}  // namespace pskit::psprocess
