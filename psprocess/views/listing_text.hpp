#pragma once

#include <string>

#include "psprocess/analysis/listing.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Both show the hot parts with their context; `total` is the profile's samples.
std::string source_text(const Listing& listing, uint64_t total, const Style& style);
std::string assembly_text(const Listing& listing, uint64_t total, SourceFiles& sources,
                          const Style& style);

}  // namespace pskit::psprocess
