// A function's source and instructions, with their samples.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/analysis/source_files.hpp"
#include "psprocess/symbols/disassembler.hpp"
#include "psprocess/symbols/symbolizer.hpp"

namespace pskit::psprocess {

struct ListedFile {
  std::string name;  // as recorded
  uint64_t samples = 0;
  std::map<uint64_t, uint64_t> samples_by_line{};  // line 0 is for code with no line
  const SourceFile* source = nullptr;
  std::string warning{};
};

struct Listing {
  SourceLine function;              // with its module and its samples
  std::vector<ListedFile> files{};  // hottest first
  std::vector<Instruction> instructions{};
  std::string why_no_instructions{};
};

// Makes listings for one processed profile.
class Lister {
 public:
  // `modules` are those that the profile had when it was raw.
  Lister(const Profile& profile, const std::vector<Module>& modules, Symbolizer& symbolizer,
         SourceFiles& sources)
      : profile_(profile), modules_(modules), symbolizer_(symbolizer), sources_(sources) {}

  // `function` is a row of roll_up(). With --inline, the instructions are those of the functions
  // that it was inlined into, and only its own have samples.
  Listing listing_of(const SourceLine& function, bool with_instructions) const;
  SourceFiles& sources() const { return sources_; }

 private:
  std::string warning_for(const ListedFile& file, const std::string& module) const;
  void add_instructions(const Module& module, Listing& listing) const;

  const Profile& profile_;
  const std::vector<Module>& modules_;
  Symbolizer& symbolizer_;
  SourceFiles& sources_;
};

// The rows of roll_up() that a user means by `name`: the whole name, else the name without its
// arguments and scope, else any part of one.
std::vector<SourceLine> functions_called(const std::string& name,
                                         const std::vector<SourceLine>& functions);

}  // namespace pskit::psprocess
