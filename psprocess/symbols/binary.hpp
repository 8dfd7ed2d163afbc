#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/line_reader.hpp"
#include "psprocess/symbols/object_file.hpp"
#include "psprocess/symbols/symbol_reader.hpp"

namespace pskit::psprocess {

// An object with its debug file, its symbols and its lines: all that names its addresses.
class Binary {
 public:
  Binary(std::unique_ptr<ObjectFile> object, const std::vector<std::string>& debug_directories,
         Mapper mapper);

  const ObjectFile& object() const { return *object_; }
  const FunctionIndex& functions() const { return functions_; }
  bool is_stripped() const;
  bool has_lines() const { return lines_.valid(); }

  // Code that no symbol holds is named after the start of its function: "libz.so.1+0x3a40".
  const std::string& function_at(uint64_t address);
  SourcePlace place_of(uint64_t address) {
    return has_lines() ? lines_.get()->place_of(address) : SourcePlace{};
  }
  // The same for many at once. Their functions are named meanwhile.
  std::vector<SourcePlace> places_of(std::span<const uint64_t> addresses);

  std::vector<InlinedCall> inlined_at(uint64_t address) {
    return has_lines() ? lines_.get()->inlined_at(address) : std::vector<InlinedCall>();
  }
  std::string_view enclosing_function_at(uint64_t address) {
    return has_lines() ? lines_.get()->enclosing_function_at(address) : std::string_view();
  }
  bool has_missed_split_units() const {
    return has_lines() && lines_.get()->has_missed_split_units();
  }
  // The library function that the instruction around `address` calls through the PLT; or empty.
  std::string import_called_at(uint64_t address);

  // Of the function that holds an address of code; where that is unknown, of a few instructions.
  CodeRange extent_at(uint64_t address);

 private:
  std::launch launch_;  // of work on the lines
  std::unique_ptr<ObjectFile> object_;
  std::unique_ptr<ObjectFile> debug_file_;
  std::shared_future<std::unique_ptr<LineReader>> lines_;
  SymbolReader symbols_;
  FunctionIndex functions_;

  std::optional<std::vector<uint64_t>> function_starts_;
  std::unordered_map<uint64_t, std::string> names_;  // by start
  // Neighbouring addresses share their function.
  CodeRange last_range_{};
  const std::string* last_name_ = nullptr;
};

}  // namespace pskit::psprocess
