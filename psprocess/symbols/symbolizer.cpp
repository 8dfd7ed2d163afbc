#include "psprocess/symbols/symbolizer.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/runtimes.hpp"
#include "psprocess/symbols/object_names.hpp"

namespace pskit::psprocess {
namespace {

// A library with a sample or two is not worth advice.
bool is_notable(uint64_t samples, uint64_t total) {
  constexpr double kNotablePercent = 2;
  return samples > 0 &&
         100 * static_cast<double>(samples) >= kNotablePercent * static_cast<double>(total);
}

struct UnnamedCode {
  std::vector<LocationId> locations;  // by address
  uint64_t samples = 0;
  ModuleNamer* namer = nullptr;
};

std::vector<uint64_t> samples_by_location(const Profile& profile) {
  std::vector<uint64_t> sums(profile.locations.size());
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    sums[profile.stacks[profile.samples[id].stack].location] += profile.value(id, 0);
  }
  return sums;
}

// For each function with a notable share whose code has other names too.
std::vector<std::string> folding_notes(const ModuleNamer& namer,
                                       const std::vector<LocationId>& locations,
                                       const Profile& profile, const std::vector<uint64_t>& samples,
                                       uint64_t total) {
  std::vector<std::string> notes;
  Binary* binary = namer.binary();
  if (binary == nullptr || !binary->functions().has_shared_code()) return notes;
  // Its aliases are meant, as mmap and mmap64, and no user builds it again.
  if (is_language_runtime(namer.module().path)) return notes;
  std::map<const CodeSymbol*, uint64_t> by_symbol;
  for (const LocationId id : locations) {
    const auto address = namer.link_address(profile.locations[id].address);
    if (address) by_symbol[binary->functions().find(*address)] += samples[id];
  }
  for (const auto& [symbol, own] : by_symbol) {
    if (symbol == nullptr || !is_notable(own, total)) continue;
    const std::vector<std::string> others = binary->functions().other_names_of(*symbol);
    if (others.empty()) continue;
    notes.push_back(fmt::format(
        "The samples of {} may be those of {}: they are aliases, or identical functions that were "
        "folded into one. Build with -fno-ipa-icf, and link without --icf, to keep them apart.",
        binary->function_at(symbol->start), abridged_list(others)));
  }
  return notes;
}

void name_reader(const MappingOptions& options, std::string& readers) {
  const std::string own = options.mapper == Mapper::kBfd ? "libbfd" : "libdw " + libdw_version();
  if (!contains(readers, own)) readers += (readers.empty() ? "" : ", ") + own;
}

}  // namespace

void Symbolizer::name_samples(Report& report) {
  // The program itself may well have had no sample.
  if (!report.execution.executable.empty()) programs_.insert(report.execution.executable);
  if (report.has_calls()) name_locations(report.calls);
  if (report.profile() != nullptr) name_locations(*report.profile());
  for (Profile& companion : report.companions) name_locations(companion);
}

void Symbolizer::name_fileless_code(Report& report) {
  Profile* profile = report.profile();
  for (ModuleId module = 0; profile != nullptr && module < profile->modules.size(); ++module) {
    if (profile->modules[module].is_file() || profile->modules[module].symbols.empty()) continue;
    std::vector<LocationId> unnamed;
    for (LocationId id = 0; id < profile->locations.size(); ++id) {
      const Location& location = profile->locations[id];
      if (location.module == module && location.line == 0) unnamed.push_back(id);
    }
    namer_of(profile->modules[module]).name(unnamed, *profile);
    profile->modules.amend(module).symbols.clear();
  }
}

void Symbolizer::name_locations(Profile& profile) {
  const std::vector<uint64_t> samples = samples_by_location(profile);
  std::vector<UnnamedCode> by_module(profile.modules.size());
  uint64_t total = 0;
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    if (profile.locations[id].line != 0) continue;
    by_module[profile.locations[id].module].locations.push_back(id);
    by_module[profile.locations[id].module].samples += samples[id];
    total += samples[id];
  }
  // All are opened first, so that they load side by side.
  std::map<Module::Identity, UnnamedCode> in_order;
  for (ModuleId id = 0; id < by_module.size(); ++id) {
    if (by_module[id].locations.empty()) continue;
    by_module[id].namer = &namer_of(profile.modules[id]);
    in_order[profile.modules[id].identity()] = std::move(by_module[id]);
  }
  const Inlines inlines = options_.credits_inlines ? Inlines::kCredited : Inlines::kNotCredited;
  if (profile.naming && in_order.empty()) {
    if (options_.credits_inlines && profile.naming->inlines == Inlines::kNotCredited) {
      add_once(
          profile.naming->advice,
          "--inline has no effect on a report that was processed without it; give the raw one.");
    }
    return;
  }

  if (!profile.naming) profile.naming = {.line_reader = "", .inlines = inlines};
  Naming& naming = *profile.naming;
  if (naming.inlines != inlines && naming.inlines != Inlines::kUnknown) {
    naming.inlines = Inlines::kUnknown;
    add_once(naming.advice, kMixedInlines);
  }
  name_reader(options_, naming.line_reader);
  for (auto& [identity, code] : in_order) {
    const ModuleNamer& namer = *code.namer;
    const auto address_of = [&](LocationId id) { return profile.locations[id].address; };
    if (!std::ranges::is_sorted(code.locations, {}, address_of))
      std::ranges::sort(code.locations, {}, address_of);
    code.namer->name(code.locations, profile);
    uint64_t outside = 0;
    for (const LocationId id : code.locations) {
      if (namer.binary() && !namer.link_address(profile.locations[id].address))
        outside += samples[id];
    }
    if (outside > 0) {
      add_once(naming.advice, fmt::format("{} of {} lie outside its code; is it the file that ran?",
                                          counted(outside, "sample"), namer.module().path));
    }
    for (const std::string& note : folding_notes(namer, code.locations, profile, samples, total)) {
      add_once(naming.advice, note);
    }
    if (options_.credits_inlines && namer.binary() && namer.binary()->has_missed_split_units()) {
      add_once(naming.advice,
               fmt::format("Some inlined calls of {0} are not shown, since its split DWARF is "
                           "missing: put back its .dwo files, or give it a {0}.dwp.",
                           namer.module().path));
    }
    if (!namer.failure().empty()) add_once(naming.advice, namer.failure());
    if (const auto advice = namer.advice(); advice && is_notable(code.samples, total))
      add_once(naming.advice, *advice);
  }
  if (profile.records_data)
    name_objects(profile, options_.own_code, std::bind_front(&Symbolizer::namer_of, this));
}

ModuleNamer& Symbolizer::namer_of(const Module& module) {
  std::unique_ptr<ModuleNamer>& namer = namers_[module.identity()];
  if (!namer) namer = std::make_unique<ModuleNamer>(module, finder_, options_);
  namer->use_symbols(module.symbols);
  return *namer;
}

void Symbolizer::require_executables_used() const {
  if (namers_.empty()) return;
  std::vector<Module> modules;
  modules.reserve(namers_.size());
  for (const auto& [identity, namer] : namers_) modules.push_back(namer->module());
  for (const std::string& program : programs_) {
    if (std::ranges::count(modules, program, &Module::path) == 0)
      modules.emplace_back().path = program;
  }
  finder_.require_all_matched(modules);
}

}  // namespace pskit::psprocess
