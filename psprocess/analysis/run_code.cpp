#include "psprocess/analysis/run_code.hpp"

#include <vector>

#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/function_parts.hpp"

namespace pskit::psprocess {
namespace {

Quantity cost_in(const std::string& function, const Column& column) {
  return {Quantity::Scope::kFunction, function, false, column.event.name};
}

void add_stacks(const Profile& named, RunCode& code) {
  const Profile profile = without_addresses(named);
  const Column& column = profile.columns.front();
  Interner<std::string> functions;
  std::vector<uint32_t> function_at;
  std::vector<bool> cuts;
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    const Place place = place_of(profile, id);
    function_at.push_back(functions.intern(whole_function_of(place.function)));
    cuts.push_back(place.function == kTruncatedName || place.function == kCoarsenedName ||
                   (place.function == kUnknownName && !place.module.starts_with('[')));
  }

  struct Sum {
    uint64_t samples = 0;
    uint64_t in_cut_stacks = 0;
    SampleId last = UINT32_MAX;  // a stack counts once, however often the function recurs
  };
  std::vector<Sum> sums(functions.size());
  uint64_t in_cut_stacks = 0;
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const std::vector<LocationId> frames = profile.frames_of(profile.samples[id].stack);
    const bool is_cut =
        std::ranges::any_of(frames, [&](LocationId at) -> bool { return cuts[at]; });
    if (is_cut) in_cut_stacks += profile.value(id, 0);
    for (const LocationId frame : frames) {
      Sum& sum = sums[function_at[frame]];
      if (std::exchange(sum.last, id) == id) continue;
      sum.samples += profile.value(id, 0);
      if (is_cut) sum.in_cut_stacks += profile.value(id, 0);
    }
  }
  code.in_cut_stacks[column.event.name] += cost_of(in_cut_stacks, column);
  for (uint32_t i = 0; i < functions.size(); ++i) {
    const Quantity quantity = cost_in(functions[i], column);
    code.with_callees[quantity] += cost_of(sums[i].samples, column);
    code.with_callees_in_cut_stacks[quantity] += cost_of(sums[i].in_cut_stacks, column);
  }
}

}  // namespace

void RunCode::add(const Report& report, bool walks_stacks) {
  const Profile* profile = report.profile();
  if (profile == nullptr) return;
  const Column& column = profile->columns.front();
  const Table functions = aggregate(*profile, {Key::kFunction});
  bool has_nameless_body = false;
  for (const Row& row : functions.rows) {
    const std::string module = base_name(row.module);
    const double cost = cost_of(row.samples[0], column);
    if (row.function == kUnknownName) {
      unnamed[{column.event.name, module}].lost += cost;
    } else if (contains(row.function, "+0x")) {
      unnamed[{column.event.name, module}].stripped += cost;
    } else {
      modules.try_emplace(std::string(row.function), module);
      modules.try_emplace(whole_function_of(row.function), module);
      has_nameless_body = has_nameless_body || is_nameless_body(row.function);
    }
  }
  if (walks_stacks && profile->callgraph != Callgraph::kNone) add_stacks(*profile, *this);
  if (!has_nameless_body) return;

  const Table lines = aggregate(*profile, {Key::kLine});
  for (const NamelessBody& body : nameless_bodies(lines.rows)) {
    const double cost = cost_of(body.samples, column);
    Values& costs = body.has_owner ? in_nameless_bodies : perhaps_in_nameless_bodies;
    for (const std::string& function : body.neighbours) costs[cost_in(function, column)] += cost;
    if (body.neighbours.empty()) unnamed[{column.event.name, base_name(body.module)}].lost += cost;
  }
}

}  // namespace pskit::psprocess
