#include "common/error.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {
namespace {

void require(bool holds, const char* invariant) {
  if (!holds) fail("the report is damaged: {}; measure again", invariant);
}

void validate_code(const Profile& profile) {
  for (LineId id = 1; id < profile.lines.size(); ++id) {
    const Line& line = profile.lines[id];
    require(line.function < profile.texts.size() && line.file < profile.texts.size(),
            "a line's names must be in the profile");
    require(line.inlined_into < id, "a line must come after the one that it is inlined into");
  }
  for (const Location& location : profile.locations) {
    require(location.module < profile.modules.size() && location.line < profile.lines.size(),
            "a location's module and line must be in the profile");
    require(location.line != 0 || (location.has_address() && !profile.naming),
            "a location needs a line once the profile is named, and an address until then");
  }
  for (StackId id = 1; id < profile.stacks.size(); ++id) {
    const Stack& stack = profile.stacks[id];
    require(stack.caller < id && stack.depth == profile.stacks[stack.caller].depth + 1,
            "a stack must come after its caller's, and be one frame deeper");
    require(stack.location < profile.locations.size(), "a stack's frame must be in the profile");
    require(stack.depth <= kMaxStoredStackDepth + 1, "a stack must be within the limit of depth");
  }
}

void validate_labels(const Profile& profile) {
  for (const Labels& labels : profile.labels) {
    require(labels.thread == 0 || profile.threads.contains(labels.thread),
            "a sample's thread must be in the profile");
    require(std::max({labels.region, labels.during, labels.target}) < profile.texts.size(),
            "a sample's region must be in the profile");
    require(labels.slice <= (profile.timeline ? profile.timeline->slices() : 0),
            "a sample's time must be within the run");
    require(labels.data < profile.objects.size() && labels.write < profile.writes.size(),
            "a sample's data must be in the profile");
  }
  for (const DataObject& object : profile.objects) {
    require(object.site.empty() || !profile.naming, "a named profile's objects have no sites");
    for (const LocationId call : object.site)
      require(call < profile.locations.size(), "an object's site must be in the profile");
  }
  for (const auto& [key, thread] : profile.threads) {
    require(profile.processes.contains(thread.process),
            "a thread's process must be in the profile");
  }
}

void validate_profile(const Profile& profile) {
  require(!profile.columns.empty(), "a profile needs an event");
  require(profile.values.size() == profile.samples.size() * profile.columns.size(),
          "a sample needs one value for each column");
  if (const auto& timeline = profile.timeline) {
    require(timeline->span.from <= timeline->span.to && timeline->span.to <= kLongestRunNs &&
                timeline->slice_ns - 1 < kLongestRunNs && timeline->one_in > 0 &&
                timeline->slices() <= kMostSlices,
            "a timeline must have from 1 to 200 slices");
  }
  validate_code(profile);
  validate_labels(profile);
  for (const Sample& sample : profile.samples) {
    require(sample.stack != 0 && sample.stack < profile.stacks.size(), "a sample needs a stack");
    require(sample.labels < profile.labels.size(), "a sample's labels must be in the profile");
  }
  // It throws where a sum overflows, so no sum of some of the samples can.
  for (size_t i = 0; i < profile.columns.size(); ++i) profile.total_samples(i);
}

void validate_regions(const ThreadRegions& thread) {
  const std::vector<std::string> none;
  const std::vector<std::string>* previous = &none;
  for (const Region& region : thread.regions) {
    const std::vector<std::string>& path = region.path;
    require(!path.empty() && path.size() <= kMaxRegionDepth,
            "a region must be within the limit of depth");
    require(path.size() <= previous->size() + 1 &&
                std::equal(path.begin(), path.end() - 1, previous->begin()),
            "a region must follow its parent, or its parent's descendants");
    previous = &path;
  }
}

}  // namespace

void validate(const Report& report) {
  const TimeSpan part = report.execution.part.value_or(TimeSpan{});
  require(part.from <= part.to, "a part of a run must not end before it starts");
  if (report.profile() != nullptr) validate_profile(*report.profile());
  require(report.companions.empty() || report.profile() != nullptr,
          "only a profile has companions");
  for (const Profile& companion : report.companions) validate_profile(companion);
  validate_profile(report.calls);
  for (const ThreadRegions& thread : report.regions) validate_regions(thread);
}

}  // namespace pskit
