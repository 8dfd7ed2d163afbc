#include "psprocess/analysis/crediting.hpp"

#include <algorithm>
#include <map>

#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/model/runtimes.hpp"
#include "psprocess/analysis/table.hpp"
#include "psprocess/names/compilers_names.hpp"

namespace pskit::psprocess {
namespace {

struct SortedFrame {
  Category category = Category::kUnknown;
  LineId own_line = 0;
  TextId inlined_call = 0;  // the library function that is inlined into that line
  bool is_light = false;
};

// All that decides a category.
struct Code {
  ModuleId module;
  TextId function;
  TextId file;
  bool lacks_lines;
  bool operator==(const Code&) const = default;
  friend uint64_t hash_of(const Code& code) {
    return pskit::hash_of(pskit::hash_of(code.module, code.file), code.function);
  }
};

// What a stack is credited to.
struct Credit {
  Category category = Category::kUnknown;
  StackId own = 0;  // up to its innermost own frame
  TextId call = 0;
};

// "memcpy" for "__memcpy_avx_unaligned_erms", "MPI_Send" for "PMPI_Send", "free" for "free@plt".
std::string public_name_of(std::string name) {
  if (name.ends_with("@plt")) name.erase(name.size() - 4);
  if (name.starts_with("PMPI_") || name.starts_with("pmpi_")) return name.substr(1);
  for (const char* family : {"__mem", "__str", "__wcs", "__wmem"}) {
    if (name.starts_with(family)) return name.substr(2, name.find('_', 2) - 2);
  }
  return name;
}

// The function that all else there is inlined into.
TextId symbol_in(const Profile& profile, LocationId id) {
  LineId line = profile.locations[id].line;
  while (profile.lines[line].inlined_into != 0) line = profile.lines[line].inlined_into;
  return profile.lines[line].function;
}

// By text: whether that symbol has less than this share of the samples, callees included.
std::vector<bool> light_symbols(const Profile& profile, double least_share) {
  std::vector<double> weights(profile.stacks.size());
  for (SampleId id = 0; id < profile.samples.size(); ++id)
    weights[profile.samples[id].stack] += static_cast<double>(profile.value(id, 0));
  std::vector<double> by_symbol(profile.texts.size());
  for (StackId id = profile.stacks.size() - 1; id > 0; --id) {
    weights[profile.stacks[id].caller] += weights[id];
    by_symbol[symbol_in(profile, profile.stacks[id].location)] += weights[id];
  }
  std::vector<bool> is_light;
  is_light.reserve(by_symbol.size());
  for (const double weight : by_symbol) is_light.push_back(weight < least_share * weights[0]);
  return is_light;
}

class Creditor {
 public:
  Creditor(Profile& profile, Symbolizer& symbolizer, Crediting how)
      : profile_(profile), symbolizer_(symbolizer), how_(how), namers_(profile.modules.size()) {}

  void run() {
    sort_frames();
    std::vector<Credit> credits(profile_.stacks.size());
    for (StackId id = 1; id < credits.size(); ++id)
      credits[id] = credit_of(id, credits[profile_.stacks[id].caller]);
    rewrite_samples(profile_, [&](const Sample& sample) {
      const Credit& own = credits[sample.stack];
      Labels labels = profile_.labels[sample.labels];
      labels.category = own.category;
      labels.call = own.call;
      return Sample{how_.ends_at_own_code && own.own != 0 ? own.own : sample.stack,
                    profile_.labels.intern(labels)};
    });
    if (how_.ends_at_own_code) move_to_own_lines();
  }

 private:
  const std::string& text(TextId id) const { return profile_.texts[id]; }
  const Module& module_at(LocationId id) const {
    return profile_.modules[profile_.locations[id].module];
  }

  TextId symbol_at(LocationId id) const { return symbol_in(profile_, id); }

  // Null unless the location can be looked up in the binary that ran.
  ModuleNamer* namer_at(LocationId id) {
    const Location& location = profile_.locations[id];
    if (!location.has_address() || !module_at(id).is_file()) return nullptr;
    ModuleNamer*& namer = namers_[location.module];
    if (namer == nullptr) namer = &symbolizer_.namer_of(module_at(id));
    return namer->binary() != nullptr ? namer : nullptr;
  }

  void sort_frames() {
    const std::vector<bool> is_light = light_symbols(profile_, how_.least_share);
    frames_.resize(profile_.locations.size());
    for (LocationId id = 0; id < frames_.size(); ++id)
      frames_[id] = sorted_frame(id, is_light[symbol_at(id)]);
  }

  Category category_of(LocationId id, TextId function, TextId file) {
    const ModuleNamer* namer = namer_at(id);
    const bool lacks_lines = namer != nullptr && namer->binary()->has_lines() &&
                             text(profile_.lines[profile_.locations[id].line].file) == kUnknownName;
    const uint32_t code =
        codes_.intern({profile_.locations[id].module, function, file, lacks_lines});
    if (code == categories_.size()) {
      categories_.push_back(symbolizer_.own_code().category_of(module_at(id).path, text(function),
                                                               text(file), lacks_lines));
    }
    return categories_[code];
  }

  // Outermost first; empty where the calls that are inlined there cannot be known.
  std::vector<LineId> inlined_lines_at(LocationId id) {
    std::vector<LineId> lines;
    if (profile_.naming && profile_.naming->inlines == Inlines::kCredited) {
      for (LineId at = profile_.locations[id].line; at != 0; at = profile_.lines[at].inlined_into)
        lines.insert(lines.begin(), at);
      return lines;
    }
    ModuleNamer* namer = namer_at(id);
    if (namer == nullptr) return lines;
    const auto intern = [&](std::string_view name) {
      return profile_.texts.intern(name.empty() ? kUnknownName : name);
    };
    for (const auto& [function, place] : namer->inlined_frames_at(profile_.locations[id].address))
      lines.push_back(profile_.lines.intern({intern(function), intern(place.file), place.line}));
    return lines;
  }

  SortedFrame sorted_frame(LocationId id, bool is_light) {
    const LineId innermost = profile_.locations[id].line;
    const TextId symbol = symbol_at(id);
    const Category by_symbol = category_of(id, symbol, 0);
    const SortedFrame plain{by_symbol, by_symbol == Category::kOwn ? innermost : 0, 0, is_light};
    if (is_light) return plain;
    const Line line = profile_.lines[innermost];
    const bool is_all_own =
        by_symbol == Category::kOwn && category_of(id, line.function, line.file) == Category::kOwn;
    const bool may_hold_own = by_symbol == Category::kOwn || !symbolizer_.own_code().own.empty() ||
                              category_of(id, 0, 0) == Category::kOwn;
    if ((is_all_own && !how_.names_inlined_function) || !may_hold_own) return plain;
    const std::vector<LineId> lines = inlined_lines_at(id);
    const auto is_own = [&](LineId own) {
      return category_of(id, profile_.lines[own].function, profile_.lines[own].file) ==
             Category::kOwn;
    };
    const auto found = std::find_if(lines.rbegin(), lines.rend(), is_own);
    if (lines.empty()) return plain;
    if (found == lines.rend())
      return {by_symbol == Category::kOwn ? Category::kLibrary : by_symbol};
    Line own = profile_.lines[*found];
    if (!how_.names_inlined_function && own.inlined_into == 0 && is_own(lines.front()))
      own.function = symbol;
    return {Category::kOwn, profile_.lines.intern(own),
            found == lines.rbegin() ? 0 : profile_.lines[*std::prev(found)].function};
  }

  // The stub that the caller went through tells more than where it led, which may have no name.
  TextId call_from(LocationId caller, LocationId callee) {
    if (frames_[callee].category == Category::kKernel)
      return profile_.texts.intern(module_at(callee).path);
    const auto [entry, is_new] = imports_.try_emplace(caller);
    if (ModuleNamer* namer = is_new ? namer_at(caller) : nullptr) {
      if (const auto address = namer->link_address(profile_.locations[caller].address))
        entry->second = namer->binary()->import_called_at(*address);
    }
    Place place = place_of(profile_, callee);
    place.function = entry->second.empty() ? text(symbol_at(callee)) : entry->second;
    const std::string name = public_name_of(function_or_module(place));
    const bool is_asked_of_runtime = name.starts_with("omp_") || contains(name, "critical");
    return profile_.texts.intern(frames_[callee].category == Category::kOpenMp &&
                                         !is_asked_of_runtime
                                     ? std::string(kOpenMpRuntimeName)
                                     : name);
  }

  Credit credit_of(StackId id, Credit credit) {
    const Stack& stack = profile_.stacks[id];
    const SortedFrame& frame = frames_[stack.location];
    if (frame.own_line != 0) return {Category::kOwn, id, frame.inlined_call};
    if (credit.own != 0 && credit.own == stack.caller &&
        is_body_in_python(text(symbol_at(profile_.stacks[credit.own].location)),
                          text(symbol_at(stack.location))))
      return credit;
    if (credit.own != 0 && credit.call == 0)
      credit.call = call_from(profile_.stacks[credit.own].location, stack.location);
    const Module& module = module_at(stack.location);
    const bool is_part_of_caller = credit.category == Category::kMpi ||
                                   (credit.category == Category::kOpenMp &&
                                    (!module.is_file() || is_language_runtime(module.path)));
    if (!is_part_of_caller) credit.category = frame.category;
    return credit;
  }

  void move_to_own_lines() {
    std::vector<LocationId> locations(frames_.size());
    const TextId unknown = profile_.texts.intern(kUnknownName);
    for (LocationId id = 0; id < locations.size(); ++id) {
      if (frames_[id].is_light) {
        const LineId line = profile_.lines.intern({symbol_at(id), unknown});
        locations[id] = profile_.locations.intern({profile_.locations[id].module, line});
      } else {
        locations[id] =
            frames_[id].own_line != 0 ? with_line(profile_, id, frames_[id].own_line) : id;
      }
    }
    rewrite_stacks(profile_, [&](StackId caller, LocationId location) {
      return profile_.push(caller, locations[location]);
    });
  }

  Profile& profile_;
  Symbolizer& symbolizer_;
  Crediting how_;
  std::vector<ModuleNamer*> namers_;  // by module
  std::vector<SortedFrame> frames_;   // by location
  Interner<Code> codes_;
  std::vector<Category> categories_;  // by code
  std::map<LocationId, std::string> imports_;
};

}  // namespace

void credit(Profile& profile, Symbolizer& symbolizer, Crediting how) {
  Creditor(profile, symbolizer, how).run();
}

Profile copy_to_credit(const Profile& profile, double least_share) {
  const std::vector<bool> is_light = light_symbols(profile, least_share);
  // A caller keeps its address, by which the stub that it went through is found.
  std::vector<bool> is_caller(profile.stacks.size());
  for (const Stack& stack : profile.stacks) is_caller[stack.caller] = true;
  Interner<Code> codes;
  std::vector<LocationId> first_locations;  // by code
  std::vector<LocationId> locations(profile.stacks.size());
  for (StackId id = 1; id < locations.size(); ++id) {
    locations[id] = profile.stacks[id].location;
    const Location& location = profile.locations[locations[id]];
    const TextId symbol = symbol_in(profile, locations[id]);
    if (is_caller[id] || !is_light[symbol]) continue;
    const std::string_view file = profile.texts[profile.lines[location.line].file];
    const bool may_lack_lines = location.has_address() && file == kUnknownName;
    const uint32_t code = codes.intern({location.module, symbol, 0, may_lack_lines});
    if (code == first_locations.size()) first_locations.push_back(locations[id]);
    locations[id] = first_locations[code];
  }
  return with_frames_at(profile, locations);
}

}  // namespace pskit::psprocess
