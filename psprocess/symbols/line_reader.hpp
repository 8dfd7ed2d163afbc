// From an address to its place in the source.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "psprocess/symbols/object_file.hpp"

namespace pskit::psprocess {

enum class Mapper { kBfd, kDw };

struct SourcePlace {
  std::string_view file;  // empty where unknown; it belongs to the reader
  uint64_t line = 0;
};

struct InlinedCall {
  std::string_view function;  // as the linker would name it
  SourcePlace call_site;
};

class LineReader {
 public:
  virtual ~LineReader() = default;
  // The innermost place. Rising addresses are the quickest.
  virtual SourcePlace place_of(uint64_t address) = 0;
  // The same for many at once, in less memory.
  virtual std::vector<SourcePlace> places_of(std::span<const uint64_t> addresses) = 0;
  // Whether the rows of a function that the linker dropped may lie over it.
  virtual bool may_be_overlaid(uint64_t address) = 0;
  // Outermost first.
  virtual std::vector<InlinedCall> inlined_at(uint64_t address) = 0;
  // Of the function in whose source this one is written, as the linker would name it; or empty.
  virtual std::string_view enclosing_function_at(uint64_t address) = 0;
  // Whether inlined calls were sought in split DWARF that is not there.
  virtual bool has_missed_split_units() const = 0;
};

// The file must outlive its reader.
std::unique_ptr<LineReader> make_bfd_line_reader(const ObjectFile& file);
std::unique_ptr<LineReader> make_dw_line_reader(const ObjectFile& file);

std::string libdw_version();

}  // namespace pskit::psprocess
