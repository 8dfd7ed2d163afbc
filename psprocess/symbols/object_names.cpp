#include "psprocess/symbols/object_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/names/compilers_names.hpp"

namespace pskit::psprocess {
namespace {

constexpr uint64_t kLargestNodeBytes = 1024;

// One frame of a stack that allocated.
struct AllocatingCall {
  std::string_view module;
  std::string_view function;
  std::string_view file;
  uint64_t line = 0;
  uint64_t address = 0;  // only where it has no line

  auto operator<=>(const AllocatingCall&) const = default;
  std::pair<std::string_view, std::string_view> owner() const { return {module, function}; }
};

using AllocatingStack = std::vector<AllocatingCall>;  // innermost first

// Its frames of the user's own code; where it has none, just its innermost.
AllocatingStack own_calls_of(const DataObject& object, const Profile& profile,
                             const OwnCode& own_code,
                             const std::function<ModuleNamer&(const Module&)>& namer_of) {
  AllocatingStack stack;
  for (const LocationId id : object.site) {
    const Location& location = profile.locations[id];
    const Module& module = profile.modules[location.module];
    const auto frames = namer_of(module).inlined_frames_at(location.address);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      const auto [file, line] = frame->place;
      stack.push_back({module.path, frame->function, file, line, line == 0 ? location.address : 0});
    }
  }
  const auto is_own_call = [&](const AllocatingCall& call) {
    return own_code.category_of(call.module, call.function, call.file) == Category::kOwn;
  };
  const auto is_new = [](const AllocatingCall& call) {
    return call.function.starts_with("operator new");
  };
  if (std::ranges::none_of(stack, is_own_call)) {
    const auto first = std::ranges::find_if_not(stack, is_new);
    return {first != stack.end() ? *first : stack.back()};
  }
  std::erase_if(stack, std::not_fn(is_own_call));
  return stack;
}

// Tells the functions that allocate on behalf of their callers.
class Wrappers {
 public:
  void add(const AllocatingStack& stack, uint64_t largest_block) {
    for (size_t i = 0; i < stack.size(); ++i) {
      Use& use = uses_[stack[i].owner()];
      use.lines.insert(stack[i]);
      use.sizes.insert(largest_block);
      if (i + 1 < stack.size()) use.callers.insert(stack[i + 1]);
    }
  }

  const AllocatingCall& site_in(const AllocatingStack& stack) const {
    return *std::find_if_not(stack.begin(), stack.end() - 1,
                             [&](const AllocatingCall& call) { return is_wrapper(call); });
  }

 private:
  struct Use {
    std::set<AllocatingCall> lines;
    std::set<AllocatingCall> callers;
    std::set<uint64_t> sizes;
  };

  bool is_wrapper(const AllocatingCall& call) const {
    const std::string name = to_lower(call.function.substr(0, call.function.find('(')));
    for (const char* kin : {"malloc", "calloc", "realloc", "memalign"}) {
      if (contains(name, kin) && name.size() - name.rfind(kin) <= 8) return true;
    }
    const Use& use = uses_.at(call.owner());
    // The nodes of one list or tree may be made for several callers.
    const bool makes_nodes = use.sizes.size() == 1 && *use.sizes.begin() <= kLargestNodeBytes;
    return use.lines.size() == 1 && use.callers.size() > 1 && !makes_nodes;
  }

  std::map<std::pair<std::string_view, std::string_view>, Use> uses_;
};

// The stacks of one site.
struct SiteSize {
  uint64_t sum = 0;
  uint64_t largest = 0;
};

std::string site_name(const AllocatingCall& site, bool is_ambiguous) {
  if (site.line > 0)
    return fmt::format("{}:{}", is_ambiguous ? std::string(site.file) : base_name(site.file),
                       site.line);
  const std::string place = fmt::format("{}+{:#x}", base_name(site.module), site.address);
  const bool has_name = !site.function.empty() && !contains(site.function, "+0x");
  return has_name ? fmt::format("{} in {}", place, site.function) : place;
}

std::string variable_name(const std::string& symbol) {
  const size_t end = std::min(symbol.find(" ("), symbol.size());
  return fortran_name(demangle(symbol.substr(0, end))) + symbol.substr(end);
}

}  // namespace

void name_objects(Profile& profile, const OwnCode& own_code,
                  const std::function<ModuleNamer&(const Module&)>& namer_of) {
  std::vector<DataObject> named(profile.objects.begin(), profile.objects.end());
  std::map<ObjectId, AllocatingStack> stacks;
  Wrappers wrappers;
  for (ObjectId id = 0; id < named.size(); ++id) {
    DataObject& object = named[id];
    if (object.kind == DataKind::kGlobal)
      object.name = profile.texts.intern(variable_name(profile.texts[object.name]));
    if (object.site.empty()) continue;
    wrappers.add(stacks[id] = own_calls_of(object, profile, own_code, namer_of),
                 object.largest_block);
  }

  std::map<std::string, SiteSize> sizes;                       // by the long name
  std::map<std::string, std::set<std::string>> long_names_of;  // by the short
  for (const auto& [id, stack] : stacks) {
    const AllocatingCall& site = wrappers.site_in(stack);
    SiteSize& size = sizes[site_name(site, true)];
    size.sum += named[id].bytes;
    size.largest = std::max(size.largest, named[id].bytes);
    long_names_of[site_name(site, false)].insert(site_name(site, true));
  }
  for (const auto& [id, stack] : stacks) {
    const AllocatingCall& site = wrappers.site_in(stack);
    const SiteSize& size = sizes[site_name(site, true)];
    const bool is_ambiguous = long_names_of[site_name(site, false)].size() > 1;
    named[id] = {.kind = DataKind::kHeap,
                 .name = profile.texts.intern(site_name(site, is_ambiguous)),
                 .bytes = size.sum,
                 .is_upper_bound = size.sum - size.largest > size.sum / 100,
                 .file = profile.texts.intern(site.file),
                 .line = site.line};
  }
  replace_objects(profile, named);
}

}  // namespace pskit::psprocess
