#include "psprocess/views/stack_exports.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/escape.hpp"
#include "libpsreport/model/profile_algebra.hpp"

namespace pskit::psprocess {

std::vector<const Part*> profile_parts(const Analysis& analysis) {
  std::vector<const Part*> parts;
  for (const Part& part : analysis.parts) {
    if (part.profile() != nullptr) parts.push_back(&part);
  }
  if (parts.empty())
    fail("this format holds profiles, and the reports are counts; use json or csv");
  return parts;
}

const Part& only_profile(const Analysis& analysis, std::string_view what) {
  const std::vector<const Part*> parts = profile_parts(analysis);
  if (parts.size() > 1) {
    fail(
        "{} hold one kind of sample, and these reports have {}; give those of one event "
        "(--extract takes a document apart)",
        what, parts.size());
  }
  return *parts.front();
}

std::string folded_view(const Analysis& analysis, const ViewOptions& options) {
  const auto as_frame = [](const std::string& name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
  };
  const Profile profile = without_addresses(*only_profile(analysis, "folded stacks").profile());
  std::vector<std::string> names;
  names.reserve(profile.locations.size());
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    names.push_back(as_frame(function_or_module(place_of(profile, id))));
  }
  std::map<std::string, uint64_t> sums;
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const std::string& region = profile.texts[profile.labels[profile.samples[id].labels].region];
    std::string path =
        options.sections.is_by_region() && !region.empty() ? "region " + as_frame(region) : "";
    for (const LocationId frame : profile.frames_of(profile.samples[id].stack))
      path.append(path.empty() ? "" : ";").append(names[frame]);
    sums[path] += profile.value(id, 0);
  }
  std::string text;
  for (const auto& [path, samples] : sums) text += fmt::format("{} {}\n", path, samples);
  return text;
}

}  // namespace pskit::psprocess
