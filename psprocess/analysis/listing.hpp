// A function's source and instructions, with their samples.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "psprocess/analysis/joining.hpp"
#include "psprocess/analysis/source_files.hpp"
#include "psprocess/symbols/disassembler.hpp"
#include "psprocess/symbols/symbolizer.hpp"

namespace pskit::psprocess {

struct ListedFile {
  std::string name;                               // as recorded
  std::map<uint64_t, Samples> samples_by_line{};  // line 0 is for code with no line
  const SourceFile* source = nullptr;
  std::string warning{};
  std::map<uint64_t, std::vector<Row>> data_by_line{};  // rows of the join's data, hottest first
};

struct ListedInstruction : Instruction {
  std::vector<uint64_t> samples;
};

struct Listing {
  Row function;
  std::vector<ListedFile> files{};  // hottest first
  std::vector<ListedInstruction> instructions{};
  std::string why_no_instructions{};
};

// Makes listings whose samples are those of a join's columns.
class Lister {
 public:
  Lister(const Join& join, Symbolizer& symbolizer, SourceFiles& sources)
      : join_(join), symbolizer_(symbolizer), sources_(sources) {}

  // `function` is a row of the join's functions. With --inline, the instructions are those of the
  // functions that it was inlined into, and only its own have samples.
  Listing listing_of(const Row& function, bool with_instructions) const;
  SourceFiles& sources() const { return sources_; }

 private:
  std::string warning_for(const ListedFile& file, const std::string& module) const;
  void add_instructions(Listing& listing) const;

  const Join& join_;
  Symbolizer& symbolizer_;
  SourceFiles& sources_;
};

// Whether the source has changed since a module of the profile was built.
bool is_newer_than(const SourceFile& source, const std::string& module, const Profile& profile);

// The rows that a user means by `name`: the whole name, else a label, else the name without its
// arguments and scope, else any part of one.
std::vector<Row> functions_called(const std::string& name, std::span<const Row> functions);

}  // namespace pskit::psprocess
