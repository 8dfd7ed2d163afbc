#include "psprocess/analysis/budget.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "psprocess/analysis/gaps.hpp"
#include "psprocess/analysis/limit_names.hpp"
#include "psprocess/analysis/numbers.hpp"
#include "psprocess/analysis/whole_functions.hpp"

namespace pskit::psprocess {
namespace {

Runs both_sides(const Pairing& pairing) {
  Runs runs = pairing.after;
  append(runs, pairing.before);
  return runs;
}

// One program's runs on both sides, as one limit sees them.
class LimitView {
 public:
  LimitView(const Limit& limit, const Pairing& pairing, const Quantity& quantity)
      : pairing_(pairing) {
    if (!is_of_whole_function(quantity)) return;
    whole_.reserve(pairing.before.size() + pairing.after.size());
    for (Runs* runs : {&pairing_.before, &pairing_.after}) {
      for (const Run*& run : *runs) {
        if (limit.has_callees && !run->code.in_cut_stacks.contains(quantity.name)) {
          fail("{}: callees=\"yes\" needs the stacks of every run; measure with `psrun -g`",
               limit.origin);
        }
        run = &whole_.emplace_back(with_whole_function(*run, quantity, limit.has_callees));
      }
    }
  }

  const Pairing& pairing() const { return pairing_; }

 private:
  Pairing pairing_;
  std::vector<Run> whole_;
};

// Judges the bounds of one limit. A bound is broken only by what was seen, and kept only if no gap
// could break it.
class LimitChecker {
 public:
  LimitChecker(const Limit& limit, const EventTable& events, std::vector<Finding>& findings)
      : limit_(limit), events_(events), findings_(findings) {}

  // Both return false where the program has no such function or region.
  bool check_absolute(const Pairing& program) {
    const auto quantity = quantity_meant(limit_, program.after, events_);
    if (!quantity && limit_.quantity.scope != Quantity::Scope::kRun) return false;
    if (!quantity) fail_as_unmeasured(limit_, program.after);
    const LimitView view(limit_, program, *quantity);
    const Runs& runs = view.pairing().after;
    std::vector<double> values;
    for (const Run* run : runs) {
      const auto found = run->values.find(*quantity);
      if (found == run->values.end() && quantity->scope != Quantity::Scope::kFunction)
        fail_as_unmeasured(limit_, runs);
      values.push_back(found != run->values.end() ? found->second : 0);
    }
    const double seen = mean_of(values);
    const Gap gap = GapFinder(runs).gap_in(*quantity, runs);
    // A ratio can move either way.
    const double lowest = quantity->is_metric ? seen - gap.amount : seen;
    const double highest = seen + gap.amount;
    Clocks clocks;
    for (const Report& report : runs.front()->totals) add_clocks(report, clocks);
    // The limit is in the event's own unit.
    const std::string exact = number_text(seen, quantity->is_metric);
    const std::string easy = amount_text(seen, quantity->name, quantity->is_metric, clocks);
    const std::string fact = fmt::format("{} of {} is {}{}", subject(*quantity), program.program,
                                         exact, easy != exact ? " (" + easy + ")" : "");
    const auto judge = [&](bool is_broken, bool is_kept, const std::string& text) {
      if (!is_broken && !is_kept) fail_as_unjudgeable(text, gap);
      add(is_broken ? Outcome::kBroken : Outcome::kKept, text);
    };
    if (limit_.min) {
      judge(highest < *limit_.min, lowest >= *limit_.min,
            fmt::format("{}; the least allowed is {}", fact, *limit_.min));
    }
    if (limit_.max) {
      judge(lowest > *limit_.max, highest <= *limit_.max,
            fmt::format("{}; the most allowed is {}", fact, *limit_.max));
    }
    return true;
  }

  bool check_relative(const Pairing& pairing, double false_alarm_rate) {
    const auto quantity = quantity_meant(limit_, both_sides(pairing), events_);
    if (!quantity) return false;
    if (const auto flaw = flaw_in(pairing.before, pairing.normal_status, true)) {
      fail("no change can be checked, since {}", *flaw);
    }
    std::vector<std::string> notes;
    const ProgramComparison program =
        compare_program(LimitView(limit_, pairing, *quantity).pairing(), false_alarm_rate, notes);
    if (quantity->scope == Quantity::Scope::kFunction && !program.why_no_functions.empty()) {
      fail("{}: the functions of {} cannot be compared, since {}", limit_.origin, program.program,
           program.why_no_functions);
    }
    const auto change = std::ranges::find(program.changes, *quantity, &Change::quantity);
    if (change == program.changes.end()) return false;
    if (change->verdict == Verdict::kUnknown && change->doubt.empty()) {
      fail(
          "{}: one run on each side cannot show whether {} changed; use `psrun --repeat 5`, or "
          "--engine simulated",
          limit_.origin, subject(*quantity));
    }
    if (limit_.max_increase) judge_change(*change, program, 1, *limit_.max_increase);
    if (limit_.max_decrease) judge_change(*change, program, -1, *limit_.max_decrease);
    return true;
  }

 private:
  // `sign` is 1 for an increase, and -1 for a decrease.
  void judge_change(const Change& change, const ProgramComparison& program, int sign,
                    double allowed) {
    const Interval possible = change.possible_changes();
    const double least = sign > 0 ? possible.low : -possible.high;
    const double most = sign > 0 ? possible.high : -possible.low;
    const std::string text = fmt::format(
        "{} of {} changed by {}{}; the limit is {}", subject(change.quantity), program.program,
        change_text(change.relative()), change.is_significant() ? "" : ", which is not significant",
        change_text(sign * allowed));
    if (most <= allowed) return add(Outcome::kKept, text);
    if (least <= allowed) {
      fail_as_unjudgeable(text,
                          std::max(change.gap_before, change.gap_after,
                                   [](const Gap& a, const Gap& b) { return a.amount < b.amount; }));
    }
    if (change.is_significant()) return add(Outcome::kBroken, text);
    const auto runs = runs_to_tell(change.difference.value(), program.runs_before,
                                   program.runs_after, change.false_alarm_rate);
    add(Outcome::kUndecided,
        runs ? fmt::format("{}. About {} runs a side would tell", text, *runs)
             : text + ". Even 1,000 runs a side would not tell; use --engine simulated");
  }

  std::string subject(const Quantity& quantity) const {
    return describe(quantity) + (limit_.has_callees ? ", with its callees," : "");
  }

  [[noreturn]] void fail_as_unjudgeable(const std::string& text, const Gap& gap) const {
    fail("{}: the limit cannot be judged: {}. But {} may be missing from a run, since {}",
         limit_.origin, text,
         std::isinf(gap.amount) ? "any amount" : "up to " + number_text(gap.amount, false),
         gap.cause);
  }

  void add(Outcome outcome, const std::string& text) {
    findings_.push_back({outcome, fmt::format("{}: {}", limit_.origin, text)});
  }

  const Limit& limit_;
  const EventTable& events_;
  std::vector<Finding>& findings_;
};

void check_limit(const Limit& limit, const std::map<std::string, Runs>& programs,
                 const std::vector<Pairing>& pairings, LimitChecker checker) {
  const auto applies_to = [&](const std::string& program) {
    return !limit.program || program == *limit.program || program.starts_with(*limit.program + " ");
  };
  Runs all;
  bool is_measured = false;
  for (const auto& [program, runs] : programs) {
    if (!applies_to(program)) continue;
    append(all, runs);
    refuse_withheld(limit, runs);
    is_measured = checker.check_absolute({program, {}, runs}) || is_measured;
  }
  if (all.empty())
    fail("{}: no report is of a program called '{}'", limit.origin, limit.program.value_or(""));
  const auto has_stacks = [](const Run* run) { return !run->code.in_cut_stacks.empty(); };
  if (limit.has_callees && std::ranges::none_of(all, has_stacks)) {
    fail("{}: callees=\"yes\" needs call stacks; measure with `psrun -g`", limit.origin);
  }
  if (!is_measured) fail_as_unmeasured(limit, all);

  if (!limit.max_increase && !limit.max_decrease) return;
  if (pairings.empty())
    fail("{}: a relative limit needs runs to compare with; add --baseline", limit.origin);
  bool is_compared = false;
  for (const Pairing& pairing : pairings) {
    if (!applies_to(pairing.program)) continue;
    refuse_withheld(limit, pairing.before);
    const bool has_it = checker.check_relative(pairing, false_alarm_rate_of_each(pairings));
    is_compared = is_compared || has_it;
    if (!has_it && limit.quantity.scope == Quantity::Scope::kRun)
      fail("{}: the baseline of {} did not measure {}", limit.origin, pairing.program,
           describe(limit.quantity));
  }
  if (!is_compared)
    fail("{}: the baseline did not measure {}", limit.origin, describe(limit.quantity));
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  return std::array{"kept", "undecided", "broken"}.at(static_cast<size_t>(outcome));
}

std::vector<Finding> check_budget(const Budget& budget, const std::vector<Run>& baseline,
                                  const std::vector<Run>& runs, const EventTable& events) {
  std::vector<std::string> notes;
  const std::vector<Pairing> pairings =
      baseline.empty() ? std::vector<Pairing>()
                       : pair_programs(baseline, runs, budget.exit_status, notes);
  std::map<std::string, Runs> programs;
  for (const Run& run : runs) {
    programs[run.program].push_back(&run);
    const auto pairing = std::ranges::find_if(
        pairings, [&](const Pairing& own) { return std::ranges::count(own.after, &run) > 0; });
    const int normal_status =
        pairing != pairings.end() ? pairing->normal_status : budget.exit_status.value_or(0);
    // A program that stops early keeps any budget.
    if (const auto flaw = flaw_in({&run}, normal_status, false))
      fail("no budget can be checked, since {}", *flaw);
  }
  std::vector<Finding> findings;
  for (const Limit& limit : budget.limits)
    check_limit(limit, programs, pairings, {limit, events, findings});
  return findings;
}

}  // namespace pskit::psprocess
