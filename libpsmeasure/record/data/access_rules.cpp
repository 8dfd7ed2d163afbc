#include "libpsmeasure/record/data/access_rules.hpp"

#include <algorithm>

namespace pskit {
namespace {

using Flow = DecodedInstruction::Flow;

// In instructions.
constexpr size_t kLongestLookBack = 8;
constexpr size_t kLongestLookAhead = 4;
constexpr size_t kLongestChainLoop = 1024;
// Of a field. A program that is not position-independent is loaded above it.
constexpr uint64_t kLargestOffset = 0x400000;

// Whether what is left of an address has one part that can be a pointer.
bool has_one_base(const RegisterSum& sum) {
  const auto bases = std::ranges::count_if(sum.terms, [](const RegisterSum::Term& term) {
    return term.scale == 1 && term.width == RegisterSum::Width::kWhole;
  });
  // With no register left, the base is an address that the linker put into the instruction.
  const bool has_fixed_base = sum.is_in_module || sum.constant - kLargestOffset < UINT32_MAX;
  return bases == 0 ? has_fixed_base : bases == 1 && !sum.is_in_module;
}

}  // namespace

AccessRules::AccessRules(std::vector<DecodedInstruction> code) : code_(std::move(code)) {
  for (size_t i = 0; i < code_.size(); ++i) {
    const bool jumps = code_[i].target && code_[i].flow != Flow::kCall;
    if (const auto target = jumps ? index_of(*code_[i].target) : std::nullopt)
      jumps_to_[*target].push_back(i);
  }
}

std::optional<size_t> AccessRules::index_of(uint64_t address) const {
  const auto found = std::ranges::lower_bound(code_, address, {}, &DecodedInstruction::address);
  if (found == code_.end() || found->address != address) return std::nullopt;
  return static_cast<size_t>(found - code_.begin());
}

// Padding after a jump never runs.
bool AccessRules::runs_on(size_t index) const {
  while (index > 0 && code_[index].is_padding && !is_target(index)) --index;
  return code_[index].flow != Flow::kJump && code_[index].flow != Flow::kStop;
}

bool AccessRules::follows_straight(size_t index) const {
  return index > 0 && !is_target(index) && runs_on(index - 1);
}

Access AccessRules::at(uint64_t address) const {
  const auto index = index_of(address);
  if (!index || !code_[*index].access.has_address()) return {Access::Kind::kUnknown};
  Access access = code_[*index].access;
  if (access.address.lacks_terms || code_[*index].updates_address) {
    access.kind = has_one_base(access.address) ? Access::Kind::kNearBase : Access::Kind::kUnknown;
  }
  return access;
}

Access AccessRules::before(uint64_t address) const {
  const auto index = index_of(address);
  if (!index) return {Access::Kind::kUnknown};
  if (code_[*index].is_repeated) return at(address);
  std::vector<size_t> ways = is_target(*index) ? jumps_to_.at(*index) : std::vector<size_t>();
  if (*index > 0 && runs_on(*index - 1)) ways.push_back(*index - 1);
  if (ways.size() == 1 && *index > 0) return on_leaving(ways.front());

  // A loop goes round far more often than it is entered, unless entering it has to wait too.
  std::optional<Access> round;
  for (const size_t way : ways) {
    const Access access = on_leaving(way);
    if (access.kind == Access::Kind::kNone) continue;
    const auto goes_back = [&](size_t other) { return other >= *index; };
    if (!goes_back(way) || std::ranges::count_if(ways, goes_back) > 1)
      return {Access::Kind::kUnknown};
    round = access;
  }
  return round.value_or(Access{ways.empty() ? Access::Kind::kUnknown : Access::Kind::kNone});
}

Access AccessRules::on_leaving(size_t index) const {
  if (code_[index].flow == Flow::kCall) return {Access::Kind::kUnknown};
  const bool is_fused = code_[index].flow == Flow::kBranch && follows_straight(index) &&
                        code_[index - 1].is_comparison;
  return of_finished(is_fused ? index - 1 : index);
}

Access AccessRules::of_finished(size_t index) const {
  const DecodedInstruction& own = code_[index];
  if (!own.access.has_address()) return own.access;
  Access access = own.access;
  access.writes = access.writes || is_written_back(index);
  if (!own.updates_address) {
    access.address.terms.clear();
    for (const RegisterSum::Term& term : own.access.address.terms)
      add_register(access.address, term, index, index);
  }
  if (!access.address.lacks_terms) return access;
  if (is_chain(index)) return {Access::Kind::kNextOfChain, own.access.address, access.bytes};
  access.kind = has_one_base(access.address) ? Access::Kind::kNearBase : Access::Kind::kUnknown;
  return access;
}

// Adds the register as `reader` found it, in terms of the registers as `last` leaves them.
void AccessRules::add_register(RegisterSum& sum, RegisterSum::Term term, size_t reader,
                               size_t last) const {
  const auto writes_it = [&](const DecodedInstruction& own) { return own.writes(term.number); };
  if (std::none_of(&code_[reader], &code_[last] + 1, writes_it)) return sum.terms.push_back(term);
  for (size_t at = reader; follows_straight(at) && last - at < kLongestLookBack;) {
    const DecodedInstruction& writer = code_[--at];
    if (!writes_it(writer)) continue;
    const std::optional<RegisterSum>& result = writer.result;
    if (!result || writer.destination != term.number || term.width != RegisterSum::Width::kWhole ||
        (result->is_in_module && (term.scale != 1 || sum.is_in_module))) {
      break;
    }
    sum.constant += result->constant * term.scale;
    sum.is_in_module = sum.is_in_module || result->is_in_module;
    sum.lacks_terms = sum.lacks_terms || result->lacks_terms;
    for (const auto& [number, scale, width] : result->terms)
      add_register(sum, {number, scale * term.scale, width}, at, last);
    return;
  }
  sum.lacks_terms = true;
}

// Whether it is `p = p->next` or `i = next[i]`: in its loop, what it loads is its own next address.
// Loads of another field may take turns with it, as in a tree, but none may come between.
bool AccessRules::is_chain(size_t load) const {
  const DecodedInstruction& own = code_[load];
  if (!own.destination || own.access.address.lacks_terms) return false;
  const unsigned link = *own.destination;
  const auto is_step = [&](const DecodedInstruction& other) {
    return other.destination == link && other.access.has_address() && !other.access.writes &&
           other.access.address.uses(link) && (!other.result || other.result->terms.empty());
  };
  if (!is_step(own)) return false;
  for (auto loop = jumps_to_.upper_bound(load); loop != jumps_to_.begin();) {
    const auto& [head, jumps] = *--loop;
    const size_t end = jumps.back();
    if (end < load) continue;
    if (end - head > kLongestChainLoop) return false;
    for (size_t i = head; i <= end; ++i) {
      if (!code_[i].writes(link) || code_[i].only_widens) continue;
      if (!is_step(code_[i])) return false;
      const bool is_alike = code_[i].access.address == own.access.address;
      if (!is_alike && leads_to(std::min(i, load), std::max(i, load))) return false;
    }
    return true;
  }
  return false;
}

// With no jump backwards.
bool AccessRules::leads_to(size_t from, size_t to) const {
  std::vector<bool> is_reached(to - from + 1);
  is_reached[0] = true;
  for (size_t i = from; i < to; ++i) {
    if (!is_reached[i - from]) continue;
    if (runs_on(i)) is_reached[i - from + 1] = true;
    const auto target = code_[i].target ? index_of(*code_[i].target) : std::nullopt;
    if (target > i && target <= to) is_reached[*target - from] = true;
  }
  return is_reached.back();
}

// As in `++*p`, where the load does the waiting.
bool AccessRules::is_written_back(size_t load) const {
  const RegisterSum& address = code_[load].access.address;
  for (size_t at = load; at + 1 < code_.size() && at < load + kLongestLookAhead; ++at) {
    const auto is_written = [&](const RegisterSum::Term& term) {
      return code_[at].writes(term.number);
    };
    if (code_[at].flow != Flow::kNext || std::ranges::any_of(address.terms, is_written)) break;
    const Access& next = code_[at + 1].access;
    if (next.writes && next.address == address) return true;
  }
  return false;
}

}  // namespace pskit
