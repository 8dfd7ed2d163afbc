#include "libpsreport/xml/report_writer.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "libpsreport/xml/code_xml.hpp"
#include "libpsreport/xml/execution_xml.hpp"
#include "libpsreport/xml/region_xml.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {
namespace {

void open_root(XmlWriter& xml, const char* name, const char* version,
               const Provenance& provenance) {
  xml.open(name).attribute("xmlns:k", kXmlNamespace).attribute("version", version);
  xml.attribute("generator", provenance.generator).attribute("k:format", kFormatVersion);
}

void write_class(XmlWriter& xml, const Method& method) {
  xml.attribute("class", method.event_class).attribute_if("version", method.class_version);
}

void write_engine(XmlWriter& xml, const Method& method) {
  xml.attribute_if("k:engine", method.engine).attribute_if("k:config", method.config);
  xml.attribute_if("k:config-hash", method.config_hash);
}

void write_caveats(XmlWriter& xml, const Method& method) {
  for (const Substitution& substitution : method.substitutions) {
    xml.open("k:substitution").attribute("requested", substitution.requested);
    xml.attribute("used", substitution.used).attribute("reason", substitution.reason).close();
  }
  for (const Unavailable& missing : method.unavailable) {
    xml.open("k:unavailable").attribute("event", missing.event);
    xml.attribute("reason", missing.reason).close();
  }
  for (const std::string& note : method.notes) xml.element("k:note", note);
}

void write_event(XmlWriter& xml, const Event& event) {
  xml.attribute("type", event.type).attribute("name", event.name);
  xml.attribute("derived", yes_or_no(event.derived));
  xml.attribute_if("k:description", event.description);
  xml.attribute_if("k:definition", event.definition).attribute_if("k:unit", event.unit);
}

void write_fraction(XmlWriter& xml, const Count& count) {
  if (count.is_estimate()) xml.attribute("k:measured", count.measured_fraction);
}

void write_counts(XmlWriter& xml, const Method& method, const Counts& counts) {
  write_class(xml.open("hwpceventdata"), method);
  xml.attribute("domain", method.domain).attribute("multiplexed", yes_or_no(counts.multiplexed));
  write_engine(xml, method);
  for (const EventCount& entry : counts.events) {
    write_event(xml.open("hwpcevent"), entry.event);
    write_fraction(xml, entry.count);
    xml.attribute_if("k:engine", entry.engine).text(entry.count.value);
  }
  write_caveats(xml, method);
  for (const Metric& metric : counts.metrics) {
    xml.open("k:formula").attribute("name", metric.name);
    xml.attribute_if("description", metric.description).text(metric.formula);
  }
  xml.close();
}

void write_sampling_outcome(XmlWriter& xml, const Method& method, const Profile& profile) {
  write_engine(xml, method);
  xml.attribute_if("k:callgraph", profile.callgraph);
  xml.attribute("k:lost", profile.lost).attribute("k:throttled", profile.throttled);
  if (profile.total) write_fraction(xml.attribute("k:total", profile.total->value), *profile.total);
}

void write_raw_profile(XmlWriter& xml, const Method& method, const Profile& profile) {
  write_class(xml.open("hwpcprofiledata"), method);
  write_sampling_outcome(xml, method, profile);
  write_event(xml.open("profileinfo").open("profileevent"), profile.event);
  xml.attribute("domain", method.domain).close();
  xml.element("threshold", profile.threshold).element("totalsamples", profile.total_samples());
  xml.close();
  write_caveats(xml, method);
  write_code_samples(xml, profile);
  xml.close();
}

void write_processed_profile(XmlWriter& xml, const Method& method, const Profile& profile) {
  xml.open("hwpcprofile").attribute("mapper", "binutils");
  xml.attribute_if("k:line-reader", profile.source->line_reader);
  write_sampling_outcome(xml, method, profile);
  write_class(xml.open("hwpcevent"), method);
  write_event(xml, profile.event);
  xml.attribute("domain", method.domain).close();
  xml.element("period", profile.threshold).element("totalsamples", profile.total_samples());
  write_caveats(xml, method);
  write_code_samples(xml, profile);
  xml.close();
}

void write_report(XmlWriter& xml, const Report& report, const Provenance& provenance) {
  const auto* profile = std::get_if<Profile>(&report.data);
  if (is_processed(report)) {
    open_root(xml, "hwpcprofilereport", "0.1", provenance);
    xml.element("date", provenance.date).element("hostname", provenance.hostname);
    xml.element("domainname", provenance.domainname).element("username", provenance.username);
  } else {
    open_root(xml, "hwpcreport", "1.0", provenance);
    xml.attribute("mode", profile != nullptr ? "profile" : "count");
  }
  write_execution(xml, report.execution);
  if (profile == nullptr) {
    write_counts(xml, report.method, std::get<Counts>(report.data));
  } else if (profile->source) {
    write_processed_profile(xml, report.method, *profile);
  } else {
    write_raw_profile(xml, report.method, *profile);
  }
  if (!report.annotation.empty()) xml.element("annotation", report.annotation);
  for (const ThreadRegions& thread : report.regions) write_regions(xml, thread);
  if (!report.calls.is_empty()) {
    xml.open("k:calls");
    if (report.calls.source) xml.attribute("k:line-reader", report.calls.source->line_reader);
    write_code_samples(xml, report.calls);
    xml.close();
  }
  xml.close();
}

}  // namespace

std::string reports_to_xml(const std::vector<Report>& reports, const Provenance& provenance) {
  const bool processed = std::ranges::any_of(reports, is_processed);
  if (processed && !std::ranges::all_of(reports, is_processed)) {
    fail("counts and processed profiles cannot share one XML document; process them separately");
  }
  XmlWriter xml;
  if (reports.size() != 1) {
    open_root(xml, processed ? "multihwpcprofilereport" : "multihwpcreport",
              processed ? "0.4" : "1.0", provenance);
  }
  for (const Report& report : reports) write_report(xml, report, provenance);
  return xml.finish();
}

}  // namespace pskit
