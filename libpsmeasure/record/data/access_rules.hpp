#pragma once

#include <map>
#include <vector>

#include "libpsmeasure/record/data/instruction.hpp"

namespace pskit {

// Infers what a thread had just touched when it was interrupted in one function.
//
// An instruction that waits for memory holds up all those after it, so the interrupt that was due
// meanwhile comes as soon as it is done, and points at the next. The sampled registers are then
// those that it left. Two things stand in the way: several instructions can come before a jump's
// target, and a load can overwrite a register of its own address. docs/data.md has the rules for
// both. Where none applies, the access is unknown.
class AccessRules {
 public:
  explicit AccessRules(std::vector<DecodedInstruction> code);

  // Each gives its address in terms of the sampled registers.
  Access before(uint64_t address) const;
  // Of the instruction itself, where it has faulted and is about to run again.
  Access at(uint64_t address) const;

  size_t size() const { return code_.size(); }

 private:
  std::optional<size_t> index_of(uint64_t address) const;
  bool is_target(size_t index) const { return jumps_to_.contains(index); }
  bool runs_on(size_t index) const;
  // Whether only the instruction before it leads to it.
  bool follows_straight(size_t index) const;
  Access on_leaving(size_t index) const;
  Access of_finished(size_t index) const;
  void add_register(RegisterSum& sum, RegisterSum::Term term, size_t reader, size_t last) const;
  bool is_chain(size_t load) const;
  bool leads_to(size_t from, size_t to) const;
  bool is_written_back(size_t load) const;

  std::vector<DecodedInstruction> code_;
  std::map<size_t, std::vector<size_t>> jumps_to_;  // by target
};

}  // namespace pskit
