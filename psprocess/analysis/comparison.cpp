#include "psprocess/analysis/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/gaps.hpp"

namespace pskit::psprocess {
namespace {

using Scope = Quantity::Scope;

// The chance of any false verdict in a whole comparison. It is under the 5% that is promised, since
// real noise is not quite normal.
constexpr double kFalseAlarmRate = 0.04;
// Sampling error has no degrees of freedom to estimate.
constexpr double kKnownNoise = 1e6;

// How one side measured its events.
struct Side {
  explicit Side(const Runs& own_runs) : runs(own_runs) {
    for (const Run* run : runs) {
      for (const Report& report : run->totals) {
        is_exact = is_exact && report.method.is_simulated();
        if (report.profile() == nullptr) continue;
        records_data = records_data && report.profile()->records_data;
        for (const Column& column : report.profile()->columns) {
          thresholds[column.event.name] = static_cast<double>(column.period);
        }
      }
      for (const auto& [quantity, value] : run->values) {
        quantities.insert(quantity);
        if (quantity.scope == Scope::kFunction) by_function.insert(quantity.name);
      }
    }
  }

  bool is_sampled(const Quantity& quantity) const {
    return !quantity.is_metric && quantity.scope != Scope::kRun &&
           thresholds.contains(quantity.name);
  }

  // A function with no samples costs 0; anything else that is missing was not measured.
  std::vector<double> values_of(const Quantity& quantity) const {
    const bool absence_is_zero = is_sampled(quantity) || (quantity.scope == Scope::kFunction &&
                                                          by_function.contains(quantity.name));
    std::vector<double> values;
    for (const Run* run : runs) {
      const auto found = run->values.find(quantity);
      if (found != run->values.end() || absence_is_zero)
        values.push_back(found != run->values.end() ? found->second : 0);
    }
    return values;
  }

  double resolution_of(const Quantity& quantity) const {
    if (is_exact || quantity.is_metric || quantity.name == kCallsEvent) return 0;
    return is_sampled(quantity) ? thresholds.at(quantity.name) : 1;
  }

  const Runs& runs;
  bool records_data = true;
  bool is_exact = true;
  std::map<std::string, double> thresholds;
  std::set<Quantity> quantities;
  std::set<std::string> by_function;  // the events that are known for each function
};

std::optional<Change> change_of(const Quantity& quantity, const Side& before, const Side& after) {
  const std::vector<double> old_values = before.values_of(quantity);
  const std::vector<double> new_values = after.values_of(quantity);
  if (old_values.empty() || new_values.empty()) return std::nullopt;
  Change change{quantity, mean_of(old_values), mean_of(new_values)};
  // Rounding alone must not make a difference.
  const double noise = std::max({before.resolution_of(quantity), after.resolution_of(quantity),
                                 1e-12 * std::abs(change.before)});
  change.difference = difference_of(old_values, new_values, noise);
  if (!change.difference && before.is_exact && after.is_exact)
    change.difference = {change.after - change.before, noise, kKnownNoise};
  if (change.difference) {
    change.verdict = Verdict::kSame;
  } else if (before.is_sampled(quantity) && after.is_sampled(quantity)) {
    const double variance = change.before * before.resolution_of(quantity) +
                            change.after * after.resolution_of(quantity);
    change.difference = {change.after - change.before, std::sqrt(variance), kKnownNoise};
  }
  return change;
}

Verdict verdict_on(const Difference& difference, double allowed_rate) {
  const double p = difference.p_value();
  if (p >= allowed_rate) return p < 0.05 ? Verdict::kUnclear : Verdict::kSame;
  return difference.value > 0 ? Verdict::kHigher : Verdict::kLower;
}

// A weighted Bonferroni correction. Each scope gets an equal part of the rate. Among functions,
// most of that goes by share of cost, so that a thousand trivial ones do not hide a change in a
// major one.
void judge(std::vector<Change>& changes, double rate) {
  std::map<Scope, double> rows;
  std::map<std::string, double> function_costs;
  for (const Change& change : changes) {
    ++rows[change.quantity.scope];
    if (change.quantity.scope == Scope::kFunction)
      function_costs[change.quantity.name] += change.before + change.after;
  }
  for (Change& change : changes) {
    if (change.verdict == Verdict::kUnknown) continue;
    double weight = 1 / rows[change.quantity.scope];
    if (change.quantity.scope == Scope::kFunction) {
      const double all =
          function_costs[change.quantity.name] * static_cast<double>(function_costs.size());
      weight = (weight + (all > 0 ? 3 * (change.before + change.after) / all : 0)) / 4;
    }
    change.false_alarm_rate = rate * weight / static_cast<double>(rows.size());
    change.verdict = verdict_on(*change.difference, change.false_alarm_rate);
  }
}

// Whether functions that only one side has, and that pass `is_suspect`, have much of the cost.
template <typename Suspect>
bool has_unmatched_functions(const std::vector<Change>& changes, const Suspect& is_suspect) {
  constexpr double kTolerableShare = 0.05;
  double all = 0;
  double unmatched = 0;
  for (const Change& change : changes) {
    const Quantity& quantity = change.quantity;
    if (quantity.scope != Scope::kFunction || quantity.name == kCallsEvent) continue;
    all += change.before + change.after;
    if (is_suspect(quantity.place) && (change.before == 0 || change.after == 0))
      unmatched += change.before + change.after;
  }
  return unmatched > kTolerableShare * all;
}

// Code that the two sides name differently would look as if it had come and gone.
std::string why_functions_differ(const Pairing& pairing, const std::vector<Change>& changes) {
  const auto is_unnamed = [](const std::string& function) {
    return function.starts_with(kUnknownName) || contains(function, "+0x");
  };
  if (has_unmatched_functions(changes, is_unnamed)) {
    return "much of one side has no names. Keep the old program and give it with -e, or store the "
           "baseline with `psprocess -x` before rebuilding.";
  }
  std::set<Inlines> inlines;
  for (const Runs* runs : {&pairing.before, &pairing.after}) {
    for (const Run* run : *runs) inlines.insert(run->inlines.begin(), run->inlines.end());
  }
  if (!inlines.contains(Inlines::kCredited) || inlines.size() == 1) return "";
  // A report that does not say how it was named shows it by the functions that it lacks.
  if (!inlines.contains(Inlines::kNotCredited) &&
      !has_unmatched_functions(changes, [](const std::string&) { return true; })) {
    return "";
  }
  return "only some reports were named with --inline. Use it for both sides, with `psprocess -x` "
         "too, or for neither.";
}

// A verdict stands only if what the runs missed could not overturn it.
void withdraw_doubtful_verdicts(const Pairing& pairing, std::vector<Change>& changes,
                                std::vector<std::string>& notes) {
  std::optional<std::string> flaw = flaw_in(pairing.after, pairing.normal_status, false);
  if (!flaw) flaw = flaw_in(pairing.before, pairing.normal_status, true);
  if (flaw) add_once(notes, "WARNING: there are no verdicts, since " + *flaw);
  Runs all = pairing.before;
  append(all, pairing.after);
  const GapFinder gaps(all);
  for (Change& change : changes) {
    change.gap_before = gaps.gap_in(change.quantity, pairing.before);
    change.gap_after = gaps.gap_in(change.quantity, pairing.after);
    if (change.verdict == Verdict::kUnknown) continue;
    const Interval possible = change.possible_changes();
    const Gap& widest =
        change.gap_before.amount > change.gap_after.amount ? change.gap_before : change.gap_after;
    const bool stands =
        widest.amount == 0 ||
        (change.is_significant() ? possible.low > 0 || possible.high < 0
                                 : widest.amount <= change.difference->half_width_95());
    if (stands && !flaw) continue;
    change.verdict = Verdict::kUnknown;
    change.doubt = flaw.value_or(widest.cause);
    if (!flaw)
      add_once(notes, fmt::format("WARNING: some verdicts are unknown, since {}.", change.doubt));
  }
}

std::vector<GeometricMean> geometric_means(const std::vector<ProgramComparison>& programs,
                                           double rate) {
  std::map<Quantity, std::vector<const Change*>> shared;
  for (const ProgramComparison& program : programs) {
    for (const Change& change : program.changes) {
      if (change.quantity.scope == Scope::kRun && change.before > 0 && change.after > 0)
        shared[change.quantity].push_back(&change);
    }
  }
  std::erase_if(shared, [&](const auto& entry) { return entry.second.size() < programs.size(); });
  std::vector<GeometricMean> means;
  for (const auto& [quantity, changes] : shared) {
    std::vector<Difference> logarithms;
    for (const Change* change : changes) {
      const Difference own = change->difference.value_or(Difference{});
      logarithms.push_back({std::log(change->after / change->before),
                            own.standard_error / std::sqrt(change->before * change->after),
                            own.degrees_of_freedom});
    }
    const Difference average = average_of(logarithms);
    GeometricMean& mean = means.emplace_back(GeometricMean{quantity, std::expm1(average.value)});
    if (std::ranges::count(changes, Verdict::kUnknown, &Change::verdict) > 0) continue;
    mean.interval = {std::expm1(average.value - average.half_width_95()),
                     std::expm1(average.value + average.half_width_95())};
    mean.verdict = verdict_on(average, rate / static_cast<double>(shared.size()));
  }
  return means;
}

void explain_verdicts(Comparison& comparison) {
  size_t rows = 0;
  size_t unknown = 0;
  bool has_single_runs = false;
  for (const ProgramComparison& program : comparison.programs) {
    rows += program.changes.size();
    for (const Change& change : program.changes) {
      if (change.verdict == Verdict::kUnknown) ++unknown;
      if (change.verdict == Verdict::kUnknown && change.doubt.empty()) has_single_runs = true;
    }
  }
  if (has_single_runs) {
    comparison.notes.emplace_back(
        "A single run on each side shows how large a difference is, but not whether it is more "
        "than noise. An interval "
        "there covers sampling error alone: a change inside it means nothing, and one outside it "
        "may still be noise. "
        "Use `psrun --repeat 5` for verdicts.");
  }
  if (unknown == rows) return;
  comparison.notes.push_back(fmt::format(
      "'higher' and 'lower' are corrected for the {} rows compared: identical builds "
      "get any such verdict less than 5% of the time. "
      "'unclear' would be significant by itself; more runs settle it. 'same' means no "
      "change beyond the interval, and 'inconclusive' that the interval is wider than 10%.",
      rows));
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return std::array{"same", "unclear", "higher", "lower", "unknown"}.at(
      static_cast<size_t>(verdict));
}

std::optional<double> Change::relative() const {
  if (before == 0) return after == 0 ? std::optional(0.0) : std::nullopt;
  return (after - before) / std::abs(before);
}

std::optional<Interval> Change::relative_interval() const {
  if (!difference || before == 0) return std::nullopt;
  const double half_width = difference->half_width_95() / std::abs(before);
  // No count can fall by more than all of it.
  const double lowest = quantity.is_metric ? -HUGE_VAL : -1;
  return Interval{std::max(*relative() - half_width, lowest), *relative() + half_width};
}

std::string_view Change::reading() const {
  constexpr double kLargeChange = 0.1;
  const std::optional<Interval> interval = relative_interval();
  const bool is_wide =
      interval ? std::max(-interval->low, interval->high) > kLargeChange : after != before;
  return verdict == Verdict::kSame && is_wide ? "inconclusive" : name_of(verdict);
}

Interval Change::possible_changes() const {
  if (quantity.is_metric && gap_before.amount + gap_after.amount > 0) return {-HUGE_VAL, HUGE_VAL};
  const auto relative_change = [](double from, double to) {
    if (std::isinf(from)) return -1.0;
    return from != 0 ? (to - from) / std::abs(from) : to != 0 ? HUGE_VAL : 0;
  };
  return {relative_change(before + gap_before.amount, after),
          relative_change(before, after + gap_after.amount)};
}

ProgramComparison compare_program(const Pairing& pairing, double false_alarm_rate,
                                  std::vector<std::string>& notes) {
  const Side before(pairing.before);
  const Side after(pairing.after);
  std::set<Quantity> quantities = before.quantities;
  quantities.insert(after.quantities.begin(), after.quantities.end());
  ProgramComparison result{pairing.program, pairing.before.size(), pairing.after.size()};
  std::vector<std::string> one_sided;
  if (!before.records_data || !after.records_data) {
    const auto is_of_data = [](const Quantity& own) { return own.scope == Scope::kData; };
    if (std::erase_if(quantities, is_of_data) > 0)
      add_once(notes, "Data is not compared, since some runs did not record it.");
  }
  // A mean of only the runs in which a metric came out possible would be biased.
  for (const Runs* runs : {&pairing.before, &pairing.after}) {
    for (const Run* run : *runs) {
      for (const auto& [metric, reason] : run->withheld) {
        quantities.erase(metric);
        add_once(notes, fmt::format("{} is not compared{}, since {}.", metric.name,
                                    metric.place.empty() ? "" : " in some regions", reason));
      }
    }
  }
  for (const Quantity& quantity : quantities) {
    if (auto change = change_of(quantity, before, after)) {
      result.changes.push_back(std::move(*change));
    } else if (!quantity.is_metric) {
      add_once(one_sided,
               quantity.scope == Scope::kRegion ? "region " + quantity.place : quantity.name);
    }
  }
  if (result.changes.empty())
    fail(
        "the baseline and the new runs of {} have no event in common; measure both with one config",
        pairing.program);
  if (!one_sided.empty())
    add_once(notes,
             "WARNING: measured on one side only, and left out: " + abridged_list(one_sided) + ".");
  result.why_no_functions = why_functions_differ(pairing, result.changes);
  if (!result.why_no_functions.empty()) {
    std::erase_if(result.changes,
                  [](const Change& change) { return change.quantity.scope == Scope::kFunction; });
    notes.push_back(fmt::format("WARNING: the functions of {} are not compared, since {}",
                                pairing.program, result.why_no_functions));
  }
  judge(result.changes, false_alarm_rate);
  withdraw_doubtful_verdicts(pairing, result.changes, notes);
  std::ranges::stable_sort(result.changes, {}, [](const Change& change) {
    const bool is_share = change.quantity.is_share();
    return std::tuple(change.quantity.scope, is_share ? change.quantity.name : "",
                      is_share ? -std::abs(change.after - change.before) : 0);
  });
  return result;
}

double false_alarm_rate_of_each(const std::vector<Pairing>& pairings) {
  // The geometric means of a suite get a share too.
  return kFalseAlarmRate / static_cast<double>(pairings.size() + (pairings.size() > 1 ? 1 : 0));
}

Comparison compare(const std::vector<Run>& before, const std::vector<Run>& after,
                   std::optional<int> declared_status) {
  Comparison comparison;
  const std::vector<Pairing> pairings =
      pair_programs(before, after, declared_status, comparison.notes);
  const bool is_suite = pairings.size() > 1;
  const double rate = false_alarm_rate_of_each(pairings);
  for (const Pairing& pairing : pairings)
    comparison.programs.push_back(compare_program(pairing, rate, comparison.notes));
  if (is_suite) comparison.means = geometric_means(comparison.programs, rate);
  explain_verdicts(comparison);
  return comparison;
}

}  // namespace pskit::psprocess
