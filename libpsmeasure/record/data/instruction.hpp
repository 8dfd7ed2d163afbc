// What an instruction does with memory, registers and the flow of control, on any architecture.
// Registers go by their DWARF numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "libpsmeasure/record/records/snapshot.hpp"

namespace pskit {

// A sum of registers, as in an address.
struct RegisterSum {
  enum class Width { kWhole, kUnsigned32, kSigned32 };
  struct Term {
    unsigned number = 0;
    uint64_t scale = 1;
    Width width = Width::kWhole;
    bool operator==(const Term&) const = default;
  };

  std::vector<Term> terms{};
  uint64_t constant = 0;
  bool is_in_module = false;  // the constant is a link-time address
  bool lacks_terms = false;   // whose values are not to be had

  bool operator==(const RegisterSum&) const = default;
  bool uses(unsigned number) const;
  // `bias` takes link-time addresses to the process's.
  uint64_t value(const Registers& registers, uint64_t bias) const;
};

struct Access {
  // From the surest to the least sure. docs/data.md has the rules.
  enum class Kind {
    kExact,
    kNextOfChain,  // the address is the one that this instruction will touch next
    kNearBase,     // an index is missing from the address
    kNone,
    kUnknown
  };

  Kind kind = Kind::kNone;
  RegisterSum address{};
  unsigned bytes = 0;
  bool writes = false;

  bool has_address() const { return kind < Kind::kNone; }
};

struct DecodedInstruction {
  enum class Flow { kNext, kBranch, kJump, kCall, kStop };

  uint64_t address = 0;
  Flow flow = Flow::kNext;
  std::optional<uint64_t> target{};

  Access access{};
  bool updates_address = false;  // its access is told by the registers as it leaves them
  bool is_repeated = false;      // an interrupt stops it part of the way, and points at it

  uint64_t written = 0;  // a bit for each register
  std::optional<unsigned> destination{};
  std::optional<RegisterSum> result{};  // where the destination gets a sum
  bool only_widens = false;             // the destination
  bool is_comparison = false;           // the CPU may finish it together with the branch after it
  bool is_padding = false;

  bool writes(unsigned number) const { return (written >> number & 1U) != 0; }
};

// Of one function, from its start. They stop at bytes whose length cannot be told.
std::vector<DecodedInstruction> decode_x86(std::string_view code, uint64_t address);
std::vector<DecodedInstruction> decode_aarch64(std::string_view code, uint64_t address);

}  // namespace pskit
