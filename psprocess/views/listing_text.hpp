#pragma once

#include <string>

#include "psprocess/analysis/listing.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Both show the hot parts with their context. `functions` is the table of the listing's function.
std::string source_text(const Listing& listing, const Table& functions, const Style& style);
std::string assembly_text(const Listing& listing, const Table& functions, SourceFiles& sources,
                          const Style& style);

}  // namespace pskit::psprocess
