// Profiles in other tools' formats. Each counts samples, as the text does.
#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/view_options.hpp"

namespace pskit::psprocess {

std::string folded_view(const Analysis& analysis, const ViewOptions& options);
std::string pprof_view(const Analysis& analysis, const ViewOptions& options);
std::string callgrind_view(const Analysis& analysis, const ViewOptions& options);
std::string perf_script_view(const Analysis& analysis, const ViewOptions& options);

// Throws where there is none.
std::vector<const Part*> profile_parts(const Analysis& analysis);
// Throws where there are several too, saying that `what` holds one kind of sample.
const Part& only_profile(const Analysis& analysis, std::string_view what);

}  // namespace pskit::psprocess
