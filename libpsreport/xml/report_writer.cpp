#include "libpsreport/xml/report_writer.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "libpsreport/xml/caveat_xml.hpp"
#include "libpsreport/xml/execution_xml.hpp"
#include "libpsreport/xml/region_xml.hpp"
#include "libpsreport/xml/samples_writer.hpp"
#include "libpsreport/xml/times_xml.hpp"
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
  if (method.engine) xml.attribute("k:engine", name_of(method.engine));
  xml.attribute_if("k:config", method.config).attribute_if("k:config-hash", method.config_hash);
  xml.attribute_if("k:given-threshold", method.given_threshold);
  xml.attribute_if("k:model", method.simulation.model);
  if (method.simulation.caches.empty()) return;
  xml.attribute("k:caches", method.simulation.caches);
  xml.attribute("k:line-bytes", method.simulation.line_bytes);
}

void write_formulas(XmlWriter& xml, const Method& method) {
  for (const Metric& metric : method.metrics) {
    xml.open("k:formula").attribute("name", metric.name);
    xml.attribute_if("description", metric.description).attribute_if("meaning", metric.meaning);
    xml.attribute_if("min", metric.min).attribute_if("max", metric.max).text(metric.formula);
  }
}

void write_event(XmlWriter& xml, const Event& event) {
  xml.attribute("type", event.type).attribute("name", event.name);
  xml.attribute("derived", yes_or_no(event.derived));
  xml.attribute_if("k:description", event.description);
  xml.attribute_if("k:definition", event.definition).attribute_if("k:unit", event.unit_name());
  xml.attribute_if("k:precise", event.precision);
}

void write_fraction(XmlWriter& xml, const Count& count) {
  if (count.is_estimate()) xml.attribute("k:measured", count.measured_fraction);
}

void write_counts(XmlWriter& xml, const Report& report) {
  const Method& method = report.method;
  write_class(xml.open("hwpceventdata"), method);
  xml.attribute("domain", method.domain);
  write_engine(xml.attribute("multiplexed", yes_or_no(report.counts()->multiplexed)), method);
  for (const EventCount& entry : report.counts()->events) {
    write_event(xml.open("hwpcevent"), entry.event);
    write_fraction(xml, entry.count);
    if (entry.engine) xml.attribute("k:engine", name_of(entry.engine));
    xml.text(entry.count.value);
  }
  write_caveats(xml, report.caveats, report);
  write_formulas(xml, method);
  xml.close();
}

// PerfSuite says the same of raw and processed profiles, in other elements.
void write_profile(XmlWriter& xml, const Report& report, size_t index) {
  const Method& method = report.method;
  const Profile& profile = *report.profile();
  const Column& column = profile.columns[index];
  const Caveats caveats = report.caveats.for_column(column.event.name);
  if (profile.naming) {
    xml.open("hwpcprofile").attribute("mapper", "binutils");
    xml.attribute_if("k:line-reader", profile.naming->line_reader);
    if (profile.naming->inlines != Inlines::kUnknown) {
      xml.attribute("k:inlines", yes_or_no(profile.naming->inlines == Inlines::kCredited));
    }
  } else {
    write_class(xml.open("hwpcprofiledata"), method);
  }
  write_engine(xml, method);
  write_losses(xml.attribute_if("k:callgraph", std::string(name_of(profile.callgraph))), caveats);
  if (profile.records_data) xml.attribute("k:data", "yes");
  if (profile.records_states) xml.attribute("k:states", "yes");
  if (profile.timeline) write_timeline(xml, *profile.timeline);
  if (column.total) write_fraction(xml.attribute("k:total", column.total->value), *column.total);

  if (profile.naming) {
    write_class(xml.open("hwpcevent"), method);
  } else {
    xml.open("profileinfo").open("profileevent");
  }
  write_event(xml, column.event);
  xml.attribute("domain", method.domain).close();
  xml.element(profile.naming ? "period" : "threshold", column.period);
  xml.element("totalsamples", profile.total_samples(index));
  if (!profile.naming) xml.close();

  write_caveats(xml, caveats, report);
  write_formulas(xml, method);
  write_samples(xml, profile, index);
  xml.close();
}

// Other readers take no heed of namespaces, so it holds none of PerfSuite's elements.
void write_companion(XmlWriter& xml, const Profile& profile) {
  const Column& column = profile.columns.front();
  write_event(xml.open("k:companion"), column.event);
  xml.attribute("period", column.period);
  if (column.total) xml.attribute("k:total", column.total->value);
  write_stacks(xml, profile);
  xml.close();
}

// Beside a profile, regions have the counts of its event alone. The first has its companions' too.
ThreadRegions with_one_event(ThreadRegions thread, const Report& report, size_t column) {
  const std::vector<std::string> events = report.events();
  for (Region& region : thread.regions) {
    std::erase_if(region.counts, [&](const RegionCount& count) {
      return count.event != events[column] &&
             (column > 0 || std::ranges::count(events, count.event) > 0);
    });
  }
  return thread;
}

}  // namespace

std::string report_to_xml(const Report& report, size_t column, const Provenance& provenance) {
  const Profile* profile = report.profile();
  XmlWriter xml;
  if (report.is_processed()) {
    open_root(xml, "hwpcprofilereport", "0.1", provenance);
    xml.element("date", provenance.date).element("hostname", provenance.hostname);
    xml.element("domainname", provenance.domainname).element("username", provenance.username);
  } else {
    open_root(xml, "hwpcreport", "1.0", provenance);
    xml.attribute("mode", profile != nullptr ? "profile" : "count");
  }
  write_execution(xml, report.execution);
  if (profile != nullptr) {
    write_profile(xml, report, column);
  } else {
    write_counts(xml, report);
  }
  if (!report.annotation.empty()) xml.element("annotation", report.annotation);
  for (const ThreadRegions& thread : report.regions) {
    if (profile != nullptr && profile->columns.size() > 1) {
      write_regions(xml, with_one_event(thread, report, column));
    } else {
      write_regions(xml, thread);
    }
  }
  for (const Profile& companion : report.companions) {
    if (column == 0) write_companion(xml, companion);
  }
  if (report.has_calls()) {
    xml.open("k:calls");
    if (report.calls.naming) xml.attribute("k:line-reader", report.calls.naming->line_reader);
    write_stacks(xml, report.calls);
  }
  return xml.finish();
}

void join_documents(size_t count, const std::function<std::string(size_t index)>& document_at,
                    bool are_processed, const Provenance& provenance,
                    const std::function<void(std::string_view)>& write) {
  if (count == 1) return write(document_at(0));
  XmlWriter xml;
  open_root(xml, are_processed ? "multihwpcprofilereport" : "multihwpcreport",
            are_processed ? "0.4" : "1.0", provenance);
  const std::string wrapper = xml.text("").finish();
  const size_t end_tag = wrapper.rfind("</");
  write(wrapper.substr(0, end_tag) + "\n");
  for (size_t index = 0; index < count; ++index) {
    // No value holds a line break, and the first line is the XML declaration.
    const std::string document = document_at(index);
    std::string indented;
    for (size_t start = document.find('\n') + 1; start < document.size();) {
      const size_t end = document.find('\n', start) + 1;
      indented.append("  ").append(document, start, end - start);
      start = end;
    }
    write(indented);
  }
  write(std::string_view(wrapper).substr(end_tag));
}

void refuse_counts_beside_processed_profiles() {
  fail("counts and processed profiles cannot share one XML document; process them separately");
}

std::string reports_to_xml(const std::vector<Report>& reports, const Provenance& provenance) {
  const bool are_processed = std::ranges::any_of(reports, &Report::is_processed);
  std::vector<std::pair<const Report*, size_t>> elements;
  for (const Report& report : reports) {
    if (report.is_processed() != are_processed) refuse_counts_beside_processed_profiles();
    const size_t columns = report.profile() != nullptr ? report.profile()->columns.size() : 1;
    for (size_t column = 0; column < columns; ++column) elements.emplace_back(&report, column);
  }
  const auto document_at = [&](size_t index) {
    return report_to_xml(*elements[index].first, elements[index].second, provenance);
  };
  if (elements.size() == 1) return document_at(0);
  std::string document;
  join_documents(elements.size(), document_at, are_processed, provenance,
                 [&](std::string_view piece) { document += piece; });
  return document;
}

}  // namespace pskit
