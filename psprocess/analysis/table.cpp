#include "psprocess/analysis/table.hpp"

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// In the order of Key.
constexpr std::array kKeyNames = {"module", "file",     "function", "line",   "rank",  "process",
                                  "thread", "region",   "data",     "state",  "cause", "target",
                                  "time",   "category", "call",     "address"};

}  // namespace

std::string_view name_of(Key key) { return kKeyNames.at(static_cast<size_t>(key)); }

Keys parse_keys(std::string_view list) {
  const std::vector<std::string> choices(kKeyNames.begin(), kKeyNames.end() - 1);
  Keys keys;
  for (const std::string& word : list.empty() ? std::vector<std::string>(1) : split(list, ',')) {
    const auto key = parse_choice<Key>("split", trim(word), choices);
    if (has_key(keys, key)) fail("--by: {} is given twice; give each key once", name_of(key));
    keys.push_back(key);
  }
  return keys;
}

bool has_key(const Keys& keys, Key key) { return std::ranges::count(keys, key) > 0; }

Keys with_implied(Keys keys) {
  if (has_key(keys, Key::kLine)) {
    add_once(keys, Key::kFunction);
    add_once(keys, Key::kFile);
  }
  if (has_key(keys, Key::kFunction)) add_once(keys, Key::kModule);
  if (has_key(keys, Key::kThread)) add_once(keys, Key::kProcess);
  return keys;
}

Place place_of(const Profile& profile, LocationId location) {
  const Line& line = profile.lines[profile.locations[location].line];
  return {profile.modules[profile.locations[location].module].path, profile.texts[line.file],
          profile.texts[line.function], line.number};
}

std::string function_or_module(const Place& place) {
  if (place.function != kUnknownName) return std::string(place.function);
  return fmt::format("{} in {}", kUnknownName, base_name(place.module));
}

std::string data_label(const Profile& profile, const DataObject& object) {
  if (has_own_name(object.kind)) return profile.texts[object.name];
  return fmt::format("[{}]", name_of(object.kind));
}

std::string Task::number(Key key) const {
  if (key == Key::kRank) return std::to_string(rank.value());
  if (is_coarsened && pid == 0) return host;
  if (key == Key::kProcess || !thread) return fmt::format("{}:{}", host, pid);
  return fmt::format("{}:{}.{}", host, pid, *thread);
}

std::string Task::text_of(Key key) const {
  const auto numbered = [&](std::string_view name) {
    return name.empty() ? number(key) : fmt::format("{} {}", number(key), name);
  };
  if (key == Key::kRank) return number(key);
  if (key == Key::kProcess) return numbered(is_coarsened && pid == 0 ? kCoarsenedName : command);
  if (thread) return numbered(thread_name);
  return numbered(is_coarsened ? kCoarsenedName : "[all threads]");
}

Task task_of(const Report& report) {
  const Execution& run = report.execution;
  // PerfSuite always measures one thread.
  const bool is_one_thread = !run.thread_name.empty() || run.thread != 0 || !report.method.engine;
  return {.rank = run.rank,
          .host = run.hostname,
          .pid = run.pid,
          .thread = is_one_thread ? std::optional(run.thread) : std::nullopt,
          .command = run.command_line.empty() ? run.command : run.command_line,
          .thread_name = run.thread_name};
}

std::string Row::text_of(Key key) const {
  const auto& [task, region, data, target, time, state, cause, category, call] = *labels;
  switch (key) {
    case Key::kModule:
      return std::string(module);
    case Key::kFile:
      return std::string(file);
    case Key::kFunction:
      return std::string(function);
    case Key::kLine:
      return fmt::format("{}:{}", file, line == 0 ? "?" : std::to_string(line));
    case Key::kRank:
    case Key::kProcess:
    case Key::kThread:
      return task->text_of(key);
    case Key::kRegion:
      return std::string(region);
    case Key::kData:
      return std::string(data);
    case Key::kState:
      return std::string(state != ThreadState::kNotRecorded ? name_of(state) : "[not recorded]");
    case Key::kCause:
      if (state == ThreadState::kNotRecorded) return "[not recorded]";
      return std::string(state == ThreadState::kBlocked ? name_of(cause) : "[not blocked]");
    case Key::kTarget:
      return std::string(target.empty() ? "[none]" : target);
    case Key::kTime:
      return seconds_text(time.from) + "-" + seconds_text(time.to);
    case Key::kCategory:
      return std::string(name_of(category));
    case Key::kCall:
      return std::string(call.empty() ? "[none]" : call);
    case Key::kAddress:
      break;
  }
  return fmt::format("{:#x}", address);
}

std::optional<double> as_real(const Value& value) {
  if (const auto* exact = std::get_if<uint64_t>(&value)) return static_cast<double>(*exact);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

double Table::highest_share(Samples part, Samples whole) {
  double highest = 0;
  for (size_t i = 0; i < part.size(); ++i) {
    if (part[i] == kNotMeasured || whole[i] == kNotMeasured || whole[i] == 0) continue;
    highest = std::max(highest, 100 * static_cast<double>(part[i]) / static_cast<double>(whole[i]));
  }
  return highest;
}

}  // namespace pskit::psprocess
