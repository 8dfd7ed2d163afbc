// The sentences that say where the cost is.
#pragma once

#include "psprocess/summary/evidence.hpp"
#include "psprocess/summary/wording.hpp"

namespace pskit::psprocess {

// Of the profile that leads the summary: its code, its runtimes, its ranks and its waits.
std::vector<Sentence> profile_findings(const Evidence& evidence, const Wording& wording);

// Of a profile of another event, beside that.
std::vector<Sentence> further_findings(const Evidence& evidence, const Wording& wording);

// The object to blame, and false sharing.
std::vector<Sentence> data_findings(const Wording& wording);
bool has_notable_false_sharing(const Analysis& analysis);

std::vector<Sentence> count_findings(const Part& part, const Wording& wording);

// Of the comparison, and of the budget.
std::vector<Sentence> change_findings(const Wording& wording);
// The function that explains most of the program's change; null where none is shown to.
const Change* main_cause(const ProgramComparison& program, const Clocks& clocks);

}  // namespace pskit::psprocess
