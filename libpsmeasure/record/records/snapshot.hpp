// What a sample keeps of a thread, so that its callers can be found from outside.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace pskit {

// Registers go by their DWARF numbers.
#if defined(__x86_64__)
inline constexpr size_t kRegisterCount = 17;  // the last is the return address
inline constexpr size_t kStackPointer = 7;
inline constexpr size_t kFramePointer = 6;
#else
inline constexpr size_t kRegisterCount = 32;
inline constexpr size_t kStackPointer = 31;
inline constexpr size_t kFramePointer = 29;
#endif

// The most of a stack that a sample copies.
inline constexpr size_t kStackSnapshotBytes = 32768;

struct Registers {
  uint64_t pc = 0;
  std::array<std::optional<uint64_t>, kRegisterCount> values{};
};

struct Snapshot {
  std::optional<Registers> registers;  // of the program, even where the kernel was interrupted
  std::string stack;                   // from the stack pointer up
  // As the kernel found them, innermost first, beginning with the interrupted address.
  std::vector<uint64_t> kernel_chain;
  std::vector<uint64_t> frame_pointer_chain;

  uint64_t stack_start() const {
    return registers ? registers->values[kStackPointer].value_or(0) : 0;
  }

  std::optional<uint64_t> word_at(uint64_t address) const {
    const uint64_t offset = address - stack_start();
    uint64_t word = 0;
    if (stack.size() < sizeof word || offset > stack.size() - sizeof word) return std::nullopt;
    std::memcpy(&word, stack.data() + offset, sizeof word);
    return word;
  }
};

}  // namespace pskit
