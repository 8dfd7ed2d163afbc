#pragma once

#include <optional>
#include <string>
#include <vector>

#include "psprocess/analysis/merge.hpp"

namespace pskit::psprocess {

// Why some of a processed report's addresses have no name.
std::vector<std::string> mapping_notes(const Report& report);

// Where the program was off its CPUs for most of the run, and the report cannot say why.
std::optional<std::string> waiting_warning(const Merged& merged);

// A threshold that would give enough samples, where the profile has too few and there is one.
std::optional<uint64_t> better_threshold(const Merged& merged);
// Then the profile's threshold is in another unit than its config's.
bool is_substituted_by_time(const Report& report);
// Why the samples are too few to trust, where they are.
std::optional<std::string> sample_warning(const Merged& merged);

// Why a processed report says less than its reader may have hoped, and how to get more.
std::vector<std::string> advice_on(const Merged& merged);

}  // namespace pskit::psprocess
