#include "libpsreport/xml/region_xml.hpp"

namespace pskit {

void write_regions(XmlWriter& xml, const ThreadRegions& thread) {
  xml.open("k:regions").attribute("pid", thread.pid).attribute("thread", thread.thread);
  for (const Region& region : thread.regions) {
    xml.open("k:region").attribute("name", region.path.back());
    xml.attribute("depth", region.path.size() - 1).attribute("calls", region.calls);
    xml.attribute_if("ns", region.nanoseconds);
    xml.attribute_if("exclusive-ns", region.exclusive_nanoseconds);
    for (const auto& [event, inclusive, exclusive] : region.counts) {
      xml.open("k:amount").attribute("event", event).attribute("exclusive", exclusive);
      if (inclusive.is_estimate()) xml.attribute("measured", inclusive.measured_fraction);
      xml.text(inclusive.value);
    }
    xml.close();
  }
  xml.close();
}

ThreadRegions read_regions(const XmlNode& node) {
  ThreadRegions thread{node.integer<int64_t>(node.required_attribute("pid")),
                       node.integer<int64_t>(node.required_attribute("thread")),
                       {}};
  std::vector<std::string> path;
  for (const XmlNode* entry : node.children_named("k:region")) {
    const auto depth = entry->integer<size_t>(entry->required_attribute("depth"));
    if (depth > path.size() || depth >= kMaxRegionDepth) {
      entry->reject("a region of depth {} needs a parent, and the limit is {}", depth,
                    kMaxRegionDepth - 1);
    }
    path.resize(depth);
    path.push_back(entry->required_attribute("name"));
    Region& region = thread.regions.emplace_back();
    region.path = path;
    region.calls = entry->integer<uint64_t>(entry->required_attribute("calls"));
    region.nanoseconds = entry->integer_attribute<uint64_t>("ns");
    region.exclusive_nanoseconds = entry->integer_attribute<uint64_t>("exclusive-ns");
    for (const XmlNode* amount : entry->children_named("k:amount")) {
      region.counts.push_back({amount->required_attribute("event"),
                               {amount->integer<uint64_t>(amount->text),
                                amount->real(amount->attribute("measured").value_or("1"))},
                               amount->integer<uint64_t>(amount->required_attribute("exclusive"))});
    }
  }
  return thread;
}

}  // namespace pskit
