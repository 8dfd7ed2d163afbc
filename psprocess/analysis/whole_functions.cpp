#include "psprocess/analysis/whole_functions.hpp"

#include "psprocess/names/compilers_names.hpp"

namespace pskit::psprocess {
namespace {

double value_or_zero(const Values& values, const Quantity& quantity) {
  const auto found = values.find(quantity);
  return found != values.end() ? found->second : 0;
}

}  // namespace

Run with_whole_function(Run run, const Quantity& function, bool has_callees) {
  const RunCode& code = run.code;
  double cost = 0;
  for (auto entry = run.values.begin(); entry != run.values.end();) {
    const Quantity& own = entry->first;
    const bool is_part = own.scope == function.scope && own.name == function.name &&
                         whole_function_of(own.place) == function.place;
    if (is_part) cost += entry->second;
    entry = is_part ? run.values.erase(entry) : std::next(entry);
  }

  Gap& gap = run.gaps[function];
  const double in_bodies = value_or_zero(code.in_nameless_bodies, function);
  double perhaps_in_bodies = value_or_zero(code.perhaps_in_nameless_bodies, function);
  if (has_callees) {
    cost = value_or_zero(code.with_callees, function);
    // The other threads run a body with no frame of its function under it.
    perhaps_in_bodies += in_bodies;
    gap.add(code.in_cut_stacks.at(function.name) -
                value_or_zero(code.with_callees_in_cut_stacks, function),
            "some stacks lack callers, or their names");
  } else {
    cost += in_bodies;
  }
  gap.add(
      perhaps_in_bodies,
      "clang before version 17 does not name an OpenMP body after its function; limit a region");
  if (cost > 0) run.values[function] = cost;
  return run;
}

}  // namespace pskit::psprocess
