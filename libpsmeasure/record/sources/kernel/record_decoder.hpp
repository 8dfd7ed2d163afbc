#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "libpsmeasure/record/records/records.hpp"

namespace pskit {

// From the kernel's id of an event to our index: of the sampled event, or of the counter.
using EventIndex = std::unordered_map<uint64_t, size_t>;

// One record of an event set up by stamp_records(). Empty for a kind that is of no use here, and
// for a damaged one.
std::optional<Record> decode_record(std::string_view bytes, const EventIndex& index,
                                    bool has_data_address = false);

}  // namespace pskit
