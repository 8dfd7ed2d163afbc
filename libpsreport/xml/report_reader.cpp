#include "libpsreport/xml/report_reader.hpp"

#include "libpsreport/xml/code_xml.hpp"
#include "libpsreport/xml/execution_xml.hpp"
#include "libpsreport/xml/region_xml.hpp"
#include "libpsreport/xml/xml_parser.hpp"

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

Event read_event(const XmlNode& node) {
  return {node.required_attribute("name"),
          node.attribute("type").value_or("native"),
          node.attribute("derived") == "yes",
          node.attribute("k:description").value_or(""),
          node.attribute("k:definition").value_or(""),
          node.attribute("k:unit").value_or("")};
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
  method.engine = data.attribute("k:engine").value_or("");
  method.config = data.attribute("k:config").value_or("");
  method.config_hash = data.attribute("k:config-hash").value_or("");
  for (const XmlNode& node : data.children) {
    if (node.name == "k:substitution") {
      method.substitutions.push_back({node.required_attribute("requested"),
                                      node.required_attribute("used"),
                                      node.required_attribute("reason")});
    } else if (node.name == "k:unavailable") {
      method.unavailable.push_back(
          {node.required_attribute("event"), node.required_attribute("reason")});
    } else if (node.name == "k:note") {
      method.notes.push_back(node.text);
    }
  }
  return method;
}

Counts read_counts(const XmlNode& data, Method& method) {
  Counts counts;
  counts.multiplexed = data.attribute("multiplexed") == "yes";
  for (const XmlNode* node : data.children_named("hwpcevent")) {
    const Event event = read_event(*node);
    // PAPI's own multiplexing can take one estimate from a smaller one.
    if (parse_integer<int64_t>(node->text).value_or(0) < 0) {
      method.unavailable.push_back(
          {event.name, "the report gives a negative count, " + node->text});
      continue;
    }
    counts.events.push_back(
        {event, read_count(*node, node->text), node->attribute("k:engine").value_or("")});
  }
  for (const XmlNode* node : data.children_named("k:formula")) {
    counts.metrics.push_back({node->required_attribute("name"),
                              node->attribute("description").value_or(""), node->text});
  }
  return counts;
}

Profile read_sampling(const XmlNode& data, const XmlNode& event, const XmlNode& threshold) {
  Profile profile;
  profile.event = read_event(event);
  profile.threshold = threshold.integer<uint64_t>(threshold.text);
  profile.callgraph = data.attribute("k:callgraph").value_or("");
  profile.lost = data.integer_attribute<uint64_t>("k:lost").value_or(0);
  profile.throttled = data.integer_attribute<uint64_t>("k:throttled").value_or(0);
  if (const auto total = data.attribute("k:total")) profile.total = read_count(data, *total);
  return profile;
}

void check_stated_total(const XmlNode& holder, const Profile& profile, Method& method) {
  const XmlNode* stated = holder.child("totalsamples");
  if (stated == nullptr || stated->integer<uint64_t>(stated->text) == profile.total_samples())
    return;
  method.notes.push_back(
      fmt::format("The report states {} samples but lists {}; shares are of those listed.",
                  stated->text, profile.total_samples()));
}

// Takes reports out of the parser's tree as each one ends.
class ReportCollector {
 public:
  bool consume(const XmlNode& node, const XmlNode& parent) {
    if (code_.consume(node, parent)) return true;
    if (is_report(parent) || is_wrapper(parent)) require_known_format(parent);
    if (!is_report(node) || !is_wrapper(parent)) return false;
    add_report(node);
    return true;
  }

  void add_report(const XmlNode& node) {
    Report& report = reports_.emplace_back();
    report.execution = read_execution(node);
    report.annotation = node.child_text("annotation");
    for (const XmlNode* thread : node.children_named("k:regions"))
      report.regions.push_back(read_regions(*thread));
    if (const XmlNode* calls = node.child("k:calls")) {
      report.calls = code_.take(*calls, calls->attribute("k:line-reader").has_value());
    }
    if (const XmlNode* counts = node.child("hwpceventdata")) {
      report.method = read_method(*counts, *counts, *counts);
      report.data = read_counts(*counts, report.method);
    } else if (const XmlNode* raw = node.child("hwpcprofiledata")) {
      read_raw_profile(*raw, report);
    } else if (const XmlNode* processed = node.child("hwpcprofile")) {
      read_processed_profile(*processed, report);
    } else {
      node.reject("<{}> holds neither counts nor a profile", node.name);
    }
  }

  std::vector<Report> take_reports() { return std::move(reports_); }

 private:
  void read_raw_profile(const XmlNode& data, Report& report) {
    const XmlNode& info = data.required_child("profileinfo");
    const XmlNode& event = info.required_child("profileevent");
    report.method = read_method(data, data, event);
    Profile profile = read_sampling(data, event, info.required_child("threshold"));
    static_cast<CodeSamples&>(profile) = code_.take(data, false);
    check_stated_total(info, profile, report.method);
    report.data = std::move(profile);
  }

  void read_processed_profile(const XmlNode& data, Report& report) {
    const XmlNode& event = data.required_child("hwpcevent");
    report.method = read_method(data, event, event);
    Profile profile = read_sampling(data, event, data.required_child("period"));
    static_cast<CodeSamples&>(profile) = code_.take(data, true);
    check_stated_total(data, profile, report.method);
    report.data = std::move(profile);
  }

  CodeSamplesReader code_;
  std::vector<Report> reports_;
};

}  // namespace

std::vector<Report> read_reports(int fd, const std::string& name) {
  return read_reports([&](char* buffer, size_t size) { return read_some(fd, buffer, size, name); },
                      name);
}

std::vector<Report> read_reports(const ByteSource& source, const std::string& name) {
  ReportCollector collector;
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
  } else if (!is_wrapper(root)) {
    root.reject("<{}> is not a counting or profile report; give a file that psrun wrote",
                root.name);
  }
  std::vector<Report> reports = collector.take_reports();
  if (reports.empty()) root.reject("<{}> holds no report", root.name);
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
