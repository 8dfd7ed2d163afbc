#include "libpsmeasure/record/data/instruction.hpp"

#include <algorithm>

namespace pskit {

bool RegisterSum::uses(unsigned number) const {
  return std::ranges::count(terms, number, &Term::number) > 0;
}

uint64_t RegisterSum::value(const Registers& registers, uint64_t bias) const {
  uint64_t sum = constant + (is_in_module ? bias : 0);
  for (const Term& term : terms) {
    uint64_t word = registers.values.at(term.number).value_or(0);
    if (term.width == Width::kUnsigned32) word = static_cast<uint32_t>(word);
    if (term.width == Width::kSigned32)
      word = static_cast<uint64_t>(int64_t{static_cast<int32_t>(word)});
    sum += word * term.scale;
  }
  return sum;
}

}  // namespace pskit
