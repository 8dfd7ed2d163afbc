#include "libpsreport/model/unsampled.hpp"

#include <algorithm>
#include <cmath>

namespace pskit {
namespace {

// What a column's total has beyond its samples, lost ones included, shared out among its causes.
class Shortfall {
 public:
  Shortfall(const Report& report, size_t index) {
    const Column& column = report.profile()->columns[index];
    event_ = column.event.name;
    if (!column.total || column.total->is_estimate() || column.period == 0) return;
    const uint64_t periods =
        checked_sum(report.profile()->total_samples(index),
                    report.caveats.for_column(event_).amount_of(CaveatKind::kLost));
    if (periods > column.total->value / column.period) return;
    unexplained_ = column.total->value - periods * column.period;
  }

  // Each raises a cause's part to `amount`, as far as anything is still unexplained.
  void blame_other_domain(uint64_t amount) { raise(other_domain_, amount); }
  void blame_last_periods(uint64_t amount) { raise(last_periods_, amount); }

  // Where even that much, and `elsewhere`, would not close the books, the rest is no noise.
  void allow_for_noise(uint64_t other_domain_at_most, uint64_t elsewhere = 0) {
    const uint64_t rest = unexplained_ - std::min(unexplained_, elsewhere);
    if (other_domain_ + rest <= other_domain_at_most) blame_other_domain(other_domain_at_most);
  }

  void add_causes_to(Caveats& caveats) const {
    caveats.add_amount(CaveatKind::kOtherDomain, event_, other_domain_);
    caveats.add_amount(CaveatKind::kLastPeriods, event_, last_periods_);
  }
  uint64_t unexplained() const { return unexplained_; }

 private:
  void raise(uint64_t& part, uint64_t amount) {
    const uint64_t more = std::min(amount - std::min(amount, part), unexplained_);
    part += more;
    unexplained_ -= more;
  }

  std::string event_;
  uint64_t other_domain_ = 0;
  uint64_t last_periods_ = 0;
  uint64_t unexplained_ = 0;
};

// The kernel's clocks count both domains, and drop the samples that fall in the excluded one.
bool counts_other_domain(const Report& report, const Column& column) {
  return column.event.nanoseconds_per_unit() > 0 && report.method.domain != "all" &&
         report.method.engine == EngineKind::kKernel;
}

bool was_throttled(const Report& report, const Column& column) {
  return report.caveats.for_column(column.event.name).amount_of(CaveatKind::kThrottled) > 0;
}

// In the event's unit.
struct OtherDomainTime {
  uint64_t measured = 0;
  uint64_t at_most = 0;
};

// getrusage divides the CPU time by where the kernel's ticks fell, so its share is a poll's, and so
// is that of our samples. The most that it can be is the upper end of Wilson's interval.
OtherDomainTime other_domain_time(const Report& report, const Column& column) {
  constexpr double kUsualTickSeconds = 0.004;
  constexpr double kDeviations = 4;
  const auto& cpu = report.execution.cpu_seconds;
  if (!counts_other_domain(report, column) || !cpu || !(cpu->total() > 0)) return {};
  const double unit = static_cast<double>(column.event.nanoseconds_per_unit()) / 1e9;
  const double share = (report.method.domain == "user" ? cpu->system : cpu->user) / cpu->total();
  const double polls =
      cpu->total() / (kUsualTickSeconds + static_cast<double>(column.period) * unit);
  const double slack = kDeviations * kDeviations / polls;
  const double highest_share =
      (share + slack / 2 + std::sqrt(slack * share * (1 - share) + slack * slack / 4)) /
      (1 + slack);
  const auto amount = [&](double part) {
    const double units = part * cpu->total() / unit;
    return units > 0 ? static_cast<uint64_t>(std::min(units, 1e19)) : 0;
  };
  return {amount(share), amount(was_throttled(report, column) ? share : highest_share)};
}

}  // namespace

void explain_unsampled(Report& report, size_t column, LastPeriods last_periods) {
  const Column& sampled = report.profile()->columns[column];
  const OtherDomainTime other = other_domain_time(report, sampled);
  Shortfall shortfall(report, column);
  if (last_periods.is_exact) {
    shortfall.blame_last_periods(last_periods.amount);
    // Each whole period ended in an interrupt. One that left no sample, and was not lost, came in
    // the other domain.
    const bool drops_samples =
        counts_other_domain(report, sampled) && !was_throttled(report, sampled);
    shortfall.blame_other_domain(drops_samples ? UINT64_MAX : 0);
  } else {
    // Each cause first gets its likely part, and only then the most that it can have.
    shortfall.blame_other_domain(other.measured);
    shortfall.blame_last_periods(last_periods.amount / 2);
    shortfall.allow_for_noise(other.at_most, last_periods.amount / 2);
    shortfall.blame_last_periods(last_periods.amount);
  }
  shortfall.add_causes_to(report.caveats);
}

void add_unsampled(const Report& report, size_t column, Caveats& caveats) {
  const Column& sampled = report.profile()->columns[column];
  const Caveats stored = report.caveats.for_column(sampled.event.name);
  Shortfall shortfall(report, column);
  shortfall.blame_other_domain(stored.amount_of(CaveatKind::kOtherDomain));
  shortfall.blame_last_periods(stored.amount_of(CaveatKind::kLastPeriods));
  // The first release stored no causes.
  const OtherDomainTime other = other_domain_time(report, sampled);
  shortfall.blame_other_domain(other.measured);
  shortfall.allow_for_noise(other.at_most);
  shortfall.add_causes_to(caveats);
  caveats.add_amount(CaveatKind::kUnsampled, sampled.event.name, shortfall.unexplained());
}

}  // namespace pskit
