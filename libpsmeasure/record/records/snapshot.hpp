// What a sample keeps of a thread, so that its callers can be found from outside.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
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

// A part of a thread's stack.
struct StackWindow {
  uint64_t address = 0;
  std::string bytes;
};

inline std::optional<uint64_t> word_in(const std::string& bytes, uint64_t offset) {
  uint64_t word = 0;
  if (bytes.size() < sizeof word || offset > bytes.size() - sizeof word) return std::nullopt;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

struct Snapshot {
  std::optional<Registers> registers;  // of the program, even where the kernel was interrupted
  bool is_at_fault = false;  // the sampled instruction has had a page fault, and will run again
  std::string stack;         // from the stack pointer up
  std::vector<StackWindow> windows;  // beyond it, and copied at the same moment
  // Gives the words that are in none of it: of a blocked thread, or to learn what a copy lacks.
  std::function<std::optional<uint64_t>(uint64_t address)> read_missing;
  // As the kernel found them, innermost first, beginning with the interrupted address.
  std::vector<uint64_t> kernel_chain;
  std::vector<uint64_t> frame_pointer_chain;

  uint64_t stack_start() const {
    return registers ? registers->values[kStackPointer].value_or(0) : 0;
  }

  std::optional<uint64_t> word_at(uint64_t address) const {
    if (const auto word = word_in(stack, address - stack_start())) return word;
    for (const StackWindow& window : windows) {
      if (const auto word = word_in(window.bytes, address - window.address)) return word;
    }
    return read_missing ? read_missing(address) : std::nullopt;
  }
};

}  // namespace pskit
