#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/escape.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/views/stack_exports.hpp"

namespace pskit::psprocess {
namespace {

using Costs = std::vector<uint64_t>;               // by profile
using Name = std::pair<std::string, std::string>;  // a module and a function

struct Function {
  std::map<std::string, uint64_t> samples_by_file;
  // By file and line, then by callee; the function's own cost has no callee.
  std::map<std::pair<std::string, uint64_t>, std::map<std::optional<Name>, Costs>> costs;

  // Readers tell functions apart by file too, so each is given one, and the rest count as inlined.
  std::string home() const {
    const auto hottest =
        std::max_element(samples_by_file.begin(), samples_by_file.end(),
                         [](const auto& a, const auto& b) { return a.second < b.second; });
    return hottest->first;
  }
};

void add_profile(const Profile& named, size_t column, size_t columns,
                 std::map<Name, Function>& functions) {
  const Profile profile = without_addresses(named);
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const std::vector<LocationId> frames = profile.frames_of(profile.samples[id].stack);
    const uint64_t samples = profile.value(id, 0);
    // Readers add up the calls into a function, so a recursive one is entered once.
    std::set<Name> entered;
    for (size_t i = 0; i < frames.size(); ++i) {
      const Place frame = place_of(profile, frames[i]);
      const std::string file(frame.file);
      Function& function = functions[*entered.emplace(frame.module, frame.function).first];
      function.samples_by_file[file] += samples;
      std::optional<Name> callee;
      if (i + 1 < frames.size()) {
        const Place next = place_of(profile, frames[i + 1]);
        callee.emplace(next.module, next.function);
      }
      if (callee && entered.contains(*callee)) continue;
      function.costs[{file, frame.line}].try_emplace(callee, columns).first->second[column] +=
          samples;
    }
  }
}

// Every name gets a number, which also keeps one that starts with a bracket from being taken for
// one.
class Names {
 public:
  std::string line(std::string_view key, const std::string& name) {
    const auto [entry, is_new] = ids_.try_emplace(name, ids_.size() + 1);
    return fmt::format("{}=({}){}\n", key, entry->second, is_new ? " " + printable(name) : "");
  }

 private:
  std::map<std::string, size_t> ids_;
};

std::string header_of(const std::vector<const Part*>& parts) {
  const Execution& run = parts.front()->report().execution;
  std::string text =
      fmt::format("# callgrind format\nversion: 1\ncreator: {}\ncmd: {}\n", PACKAGE_STRING,
                  printable(run.command_line.empty() ? run.command : run.command_line));
  text +=
      "desc: Note: Costs are samples, and each call's count stands at 1, since samples do not "
      "count calls.\n";
  std::string events = "events:";
  std::string totals = "summary:";
  for (size_t i = 0; i < parts.size(); ++i) {
    const Column& column = parts[i]->column();
    const bool is_nameless = parts.size() == 1 && column.origin != Origin::kSimulated;
    std::string name = is_nameless ? "Samples" : column.event.name;
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (contains(events + " ", " " + name + " ")) name += std::to_string(i + 1);
    text += fmt::format("desc: {}: {}, every {}\n", name, printable(column.event.name),
                        printable(exact_amount_of(column.event, column.period)));
    for (const std::string& note : notes_on(parts[i]->report()))
      text += "desc: Note: " + printable(note) + "\n";
    events += " " + name;
    totals += fmt::format(" {}", parts[i]->samples());
  }
  return fmt::format("{}positions: line\n{}\n{}\n", text, events, totals);
}

}  // namespace

std::string callgrind_view(const Analysis& analysis, const ViewOptions& /*options*/) {
  const std::vector<const Part*> parts = profile_parts(analysis);
  std::map<Name, Function> functions;
  for (size_t i = 0; i < parts.size(); ++i)
    add_profile(*parts[i]->profile(), i, parts.size(), functions);

  std::string text = header_of(parts);
  Names modules;
  Names files;
  Names names;
  for (const auto& [name, function] : functions) {
    std::string file = function.home();
    text += "\n" + modules.line("ob", name.first);
    text += files.line("fl", file);
    text += names.line("fn", name.second);
    for (const auto& [place, by_callee] : function.costs) {
      if (place.first != file) text += files.line("fi", file = place.first);
      for (const auto& [callee, costs] : by_callee) {
        if (callee) {
          text += modules.line("cob", callee->first);
          text += files.line("cfi", functions.at(*callee).home());
          text += names.line("cfn", callee->second) + "calls=1 0\n";
        }
        text += std::to_string(place.second);
        for (const uint64_t cost : costs) text += fmt::format(" {}", cost);
        text += '\n';
      }
    }
  }
  return text;
}

}  // namespace pskit::psprocess
