// From the names that a user typed in a limit to a quantity that runs measured.
#pragma once

#include <optional>

#include "psprocess/analysis/budget.hpp"

namespace pskit::psprocess {

// Empty where none of the runs has it. Throws where the limit could mean several.
std::optional<Quantity> quantity_meant(const Limit& limit, const Runs& runs,
                                       const EventTable& events);

// Whether the quantity is a function's cost that its parts, or its callees, add to.
bool is_of_whole_function(const Quantity& quantity);

// Says what the runs have instead.
[[noreturn]] void fail_as_unmeasured(const Limit& limit, const Runs& runs);

// Throws where the limit is on a metric that one of the runs has no right value for.
void refuse_withheld(const Limit& limit, const Runs& runs);

}  // namespace pskit::psprocess
