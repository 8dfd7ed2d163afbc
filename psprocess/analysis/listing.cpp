#include "psprocess/analysis/listing.hpp"

#include <algorithm>
#include <iterator>

#include "common/error.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/names/function_labels.hpp"

namespace pskit::psprocess {
namespace {

// The code of one symbol, and its samples by link-time address and column.
struct SampledCode {
  Binary* binary = nullptr;
  std::vector<std::tuple<uint64_t, size_t, uint64_t>> samples{};
};

bool has_addresses(const Profile& profile) {
  return std::ranges::any_of(profile.locations, [&](const Location& location) {
    return location.has_address() && profile.modules[location.module].path != kTruncatedName;
  });
}

}  // namespace

Listing Lister::listing_of(const Row& function, bool with_instructions) const {
  Listing listing{function};
  std::map<std::string, double> shares;  // by file
  for (const Row& line : join_.lines.value().rows) {
    if (line.function != function.function || line.module != function.module) continue;
    auto file = std::ranges::find(listing.files, line.file, &ListedFile::name);
    if (file == listing.files.end()) file = listing.files.insert(file, {std::string(line.file)});
    file->samples_by_line[line.line] = line.samples;
    shares[file->name] += Table::highest_share(line.samples, function.samples);
  }
  for (const Row& line : join_.data ? join_.data->lines.rows : std::span<const Row>()) {
    if (line.function != function.function || line.module != function.module) continue;
    const auto file = std::ranges::find(listing.files, line.file, &ListedFile::name);
    if (file != listing.files.end()) file->data_by_line[line.line].push_back(line);
  }
  std::ranges::sort(listing.files, {}, [&](const ListedFile& file) {
    return std::pair(-shares[file.name], std::string_view(file.name));
  });
  for (ListedFile& file : listing.files) {
    if (file.name != kUnknownName) file.source = sources_.find(file.name);
    file.warning = warning_for(file, std::string(function.module));
  }
  if (!with_instructions) return listing;

  const auto is_raw = [](const Part* part) { return has_addresses(*part->profile()); };
  listing.why_no_instructions =
      std::ranges::none_of(join_.parts, is_raw)
          ? "A processed report keeps no addresses; give the one that psrun wrote."
          : fmt::format("There is no file with the code of {} as it ran.", function.module);
  try {
    add_instructions(listing);
  } catch (const Error& error) {
    listing.why_no_instructions = error.what();
  }
  if (!listing.instructions.empty()) listing.why_no_instructions.clear();
  return listing;
}

std::string Lister::warning_for(const ListedFile& file, const std::string& module) const {
  if (file.name == kUnknownName) return "There is no line information; --asm needs none.";
  if (file.source == nullptr) return "The source is not there; give its folder with --source-dir.";
  if (file.samples_by_line.rbegin()->first > file.source->lines.size()) {
    return file.source->path + " is too short to be the source that was compiled.";
  }
  if (is_newer_than(*file.source, module, *join_.parts.front()->profile())) {
    return fmt::format("{} is newer than {}, so its lines may have moved.", file.source->path,
                       base_name(module));
  }
  return "";
}

void Lister::add_instructions(Listing& listing) const {
  std::map<std::pair<std::string, CodeRange>, SampledCode> symbols;  // by build and extent
  std::vector<uint64_t> no_samples;
  for (const Part* part : join_.parts) {
    const Profile& profile = *part->profile();
    const size_t first_column = no_samples.size();
    no_samples.resize(first_column + profile.columns.size(),
                      has_addresses(profile) || part->samples() == 0 ? 0 : kNotMeasured);
    for (ModuleId id = 0; id < profile.modules.size(); ++id) {
      const Module& module = profile.modules[id];
      if (join_.module_name(module.path) != listing.function.module) continue;
      const Table addresses = aggregate(profile, {Key::kAddress}, [&](const Sample& sample) {
        const LocationId place = profile.stacks[sample.stack].location;
        return profile.locations[place].module == id && profile.locations[place].has_address() &&
               place_of(profile, place).function == listing.function.function;
      });
      for (const Row& row : addresses.rows) {
        const ModuleNamer& namer = symbolizer_.namer_of(module);
        const auto address = namer.link_address(row.address);
        if (!address) continue;
        SampledCode& code = symbols[{build_of(module), namer.binary()->extent_at(*address)}];
        code.binary = namer.binary();
        for (size_t i = 0; i < row.samples.size(); ++i) {
          code.samples.emplace_back(*address, first_column + i, row.samples[i]);
        }
      }
    }
  }

  std::vector<ListedInstruction>& all = listing.instructions;
  for (const auto& [key, code] : symbols) {
    const auto start = static_cast<ptrdiff_t>(all.size());
    for (Instruction& instruction : disassemble(*code.binary, key.second)) {
      all.push_back({std::move(instruction), no_samples});
    }
    for (const auto& [address, column, samples] : code.samples) {
      const auto next = std::ranges::upper_bound(all.begin() + start, all.end(), address, {},
                                                 &Instruction::address);
      if (next != all.begin() + start) std::prev(next)->samples[column] += samples;
    }
  }
}

bool is_newer_than(const SourceFile& source, const std::string& module, const Profile& profile) {
  const auto ran = std::ranges::find(profile.modules, module, &Module::path);
  const auto built = ran != profile.modules.end() && ran->stamp ? ran->stamp : stamp_of(module);
  return built && source.modified > built->modified;
}

std::vector<Row> functions_called(const std::string& name, std::span<const Row> functions) {
  const auto matches = [&](int looseness, std::string_view function) {
    if (looseness == 0) return function == name;
    if (looseness == 1) return can_be_labelled(function, name);
    if (looseness == 3) return contains(function, name);
    for (size_t at = 0; (at = function.find(name, at)) != std::string::npos; ++at) {
      const std::string_view after = function.substr(at + name.size(), 1);
      if ((at == 0 || contains(": ", function.substr(at - 1, 1))) && contains("(<. ", after)) {
        return true;
      }
    }
    return false;
  };
  std::vector<Row> found;
  for (int looseness = 0; looseness < 4 && found.empty(); ++looseness) {
    std::ranges::copy_if(functions, std::back_inserter(found),
                         [&](const Row& row) { return matches(looseness, row.function); });
  }
  return found;
}

}  // namespace pskit::psprocess
