// Caveats in words. psrun's notices and every view of psprocess use these same sentences.
#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// Empty for a caveat that is too small to mention, or that the views show in another way.
// `report` gives the totals that its amount is a part of.
std::string sentence_for(const Caveat& caveat, const Report& report);

// Events that share a sentence are listed in one.
std::vector<std::string> sentences_for(const Caveats& caveats, const Report& report = {});
// Of all the report's caveats.
std::vector<std::string> notes_on(const Report& report);

// Whether it could change what its reader concludes, or does next.
bool is_warning(const Caveat& caveat, const Report& report);

}  // namespace pskit
