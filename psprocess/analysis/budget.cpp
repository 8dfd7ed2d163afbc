#include "psprocess/analysis/budget.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/suggest.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "psprocess/analysis/numbers.hpp"

namespace pskit::psprocess {
namespace {

using Scope = Quantity::Scope;

// A function may be named without its arguments, and a region without those around it.
bool is_short_for(const Quantity& typed, const std::string& place) {
  return typed.scope == Scope::kFunction ? place.starts_with(typed.place + "(")
                                         : place.ends_with("/" + typed.place);
}

// The measured quantity that a limit means, if there is one.
std::optional<Quantity> resolve(const Limit& limit, const std::set<Quantity>& measured,
                                const EventTable& events) {
  const Quantity& typed = limit.quantity;
  std::vector<Quantity> near;
  for (const Quantity& own : measured) {
    if (own.scope != typed.scope || own.is_metric != typed.is_metric) continue;
    if (own.place != typed.place && !is_short_for(typed, own.place)) continue;
    if (events.key_of(own.name) != events.key_of(typed.name)) continue;
    if (own.place == typed.place) return own;
    near.push_back(own);
  }
  if (near.size() > 1)
    fail("{}: '{}' could be '{}' or '{}'; give the whole name", limit.origin, typed.place,
         near[0].place, near[1].place);
  return near.empty() ? std::nullopt : std::optional(near.front());
}

[[noreturn]] void fail_as_unmeasured(const Limit& limit, const std::vector<const Run*>& runs) {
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

class LimitChecker {
 public:
  LimitChecker(const Limit& limit, const EventTable& events, std::vector<Finding>& findings)
      : limit_(limit), events_(events), findings_(findings) {}

  // Returns false where the program has no such function or region.
  bool check_absolute(const std::vector<const Run*>& runs) {
    std::set<Quantity> measured;
    for (const Run* run : runs) {
      for (const auto& [quantity, value] : run->values) measured.insert(quantity);
    }
    const auto quantity = resolve(limit_, measured, events_);
    if (!quantity && limit_.quantity.scope != Scope::kRun) return false;
    std::vector<double> values;
    for (const Run* run : runs) {
      const auto found = quantity ? run->values.find(*quantity) : run->values.end();
      if (found == run->values.end() && limit_.quantity.scope != Scope::kFunction)
        fail_as_unmeasured(limit_, runs);
      values.push_back(found != run->values.end() ? found->second : 0);
    }
    const double value = mean_of(values);
    const std::string fact =
        fmt::format("{} of {} is {}", describe(*quantity), runs.front()->program,
                    number_text(value, quantity->is_metric));
    if (limit_.min)
      add(value < *limit_.min, fmt::format("{}; the least allowed is {}", fact, *limit_.min));
    if (limit_.max)
      add(value > *limit_.max, fmt::format("{}; the most allowed is {}", fact, *limit_.max));
    return true;
  }

  bool check_relative(const ProgramComparison& program) {
    std::set<Quantity> compared;
    for (const Change& change : program.changes) compared.insert(change.quantity);
    const auto quantity = resolve(limit_, compared, events_);
    if (!quantity) return false;
    const Change& change = *std::ranges::find(program.changes, *quantity, &Change::quantity);
    if (change.verdict == Verdict::kUnknown) {
      fail(
          "{}: one run on each side cannot show whether {} changed; use `psrun --repeat 5`, or "
          "--engine simulated",
          limit_.origin, describe(*quantity));
    }
    const double relative = change.relative().value_or(INFINITY);
    const std::string fact =
        fmt::format("{} of {} changed by {}{}", describe(*quantity), program.program,
                    change_text(change.relative()),
                    change.is_significant() ? "" : ", which is not significant");
    for (const auto& [allowed, sign] :
         {std::pair(limit_.max_increase, 1), std::pair(limit_.max_decrease, -1)}) {
      if (!allowed) continue;
      add(change.is_significant() && sign * relative > *allowed,
          fmt::format("{}; the limit is {}", fact, change_text(sign * *allowed)));
    }
    return true;
  }

 private:
  void add(bool is_broken, const std::string& text) {
    findings_.push_back({is_broken, fmt::format("{}: {}", limit_.origin, text)});
  }

  const Limit& limit_;
  const EventTable& events_;
  std::vector<Finding>& findings_;
};

void check_limit(const Limit& limit, const std::map<std::string, std::vector<const Run*>>& programs,
                 const Comparison* comparison, LimitChecker checker) {
  const auto applies_to = [&](const std::string& program) {
    return !limit.program || program == *limit.program || program.starts_with(*limit.program + " ");
  };
  std::vector<const Run*> all;
  bool is_measured = false;
  for (const auto& [program, runs] : programs) {
    if (!applies_to(program)) continue;
    append(all, runs);
    is_measured = checker.check_absolute(runs) || is_measured;
  }
  if (all.empty())
    fail("{}: no report is of a program called '{}'", limit.origin, limit.program.value_or(""));
  if (!is_measured) fail_as_unmeasured(limit, all);
  if (!limit.max_increase && !limit.max_decrease) return;

  if (comparison == nullptr)
    fail("{}: a relative limit needs runs to compare with; add --baseline", limit.origin);
  bool is_compared = false;
  for (const ProgramComparison& program : comparison->programs) {
    if (!applies_to(program.program)) continue;
    const bool has_it = checker.check_relative(program);
    is_compared = is_compared || has_it;
    if (!has_it && limit.quantity.scope == Scope::kRun)
      fail("{}: the baseline of {} did not measure {}", limit.origin, program.program,
           describe(limit.quantity));
  }
  if (!is_compared)
    fail("{}: the baseline did not measure {}", limit.origin, describe(limit.quantity));
}

}  // namespace

std::vector<Finding> check_budget(const std::vector<Limit>& limits, const std::vector<Run>& runs,
                                  const Comparison* comparison, const EventTable& events) {
  std::map<std::string, std::vector<const Run*>> programs;
  for (const Run& run : runs) {
    programs[run.program].push_back(&run);
    for (const Report& report : run.totals) {
      // A program that stops early keeps any budget.
      if (const auto flaw = flaw_of(report))
        fail("no budget can be checked, since a run of {} {}", run.program, *flaw);
    }
  }
  std::vector<Finding> findings;
  for (const Limit& limit : limits)
    check_limit(limit, programs, comparison, {limit, events, findings});
  return findings;
}

}  // namespace pskit::psprocess
