#include "libpsreport/model/caveat.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "libpsreport/model/event.hpp"

namespace pskit {
namespace {

// In the order of CaveatKind. Reports and JSON hold them, so they never change.
constexpr std::array kCaveatNames = {
    "simulated",         "part",          "filtered",     "unfocusable",
    "substituted",       "unavailable",   "note",         "skid",
    "inferred-regions",  "refused-marks", "missed-calls", "regions-full",
    "regions-damaged",   "failed",        "killed",       "incomplete",
    "no-agent",          "lost",          "shared-loss",  "lost-records",
    "throttled",         "multiplexed",   "truncated",    "coarsened-stacks",
    "coarsened-threads", "thinned-times", "untimed-gap",  "other-domain",
    "last-periods",      "unsampled",     "unnamed"};
static_assert(kCaveatNames.size() == static_cast<size_t>(CaveatKind::kUnnamed) + 1);

}  // namespace

std::string_view name_of(CaveatKind kind) { return kCaveatNames.at(static_cast<size_t>(kind)); }

std::optional<CaveatKind> caveat_kind_named(std::string_view name) {
  const auto found = std::find(kCaveatNames.begin(), kCaveatNames.end(), name);
  if (found == kCaveatNames.end()) return std::nullopt;
  return static_cast<CaveatKind>(found - kCaveatNames.begin());
}

Caveat note(std::string text) { return {.reason = std::move(text)}; }

Caveat remark(std::string text) { return {.reason = std::move(text), .is_remark = true}; }

Caveat unavailable(std::string event, std::string reason) {
  return {CaveatKind::kUnavailable, std::move(event), 0, std::move(reason)};
}

Caveat substituted(std::string requested, std::string used, std::string reason) {
  return {CaveatKind::kSubstituted, std::move(requested), 0, std::move(reason), std::move(used)};
}

Caveats::Caveats(std::initializer_list<Caveat> caveats) {
  for (const Caveat& caveat : caveats) add(caveat);
}

void Caveats::add(Caveat caveat) {
  auto other = std::ranges::lower_bound(all_, caveat.kind, {}, &Caveat::kind);
  for (; other != all_.end() && other->kind == caveat.kind; ++other) {
    if (other->event == caveat.event && other->reason == caveat.reason &&
        other->replacement == caveat.replacement) {
      other->amount = checked_sum(other->amount, caveat.amount);
      return;
    }
  }
  all_.insert(other, std::move(caveat));
}

void Caveats::add(const Caveats& more) {
  for (const Caveat& caveat : more) add(caveat);
}

void Caveats::add_amount(CaveatKind kind, const std::string& event, uint64_t amount) {
  if (amount > 0) add({kind, event, amount});
}

void Caveats::remove(CaveatKind kind) {
  std::erase_if(all_, [&](const Caveat& caveat) { return caveat.kind == kind; });
}

std::vector<Caveat> Caveats::of_kind(CaveatKind kind) const {
  std::vector<Caveat> found;
  std::ranges::copy_if(all_, std::back_inserter(found),
                       [&](const Caveat& caveat) { return caveat.kind == kind; });
  return found;
}

uint64_t Caveats::amount_of(CaveatKind kind) const {
  uint64_t sum = 0;
  for (const Caveat& caveat : all_) sum = checked_sum(sum, caveat.kind == kind ? caveat.amount : 0);
  return sum;
}

Caveats Caveats::for_column(const std::string& event) const {
  Caveats own = *this;
  std::erase_if(own.all_, [&](const Caveat& caveat) {
    return caveat.amount > 0 && !caveat.event.empty() && caveat.event != event;
  });
  return own;
}

}  // namespace pskit
