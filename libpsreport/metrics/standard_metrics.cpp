#include "libpsreport/metrics/standard_metrics.hpp"

#include "common/environment.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {

StandardMetrics StandardMetrics::load_installed() {
  const std::string path = installed_xml("data/metrics.xml");
  const XmlNode root = parse_typed_xml_file(path);
  StandardMetrics standard;
  for (const XmlNode* node : root.children_named("metric")) {
    for (const XmlNode* formula : node->children_named("formula")) {
      standard.metrics.push_back({node->required_attribute("name"),
                                  node->required_attribute("description"), formula->text,
                                  node->required_child("meaning").text, node->real_attribute("min"),
                                  node->real_attribute("max")});
    }
  }
  for (const XmlNode* node : root.children_named("mismatch")) {
    Mismatch& mismatch = standard.mismatches.emplace_back(
        Mismatch{words(node->required_attribute("names")), {}, node->required_attribute("reason")});
    for (const std::string& text : split(node->required_attribute("defined-with"), ','))
      mismatch.defined_with.emplace_back(trim(text));
  }
  return standard;
}

}  // namespace pskit
