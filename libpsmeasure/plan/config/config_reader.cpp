#include "libpsmeasure/plan/config/config_reader.hpp"

#include <algorithm>

#include "common/files.hpp"
#include "common/suggest.hpp"
#include "libpsreport/metrics/metrics.hpp"
#include "libpsreport/xml/typed_xml.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {
namespace {

constexpr size_t kMaxIncludeDepth = 16;
constexpr size_t kMaxFiles = 256;
constexpr uint64_t kProfilMicroseconds = 10000;

using Names = std::vector<std::string>;

std::string one_of(const XmlNode& node, std::string_view what, std::string_view typed,
                   const Names& choices) {
  return choices[located(node, [&] { return index_of_choice(what, typed, choices); })];
}

Mode mode_of(const XmlNode& root) {
  if (root.name == "ps_hwpc_eventlist") return Mode::kCount;
  if (root.name == "ps_hwpc_profile") return Mode::kProfile;
  if (contains(root.name, "report"))
    root.reject("this is a report, not a config; give it to psprocess");
  root.reject("<{}> does not start a config{}", root.name,
              suggestion(root.name, {"ps_hwpc_eventlist", "ps_hwpc_profile"},
                         "use <ps_hwpc_eventlist> to count, or <ps_hwpc_profile> to sample"));
}

EventRequest read_event(const XmlNode& node, Mode mode) {
  check_vocabulary(node, {"name", "type", "threshold", "optional"}, {});
  EventRequest event;
  event.origin = node.location();
  event.name = trim(node.attribute("name").value_or(node.text));
  if (event.name.empty()) node.reject("<ps_hwpc_event> needs a name, as in name=\"PAPI_TOT_CYC\"");
  if (!node.text.empty() && !equals_ignoring_case(node.text, event.name)) {
    node.reject("the event has two names, '{}' and '{}'; keep one", event.name, node.text);
  }
  if (const auto type = node.attribute("type")) {
    event.is_declared_native = one_of(node, "event type", *type, {"preset", "native"}) == "native";
  }
  if (const auto optional = node.attribute("optional"))
    event.is_optional = one_of(node, "value of optional", *optional, {"yes", "no"}) == "yes";
  if (const auto threshold = node.attribute("threshold")) {
    if (mode == Mode::kCount) {
      node.reject("a threshold means nothing when counting; remove it, or use <ps_hwpc_profile>");
    }
    event.threshold = located(node, [&] { return parse_threshold(*threshold); });
  }
  return event;
}

class ConfigReader {
 public:
  explicit ConfigReader(const ConfigSearch& search) : search_(search) {}

  Config read(const std::string& path) {
    const XmlNode root = parse_typed_xml_file(path);
    config_.path = path;
    config_.mode = mode_of(root);
    config_.description = join(words(root.child_text("description")), " ");
    read_root(root);
    apply_class(root);
    return std::move(config_);
  }

 private:
  void read_root(const XmlNode& root) {
    check_vocabulary(root, {"class", "domain", "callgraph", "data", "generator", "version"},
                     {"ps_hwpc_event", "ps_hwpc_metric", "ps_hwpc_include", "description"});
    refuse_text(root);
    including_.push_back(real_path(*root.file));
    for (const XmlNode& node : root.children) {
      if (node.name == "ps_hwpc_event") add_event(config_, read_event(node, config_.mode));
      if (node.name == "ps_hwpc_metric") add_metric(node);
      if (node.name == "ps_hwpc_include") include(node);
      if (node.name == "description") check_vocabulary(node, {"lang"}, {});
    }
    including_.pop_back();
    // Last, so that a file overrides what it includes.
    if (const auto name = root.attribute("class")) {
      config_.event_class =
          one_of(root, "class", *name, {"PAPI", "perfmon", "itimer", "profil", "null"});
    }
    if (const auto kind = root.attribute("callgraph")) {
      if (config_.mode == Mode::kCount)
        root.reject("only samples have call stacks; use <ps_hwpc_profile>");
      config_.callgraph = located(root, [&] { return parse_callgraph(*kind); });
    }
    if (const auto data = root.attribute("data")) {
      config_.records_data = one_of(root, "value of data", *data, {"yes", "no"}) == "yes";
      if (config_.records_data && config_.mode == Mode::kCount)
        root.reject("only samples have data; use <ps_hwpc_profile>");
    }
    if (const auto domain = root.attribute("domain")) {
      config_.domain = located(root, [&] { return parse_domain(*domain); });
    }
  }

  void add_metric(const XmlNode& node) {
    check_vocabulary(node, {"name", "formula", "description", "meaning", "min", "max"},
                     {"description"});
    refuse_text(node);
    Metric metric = read_metric(node);
    for (const MetricRequest& other : config_.metrics) {
      if (equals_ignoring_case(other.metric.name, metric.name)) {
        node.reject("the metric '{}' is defined twice; rename one", metric.name);
      }
    }
    config_.metrics.push_back({std::move(metric), node.location()});
  }

  void include(const XmlNode& node) {
    check_vocabulary(node, {"href"}, {});
    refuse_text(node);
    const std::string name(trim(node.required_attribute("href")));
    const std::string path = located(node, [&] { return search_.find_included(name, *node.file); });
    if (std::ranges::count(including_, real_path(path)) > 0) {
      node.reject("including {} makes a cycle; remove this include", path);
    }
    if (including_.size() > kMaxIncludeDepth || ++files_ > kMaxFiles) {
      node.reject("includes nest deeper than {}, or number over {}", kMaxIncludeDepth, kMaxFiles);
    }
    const XmlNode root = parse_typed_xml_file(path);
    if (mode_of(root) != config_.mode) {
      node.reject("{} is a <{}>; a config can include only its own kind", path, root.name);
    }
    read_root(root);
  }

  void apply_class(const XmlNode& root) {
    const std::string& name = config_.event_class;
    const bool is_timer = name == "itimer" || name == "profil";
    if (is_timer && config_.mode == Mode::kCount) {
      root.reject("the class {} only samples; use <ps_hwpc_profile>", name);
    }
    if (name == "null") {
      if (config_.events.empty() && config_.mode == Mode::kCount) return;
      root.reject("the class null records times alone; write <ps_hwpc_eventlist class=\"null\"/>");
    }
    if (name == "profil" && config_.events.empty()) {
      add_event(config_, {"ITIMER_PROF", kProfilMicroseconds, root.location()});
    }
    if (config_.events.empty()) {
      root.reject(
          "the config lists no event; add one, such as <ps_hwpc_event name=\"task-clock\"/>");
    }
    for (EventRequest& event : config_.events) {
      event.is_declared_native = event.is_declared_native || name == "perfmon";
      if (is_timer && !to_upper(event.name).starts_with("ITIMER_")) {
        fail(
            "{}: the class {} takes ITIMER_PROF, ITIMER_VIRTUAL or ITIMER_REAL; for {}, use "
            "class=\"PAPI\"",
            event.origin, name, event.name);
      }
    }
  }

  const ConfigSearch& search_;
  Config config_;
  Names including_;
  size_t files_ = 0;
};

}  // namespace

Config read_config(const std::string& path, const ConfigSearch& search) {
  return ConfigReader(search).read(path);
}

}  // namespace pskit
