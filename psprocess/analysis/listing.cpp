#include "psprocess/analysis/listing.hpp"

#include <algorithm>
#include <iterator>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {

Listing Lister::listing_of(const SourceLine& function, bool with_instructions) const {
  Listing listing{function};
  for (const SourceLine& line : profile_.source.value().lines) {
    if (line.function != function.function || line.module != function.module) continue;
    auto file = std::ranges::find(listing.files, line.file, &ListedFile::name);
    if (file == listing.files.end()) file = listing.files.insert(file, {line.file});
    file->samples += line.samples;
    file->samples_by_line[line.line] += line.samples;
  }
  std::ranges::stable_sort(listing.files, std::greater(), &ListedFile::samples);
  for (ListedFile& file : listing.files) {
    if (file.name != kUnknownName) file.source = sources_.find(file.name);
    file.warning = warning_for(file, function.module);
  }

  if (!with_instructions) return listing;
  listing.why_no_instructions =
      modules_.empty()
          ? "A processed report keeps no addresses; give the one that psrun wrote."
          : fmt::format("There is no file with the code of {} as it ran.", function.module);
  try {
    for (const Module& module : modules_) {
      if (module.path == function.module) add_instructions(module, listing);
    }
  } catch (const Error& error) {
    listing.why_no_instructions = error.what();
  }
  if (!listing.instructions.empty()) listing.why_no_instructions.clear();
  return listing;
}

std::string Lister::warning_for(const ListedFile& file, const std::string& module) const {
  if (file.name == kUnknownName) return "There is no line information; --asm needs none.";
  if (file.source == nullptr) return "The source is not there; give its folder with --source-dir.";
  const auto raw = std::ranges::find(modules_, module, &Module::path);
  const auto built = raw != modules_.end() && raw->stamp ? raw->stamp : stamp_of(module);
  if (file.samples_by_line.rbegin()->first > file.source->lines.size()) {
    return file.source->path + " is too short to be the source that was compiled.";
  }
  if (built && file.source->modified > built->modified) {
    return fmt::format("{} is newer than {}, so its lines may have moved.", file.source->path,
                       base_name(module));
  }
  return "";
}

void Lister::add_instructions(const Module& module, Listing& listing) const {
  ModuleNamer& namer = symbolizer_.namer_of(module);
  std::map<CodeRange, std::vector<Sample>> samples;
  for (const Sample& sample : module.samples) {
    const auto address = namer.link_address(sample.pc);
    if (!address || namer.function_at(sample.pc) != listing.function.function) continue;
    samples[namer.binary()->extent_at(*address)].push_back({*address, sample.count});
  }
  for (const auto& [range, own] : samples) {
    std::vector<Instruction> code = disassemble(*namer.binary(), range);
    for (const Sample& sample : own) {
      const auto next = std::ranges::upper_bound(code, sample.pc, {}, &Instruction::address);
      if (next != code.begin()) std::prev(next)->samples += sample.count;
    }
    append(listing.instructions, std::move(code));
  }
}

std::vector<SourceLine> functions_called(const std::string& name,
                                         const std::vector<SourceLine>& functions) {
  const auto matches = [&](int looseness, const std::string& function) {
    if (looseness != 1) return looseness == 0 ? function == name : contains(function, name);
    for (size_t at = 0; (at = function.find(name, at)) != std::string::npos; ++at) {
      const char after = function.c_str()[at + name.size()];
      if ((at == 0 || contains(": ", {&function[at - 1], 1})) &&
          (after == '\0' || contains("(<. ", {&after, 1}))) {
        return true;
      }
    }
    return false;
  };
  std::vector<SourceLine> found;
  for (int looseness = 0; looseness < 3 && found.empty(); ++looseness) {
    std::ranges::copy_if(functions, std::back_inserter(found),
                         [&](const SourceLine& row) { return matches(looseness, row.function); });
  }
  return found;
}

}  // namespace pskit::psprocess
