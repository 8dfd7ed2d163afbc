#include "libpsreport/model/report.hpp"

#include <algorithm>

#include "libpsreport/model/unsampled.hpp"

namespace pskit {
namespace {

uint64_t unnamed_samples(const Profile& profile, size_t column) {
  uint64_t sum = 0;
  for (SampleId id = 0; profile.naming && id < profile.samples.size(); ++id) {
    const Location& location =
        profile.locations[profile.stacks[profile.samples[id].stack].location];
    const std::string_view function = profile.texts[profile.lines[location.line].function];
    if (function == kUnknownName) sum += profile.value(id, column);
  }
  return sum;
}

uint64_t samples_of_coarsened_threads(const Profile& profile, size_t column) {
  uint64_t sum = 0;
  for (SampleId id = 0; !profile.threads.empty() && id < profile.samples.size(); ++id) {
    const auto thread = profile.threads.find(profile.labels[profile.samples[id].labels].thread);
    if (thread != profile.threads.end() && thread->second.is_coarsened) {
      sum += profile.value(id, column);
    }
  }
  return sum;
}

}  // namespace

Origin Method::origin_of(const std::optional<Count>& count) const {
  if (is_simulated()) return Origin::kSimulated;
  return count && count->is_estimate() ? Origin::kScaled : Origin::kMeasured;
}

std::string region_path(const std::vector<std::string>& path) {
  std::string text;
  for (const std::string& name : path) {
    if (&name != path.data()) text += '/';
    for (const char c : name) {
      if (c == '/' || c == '\\') text += '\\';
      text += c;
    }
  }
  return text;
}

std::vector<std::string> Report::events() const {
  std::vector<std::string> names;
  if (profile() != nullptr) {
    for (const Column& column : profile()->columns) names.push_back(column.event.name);
  } else {
    for (const EventCount& entry : counts()->events) names.push_back(entry.event.name);
  }
  return names;
}

uint64_t unsampled_amount(const Caveats& caveats) {
  return checked_sum(caveats.amount_of(CaveatKind::kLastPeriods),
                     caveats.amount_of(CaveatKind::kUnsampled));
}

bool is_notable(uint64_t amount, const Column& column) {
  constexpr uint64_t kNormalPercent = 5;
  constexpr uint64_t kNormalSamples = 4;
  return amount / kNormalSamples > column.period &&
         amount > column.total.value_or(Count{}).value / (100 / kNormalPercent);
}

Caveats caveats_of(const Report& report) {
  using enum CaveatKind;
  Caveats caveats = report.caveats;
  const Execution& run = report.execution;
  if (report.method.is_simulated()) caveats.add({kSimulated});
  if (run.part) caveats.add({kPart});
  caveats.add_amount(kFailed, "", static_cast<unsigned>(run.exit_status.value_or(0)));
  if (run.signal) caveats.add({kKilled, "", static_cast<unsigned>(*run.signal)});
  if (run.incomplete) caveats.add({kIncomplete, "", 0, *run.incomplete});

  const Profile* profile = report.profile();
  if (profile == nullptr) {
    if (report.counts()->multiplexed) caveats.add({kMultiplexed});
    return caveats;
  }
  // They come back as far as the totals bear them out.
  caveats.remove(kOtherDomain);
  caveats.remove(kLastPeriods);
  for (size_t i = 0; i < profile->columns.size(); ++i) {
    const Column& column = profile->columns[i];
    const std::string& event = column.event.name;
    if (column.total && column.total->is_estimate()) caveats.add({kMultiplexed, event});
    caveats.add_amount(kTruncated, event, profile->samples_marked(kTruncatedName, i));
    caveats.add_amount(kCoarsenedStacks, event, profile->samples_marked(kCoarsenedName, i));
    caveats.add_amount(kCoarsenedThreads, event, samples_of_coarsened_threads(*profile, i));
    caveats.add_amount(kUnnamed, event, unnamed_samples(*profile, i));
    add_unsampled(report, i, caveats);
  }
  return caveats;
}

}  // namespace pskit
