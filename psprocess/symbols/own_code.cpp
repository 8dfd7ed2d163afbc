#include "psprocess/symbols/own_code.hpp"

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"

namespace pskit::psprocess {
namespace {

bool is_system_library(std::string_view path) {
  const std::string name = base_name(path);
  for (const char* runtime : {"libc.so", "libstdc++", "libc++", "libgfortran", "libgomp", "libomp",
                              "libjemalloc", "libtcmalloc", "ld-linux"}) {
    if (name.starts_with(runtime)) return true;
  }
  return name.ends_with("-agent.so") ||
         (contains(name, ".so") && (path.starts_with("/usr/lib") || path.starts_with("/lib")));
}

// From the least wanted to the most.
enum class Ownership { kNone, kFunction, kLine };

struct OwnFrame {
  Ownership ownership = Ownership::kNone;
  LocationId location = 0;
};

// Outermost first. The standard library's inlined functions hide the line that calls them.
std::vector<Line> lines_at(const Location& location, Profile& profile,
                           const std::function<ModuleNamer&(const Module&)>& namer_of) {
  std::vector<Line> lines;
  if (location.has_address()) {
    const auto text = [&](std::string_view name) {
      return profile.texts.intern(name.empty() ? kUnknownName : name);
    };
    for (const auto& [function, place] :
         namer_of(profile.modules[location.module]).inlined_frames_at(location.address))
      lines.push_back({text(function), text(place.file), place.line});
    return lines;
  }
  for (LineId id = location.line; id != 0; id = profile.lines[id].inlined_into) {
    const Line& line = profile.lines[id];
    lines.insert(lines.begin(), {line.function, line.file, line.number});
  }
  return lines;
}

OwnFrame own_frame_at(Location location, Profile& profile,
                      const std::function<ModuleNamer&(const Module&)>& namer_of) {
  const Module& module = profile.modules[location.module];
  OwnFrame best;
  if (!module.is_file() || is_system_library(module.path)) return best;
  for (const Line& line : lines_at(location, profile, namer_of)) {
    const std::string& function = profile.texts[line.function];
    const Ownership ownership = line.number > 0 ? Ownership::kLine : Ownership::kFunction;
    if (ownership >= best.ownership && function != "_start" &&
        is_own_code(module.path, function, profile.texts[line.file]))
      best = {ownership, profile.locations.intern({location.module, profile.lines.intern(line)})};
  }
  return best;
}

}  // namespace

bool is_own_code(std::string_view module, std::string_view function, std::string_view file) {
  const std::string_view scope = function.substr(0, function.find_first_of("<("));
  const bool is_standard = contains(scope, "std::") || contains(scope, "__gnu_cxx::") ||
                           scope.starts_with("operator new");
  const bool is_header = file.starts_with("/usr/include/") || file.starts_with("/rustc/") ||
                         contains(file, "/include/c++/");
  return !is_standard && !is_header && !is_system_library(module);
}

Profile at_own_code(Profile profile, const std::function<ModuleNamer&(const Module&)>& namer_of) {
  std::vector<std::optional<OwnFrame>> by_location(profile.locations.size());
  std::vector<OwnFrame> by_stack(profile.stacks.size());
  for (StackId id = 1; id < by_stack.size(); ++id) {
    const Stack& stack = profile.stacks[id];
    std::optional<OwnFrame>& own = by_location[stack.location];
    if (!own) own = own_frame_at(profile.locations[stack.location], profile, namer_of);
    const OwnFrame& callers = by_stack[stack.caller];
    by_stack[id] = own->ownership >= callers.ownership ? *own : callers;
    if (by_stack[id].ownership == Ownership::kNone) by_stack[id].location = stack.location;
  }
  rewrite_samples(profile, [&](const Sample& sample) {
    return Sample{profile.push(0, by_stack[sample.stack].location), sample.labels};
  });
  return profile;
}

}  // namespace pskit::psprocess
