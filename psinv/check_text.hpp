#pragma once

namespace pskit::psinv {

// Prints a row as each result comes, and then what to make of them. False where an event is wrong.
bool print_check();

}  // namespace pskit::psinv
