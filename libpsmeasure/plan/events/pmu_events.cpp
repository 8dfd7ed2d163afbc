#include "libpsmeasure/plan/events/pmu_events.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/events/perf_names.hpp"
#include "libpsmeasure/system/machine_info.hpp"

namespace pskit {
namespace {

// "umask=0x1"; a bare "inv" stands for "inv=1".
struct Setting {
  std::string field;
  uint64_t value = 1;
};

struct PmuSpelling {
  std::string pmu;
  std::vector<Setting> settings;
  std::string name;  // from name=, or else as typed
  Domain domain;
};

Setting parse_setting(const std::string& text) {
  const size_t equals = text.find('=');
  Setting setting{to_lower(trim(text.substr(0, equals)))};
  if (setting.field.empty()) fail("a field has no name; write one as in cpu/event=0xc0,umask=0x1/");
  if (setting.field == "period" || setting.field == "freq")
    fail("{} is not taken here; give the events per sample as the threshold", setting.field);
  if (equals == std::string::npos) {
    const auto code = parse_integer<uint64_t>(setting.field.substr(1), 16);
    return setting.field[0] == 'r' && code ? Setting{"config", *code} : setting;
  }
  const std::string digits = to_lower(trim(text.substr(equals + 1)));
  const auto value = digits.starts_with("0x") ? parse_integer<uint64_t>(digits.substr(2), 16)
                                              : parse_integer<uint64_t>(digits);
  if (!value)
    fail("'{}' is no number; write {}=192 or {}=0xc0", digits, setting.field, setting.field);
  return {setting.field, *value};
}

PmuSpelling parse_spelling(const std::string& text, Domain domain) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 3 || trim(parts[1]).empty())
    fail("write a PMU's fields between two slashes, as in cpu/event=0xc0,umask=0x1/");
  PmuSpelling spelling{to_lower(parts[0]), {}, text, domain};
  for (const std::string& setting : split(parts[1], ',')) {
    if (to_lower(trim(setting)).starts_with("name=")) {
      spelling.name = trim(setting.substr(setting.find('=') + 1));
    } else {
      spelling.settings.push_back(parse_setting(setting));
    }
  }
  if (spelling.name.empty()) fail("name= is empty");
  const std::string modifiers = parts[2].substr(parts[2].starts_with(':') ? 1 : 0);
  if (modifiers.empty()) return spelling;
  const auto own = domain_of_modifier(":" + modifiers);
  if (!own) fail("'{}' is no modifier; those are u, k, p, pp and ppp", modifiers);
  spelling.domain = *own;
  return spelling;
}

uint64_t* word_named(std::string_view name, Encoding& encoding) {
  return name == "config"    ? &encoding.config
         : name == "config1" ? &encoding.config1
         : name == "config2" ? &encoding.config2
                             : nullptr;
}

// False, where the PMU has no such field. sysfs gives one's bits as "config:0-7,32-35".
bool set_field(const CorePmu& pmu, const Setting& setting, Encoding& encoding) {
  if (uint64_t* whole = word_named(setting.field, encoding)) {
    *whole = setting.value;
    return true;
  }
  const auto format = split(read_system_file(pmu.directory + "/format/" + setting.field), ':');
  uint64_t* word = format.size() == 2 ? word_named(format[0], encoding) : nullptr;
  if (word == nullptr) return false;
  const std::vector<int> bits = parse_cpu_list(format[1]);
  uint64_t rest = setting.value;
  for (const int bit : bits) {
    const uint64_t mask = uint64_t{1} << (static_cast<unsigned>(bit) % 64);
    *word = (rest & 1U) != 0 ? *word | mask : *word & ~mask;
    rest >>= 1U;
  }
  if (rest != 0) {
    fail("{:#x} does not fit {}, which has {}", setting.value, setting.field,
         counted(bits.size(), "bit"));
  }
  return true;
}

// A setting may also name one of the events that the PMU lists.
bool apply(const CorePmu& pmu, const Setting& setting, Encoding& encoding) {
  if (set_field(pmu, setting, encoding)) return true;
  const auto listed = split(read_system_file(pmu.directory + "/events/" + setting.field), ',');
  return !listed.empty() && std::ranges::all_of(listed, [&](const std::string& text) {
    return set_field(pmu, parse_setting(text), encoding);
  });
}

Resolution resolve_spelling(const EventRequest& request, const PmuSpelling& spelling,
                            const std::vector<CorePmu>& pmus) {
  Resolution resolution{{spelling.name, "native"}, true};
  if (spelling.name != request.name) resolution.event.definition = request.name;
  // As in perf, "cpu" means the large cores of a hybrid Intel CPU.
  const auto pmu = std::ranges::find_if(pmus, [&](const CorePmu& own) {
    return own.name == spelling.pmu || (spelling.pmu == "cpu" && own.name == "cpu_core");
  });
  if (pmu == pmus.end()) {
    std::vector<std::string> names;
    names.reserve(pmus.size());
    for (const CorePmu& own : pmus) names.push_back(own.name);
    resolution.why_undefined =
        fmt::format("'{}' is not the PMU of this CPU's cores{}", spelling.pmu,
                    names.empty() ? "" : "; that is " + join(names, " or "));
    return resolution;
  }
  Encoding encoding{.type = pmu->type,
                    .in_user = spelling.domain != Domain::kKernel,
                    .in_kernel = spelling.domain != Domain::kUser,
                    .is_for_one_core_pmu = true};
  for (const Setting& setting : spelling.settings) {
    if (apply(*pmu, setting, encoding)) continue;
    const std::vector<std::string> fields = list_directory(pmu->directory + "/format");
    std::vector<std::string> known = fields;
    append(known, list_directory(pmu->directory + "/events"));
    resolution.why_undefined =
        fmt::format("this CPU's PMU has no '{}'{}", setting.field,
                    suggestion(setting.field, known, "its fields are " + join(fields, ", ")));
    // A shared config may hold the fields of another vendor.
    if (request.is_declared_native && !closest_match(setting.field, known)) return resolution;
    fail("{}", resolution.why_undefined);
  }
  resolution.event.description = fmt::format("Raw event {:#x} of {}", encoding.config, pmu->name);
  resolution.routes.push_back(
      {.event = resolution.event, .terms = {{request.name, 1, encoding}}, .source = "the kernel"});
  return resolution;
}

}  // namespace

bool is_pmu_event(std::string_view name) {
  // The events of PAPI's other components may hold paths.
  return name.find('/') < name.find(':');
}

Resolution resolve_pmu_event(const EventRequest& request, Domain domain,
                             const std::vector<CorePmu>& pmus) {
  try {
    return resolve_spelling(request, parse_spelling(request.name, domain), pmus);
  } catch (const Error& error) {
    fail("{}: {}: {}", request.origin, request.name, error.what());
  }
}

std::vector<std::string> split_event_list(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& piece : split(list, ',')) {
    if (!names.empty() && is_pmu_event(names.back()) &&
        std::ranges::count(names.back(), '/') == 1) {
      names.back() += "," + piece;
    } else {
      names.push_back(piece);
    }
  }
  return names;
}

}  // namespace pskit
