#pragma once

#include <string>
#include <vector>

#include "psprocess/symbols/binary.hpp"

namespace pskit::psprocess {

struct Instruction {
  uint64_t address = 0;
  std::string text;
  std::string file{};  // empty where unknown
  uint64_t line = 0;
};

// Through libopcodes. Throws, saying what is needed, where it does not know the architecture.
std::vector<Instruction> disassemble(Binary& binary, CodeRange range);

}  // namespace pskit::psprocess
