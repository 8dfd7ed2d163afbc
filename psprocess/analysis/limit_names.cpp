#include "psprocess/analysis/limit_names.hpp"

#include <set>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "psprocess/names/compilers_names.hpp"
#include "psprocess/names/function_labels.hpp"

namespace pskit::psprocess {
namespace {

// A function may be named without its arguments or as it is shown, and a region without those
// around it.
bool is_short_for(const Quantity& typed, const std::string& place) {
  if (typed.scope != Quantity::Scope::kFunction) return place.ends_with("/" + typed.place);
  return place.starts_with(typed.place + "(") ||
         can_be_labelled(source_name_of(place), typed.place);
}

}  // namespace

std::optional<Quantity> quantity_meant(const Limit& limit, const Runs& runs,
                                       const EventTable& events) {
  const Quantity& typed = limit.quantity;
  std::set<Quantity> near;
  for (const Run* run : runs) {
    for (const auto& [measured, value] : limit.has_callees ? run->code.with_callees : run->values) {
      if (measured.scope != typed.scope || measured.is_metric != typed.is_metric) continue;
      Quantity own = measured;
      if (own.place != typed.place && own.scope == Quantity::Scope::kFunction &&
          own.name != kCallsEvent) {
        own.place = whole_function_of(own.place);
      }
      if (own.place != typed.place && !is_short_for(typed, own.place)) continue;
      if (events.key_of(own.name) != events.key_of(typed.name)) continue;
      if (own.place == typed.place) return own;
      near.insert(std::move(own));
    }
  }
  if (near.size() > 1) {
    fail("{}: '{}' could be '{}' or '{}'; give the whole name", limit.origin, typed.place,
         near.begin()->place, std::next(near.begin())->place);
  }
  return near.empty() ? std::nullopt : std::optional(*near.begin());
}

bool is_of_whole_function(const Quantity& quantity) {
  return quantity.scope == Quantity::Scope::kFunction && quantity.name != kCallsEvent &&
         whole_function_of(quantity.place) == quantity.place;
}

void refuse_withheld(const Limit& limit, const Runs& runs) {
  const Quantity& typed = limit.quantity;
  for (const Run* run : runs) {
    for (const auto& [metric, reason] : run->withheld) {
      if (typed.is_metric && metric.scope == typed.scope &&
          equals_ignoring_case(metric.name, typed.name) &&
          (metric.place == typed.place || is_short_for(typed, metric.place))) {
        fail("{}: the limit cannot be judged: {} of {} is withheld, since {}", limit.origin,
             describe(metric), run->program, reason);
      }
    }
  }
}

void fail_as_unmeasured(const Limit& limit, const Runs& runs) {
  const Quantity& typed = limit.quantity;
  std::set<std::string> names;
  std::set<std::string> places;
  for (const Run* run : runs) {
    for (const Report& report : run->totals) {
      for (const Caveat& missing : report.caveats.of_kind(CaveatKind::kUnavailable)) {
        if (!equals_ignoring_case(missing.event, typed.name)) continue;
        fail("{}: {} was not measured: {}", limit.origin, missing.event, missing.reason);
      }
    }
    for (const auto& [own, value] : run->values) {
      if (own.scope != typed.scope || own.is_metric != typed.is_metric) continue;
      names.insert(own.name);
      if (equals_ignoring_case(own.name, typed.name)) places.insert(own.place);
    }
  }
  const std::set<std::string>& known = places.empty() ? names : places;
  const std::vector<std::string> listed(known.begin(), known.end());
  fail("{}: {} was not measured in every run of {}{}", limit.origin, describe(typed),
       runs.front()->program,
       suggestion(places.empty() ? typed.name : typed.place, listed,
                  listed.empty() ? fmt::format("the reports have nothing of that kind by {}",
                                               name_of(typed.scope))
                                 : "the reports have " + abridged_list(listed)));
}

}  // namespace pskit::psprocess
