#include "psprocess/views/stack_exports.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/escape.hpp"
#include "libpsreport/model/stack_sums.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"

namespace pskit::psprocess {

std::vector<const Part*> profile_parts(const Analysis& analysis) {
  std::vector<const Part*> parts;
  for (const Part& part : analysis.parts) {
    if (part.profile() != nullptr) parts.push_back(&part);
  }
  if (parts.empty())
    fail("this format holds profiles, and the reports are counts; use json or csv");
  return parts;
}

StackTable<SourceLine> whole_stacks(const Profile& profile) {
  if (profile.callgraph.empty()) {
    StackSums<SourceLine> sums;
    for (RegionSamples& region : samples_by_region(profile)) {
      for (SourceLine& line : region.lines) {
        const uint64_t samples = std::exchange(line.samples, 0);
        sums.add({region.path, false, {sums.intern(line)}, samples});
      }
    }
    return sums.table();
  }
  StackTable<SourceLine> table = profile.source.value().stacks;
  const auto root = static_cast<uint32_t>(table.frames.size());
  table.frames.push_back({kTruncatedName, kUnknownName, kTruncatedName});
  for (Stack& stack : table.stacks) {
    if (stack.is_truncated) stack.frames.insert(stack.frames.begin(), root);
  }
  return table;
}

std::string folded_view(const Analysis& analysis, const ViewOptions& options) {
  const std::vector<const Part*> parts = profile_parts(analysis);
  if (parts.size() > 1) {
    fail(
        "folded stacks hold one kind of sample, and these reports have {}; give those of one event "
        "(--extract takes a document apart)",
        parts.size());
  }
  const auto as_frame = [](const std::string& name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
  };
  const StackTable<SourceLine> table = whole_stacks(*parts.front()->profile());
  std::vector<std::string> names;
  names.reserve(table.frames.size());
  for (const SourceLine& frame : table.frames) {
    names.push_back(as_frame(frame.function == kUnknownName ? "?? in " + base_name(frame.module)
                                                            : frame.function));
  }
  std::map<std::string, uint64_t> sums;
  for (const Stack& stack : table.stacks) {
    std::string path = options.sections.by_region && !stack.region.empty()
                           ? "region " + as_frame(stack.region)
                           : "";
    for (const uint32_t frame : stack.frames)
      path.append(path.empty() ? "" : ";").append(names[frame]);
    sums[path] += stack.samples;
  }
  std::string text;
  for (const auto& [path, samples] : sums) text += fmt::format("{} {}\n", path, samples);
  return text;
}

}  // namespace pskit::psprocess
