// The sentences that keep a number from being taken for something else. psrun's notices and every
// view of psprocess use these same ones.
#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// "A, B, C and 12 more"
std::string abridged_list(const std::vector<std::string>& names);

// One line for each distinct reason.
std::vector<std::string> describe_unavailable(const std::vector<Unavailable>& unavailable);

// What is known before the program starts: simulation, substitutions, omissions.
std::vector<std::string> method_caveats(const Method& method);

// What is known only afterwards: an early end, multiplexing, lost samples.
std::vector<std::string> outcome_caveats(const Report& report);

// Both kinds.
std::vector<std::string> caveats_of(const Report& report);

// Why the report's numbers are too low to judge a program by: "was killed by signal 9."
std::optional<std::string> flaw_of(const Report& report);

// Below this, samples cost the program more than they tell, or a timer cannot keep up.
uint64_t lowest_useful_threshold(const Event& event, const Method& method);

// "1,000,000 ns", or "100,000 events".
std::string amount_of(const Event& event, uint64_t amount);

}  // namespace pskit
