#include "libpsreport/xml/report_reader.hpp"

#include "libpsreport/xml/caveat_xml.hpp"
#include "libpsreport/xml/execution_xml.hpp"
#include "libpsreport/xml/region_xml.hpp"
#include "libpsreport/xml/samples_reader.hpp"
#include "libpsreport/xml/typed_xml.hpp"

namespace pskit {
namespace {

bool is_wrapper(const XmlNode& node) {
  return node.name.starts_with("multi") && is_report_element(node.name);
}
bool is_report(const XmlNode& node) { return !is_wrapper(node) && is_report_element(node.name); }

void require_known_format(const XmlNode& node) {
  const int format = node.integer_attribute<int>("k:format").value_or(kFormatVersion);
  if (format > kFormatVersion) {
    node.reject("this report has format {}, and this pskit reads formats up to {}; upgrade pskit",
                format, kFormatVersion);
  }
}

// Kept, each would take a hundred times the bytes that it has in the file.
bool is_never_read(const XmlNode& node, const XmlNode& parent) {
  constexpr size_t kMostEmptyChildren = 64;
  static const std::vector<std::string> names = words(
      "annotation associativity brand cache cacheinfo clockspeed command cpucount cpuidinfo "
      "cpuinfo "
      "cputime date domainname executioninfo file function hostname hwpcevent hwpceventdata "
      "hwpcprofile hwpcprofiledata k:amount k:build k:calls k:companion k:formula k:frame "
      "k:mapping-note "
      "k:note k:object "
      "k:process k:region k:regions k:stack k:substitution k:symbol k:task k:unavailable line "
      "linesize machineinfo memoryinfo module period pid profileevent profileinfo revision size "
      "syspagesize systemtime thread threshold totalsamples username usertime vendor wallclock");
  const bool is_empty = node.attributes.empty() && node.text.empty() && node.children.empty();
  return !std::ranges::binary_search(names, node.name) ||
         (is_empty && parent.children.size() >= kMostEmptyChildren);
}

Event read_event(const XmlNode& node) {
  Event event{node.required_attribute("name"), node.attribute("type").value_or("native"),
              node.attribute("derived") == "yes", node.attribute("k:description").value_or(""),
              node.attribute("k:definition").value_or("")};
  event.set_unit(node.attribute("k:unit").value_or(""));
  event.precision = node.integer_attribute<unsigned>("k:precise");
  return event;
}

std::optional<EngineKind> read_engine(const XmlNode& node) {
  return engine_named(node.attribute("k:engine").value_or(""));
}

Count read_count(const XmlNode& node, std::string_view digits) {
  return {node.integer<uint64_t>(digits), node.real(node.attribute("k:measured").value_or("1"))};
}

// The three kinds of report keep the class and the domain on different elements.
Method read_method(const XmlNode& data, const XmlNode& with_class, const XmlNode& with_domain) {
  Method method;
  method.event_class = with_class.attribute("class").value_or("");
  method.class_version = with_class.attribute("version").value_or("");
  method.domain = with_domain.attribute("domain").value_or("user");
  method.engine = read_engine(data);
  method.config = data.attribute("k:config").value_or("");
  method.config_hash = data.attribute("k:config-hash").value_or("");
  method.given_threshold = data.integer_attribute<uint64_t>("k:given-threshold");
  method.simulation = {data.attribute("k:model").value_or(""),
                       data.attribute("k:caches").value_or(""),
                       data.integer_attribute<uint64_t>("k:line-bytes").value_or(0)};
  for (const XmlNode* node : data.children_named("k:formula")) {
    method.metrics.push_back({node->required_attribute("name"),
                              node->attribute("description").value_or(""), node->text,
                              node->attribute("meaning").value_or(""), node->real_attribute("min"),
                              node->real_attribute("max")});
  }
  return method;
}

void read_counts(const XmlNode& data, Report& report) {
  report.method = read_method(data, data, data);
  report.caveats = read_caveats(data);
  Counts& counts = report.data.emplace<Counts>();
  counts.multiplexed = data.attribute("multiplexed") == "yes";
  for (const XmlNode* node : data.children_named("hwpcevent")) {
    const Event event = read_event(*node);
    // PAPI's own multiplexing can take one estimate from a smaller one.
    if (parse_integer<int64_t>(node->text).value_or(0) < 0) {
      report.caveats.add(
          unavailable(event.name, "the report gives a negative count, " + node->text));
      continue;
    }
    counts.events.push_back({event, read_count(*node, node->text), read_engine(*node)});
  }
}

// Takes reports out of the parser's tree as each one ends.
class ReportCollector {
 public:
  ReportCollector(const std::function<void(Report)>& consume, Times times)
      : consume_(consume), times_(times), samples_(times) {}

  bool consume(const XmlNode& node, const XmlNode& parent) {
    if (samples_.consume(node, parent)) return true;
    if (node.name == "k:companion" && is_report(parent)) return read_companion(node, parent);
    if (is_report(parent) || is_wrapper(parent)) require_known_format(parent);
    if (!is_report(node) || !is_wrapper(parent)) return is_never_read(node, parent);
    add_report(node);
    return true;
  }

  void add_report(const XmlNode& node) {
    Report report;
    report.execution = read_execution(node);
    report.annotation = node.child_text("annotation");
    for (const XmlNode* thread : node.children_named("k:regions")) {
      report.regions.push_back(read_regions(*thread));
    }
    if (const XmlNode* calls = node.child("k:calls")) {
      samples_.take(*calls, calls->attribute("k:line-reader").has_value(), report.calls);
    }
    if (const XmlNode* counts = node.child("hwpceventdata")) {
      read_counts(*counts, report);
    } else if (const XmlNode* raw = node.child("hwpcprofiledata")) {
      read_profile(*raw, false, report);
    } else if (const XmlNode* processed = node.child("hwpcprofile")) {
      read_profile(*processed, true, report);
    } else {
      node.reject("<{}> holds neither counts nor a profile", node.name);
    }
    adopt_companions(report);
    located(node, [&] { validate(report); });
    has_report_ = true;
    consume_(std::move(report));
  }

  bool has_report() const { return has_report_; }

 private:
  bool read_companion(const XmlNode& node, const XmlNode& report) {
    Column column{read_event(node), node.integer<uint64_t>(node.required_attribute("period"))};
    if (const auto total = node.attribute("k:total")) column.total = read_count(node, *total);
    samples_.take(node, report.name == "hwpcprofilereport",
                  companions_.emplace_back(std::vector{column}));
    return true;
  }

  // They were measured and named as the profile was.
  void adopt_companions(Report& report) {
    report.companions = std::exchange(companions_, {});
    if (report.profile() == nullptr) return;
    const Profile& profile = *report.profile();
    for (Profile& companion : report.companions) {
      companion.columns[0].origin = report.method.origin_of(companion.columns[0].total);
      companion.callgraph = profile.callgraph;
      companion.records_data = profile.records_data;
      companion.naming = profile.naming;
    }
  }

  void read_profile(const XmlNode& data, bool is_processed, Report& report) {
    const XmlNode& info = is_processed ? data : data.required_child("profileinfo");
    const XmlNode& event = info.required_child(is_processed ? "hwpcevent" : "profileevent");
    const XmlNode& period = info.required_child(is_processed ? "period" : "threshold");
    report.method = read_method(data, is_processed ? event : data, event);
    Column column{read_event(event), period.integer<uint64_t>(period.text)};
    if (const auto total = data.attribute("k:total")) column.total = read_count(data, *total);
    report.caveats = read_caveats(data);
    column.origin = report.caveats.has(CaveatKind::kThinnedTimes)
                        ? Origin::kScaled
                        : report.method.origin_of(column.total);
    read_losses(data, column.event.name, report.caveats);

    Profile& profile = report.data.emplace<Profile>(std::vector{column});
    profile.callgraph = callgraph_named(data.attribute("k:callgraph").value_or(""));
    profile.records_data = data.attribute("k:data") == "yes";
    profile.records_states = data.attribute("k:states") == "yes";
    if (times_ == Times::kRead) profile.timeline = read_timeline(data);
    samples_.take(data, is_processed, profile);
    const XmlNode* stated = info.child("totalsamples");
    if (stated != nullptr && stated->integer<uint64_t>(stated->text) != profile.total_samples(0)) {
      report.caveats.add(
          note(fmt::format("The report states {} samples but lists {}; shares are of those listed.",
                           stated->text, profile.total_samples(0))));
    }
  }

  const std::function<void(Report)>& consume_;
  Times times_;
  SamplesReader samples_;
  std::vector<Profile> companions_;
  bool has_report_ = false;
};

}  // namespace

void read_reports(const ByteSource& source, const std::string& name,
                  const std::function<void(Report)>& consume, Times times) {
  ReportCollector collector(consume, times);
  const XmlNode root = parse_xml_stream(
      source, name,
      [&](const XmlNode& node, const XmlNode& parent) { return collector.consume(node, parent); });
  require_known_format(root);
  if (is_report(root)) {
    collector.add_report(root);
  } else if (root.name.starts_with("ps_hwpc_")) {
    root.reject(
        "this is a config, not a report; run `psrun -c` with it, and give the file that psrun "
        "writes");
  } else if (root.name == "resourcereport") {
    root.reject("this is a resource report; name its file, uncompressed, to see it");
  } else if (!is_wrapper(root)) {
    root.reject("<{}> is not a counting or profile report; give a file that psrun wrote",
                root.name);
  }
  if (!collector.has_report()) root.reject("<{}> holds no report", root.name);
}

std::vector<Report> reports_in(std::string_view document, const std::string& name) {
  const auto next_bytes = [&](char* buffer, size_t size) {
    const size_t copied = document.copy(buffer, size);
    document.remove_prefix(copied);
    return copied;
  };
  std::vector<Report> reports;
  read_reports(next_bytes, name, [&](Report report) { reports.push_back(std::move(report)); });
  return reports;
}

bool is_report_element(std::string_view name) {
  if (name.starts_with("multi")) name.remove_prefix(5);
  return name == "hwpcreport" || name == "hwpcprofilereport";
}

bool starts_like_a_report(const std::string& path) {
  return is_report_element(root_element_of(start_of_file(path)));
}

}  // namespace pskit
