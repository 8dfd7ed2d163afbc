#include "libpsreport/xml/typed_xml.hpp"

#include <algorithm>

#include "common/suggest.hpp"

namespace pskit {

void check_vocabulary(const XmlNode& node, const std::vector<std::string>& attributes,
                      const std::vector<std::string>& children) {
  for (const auto& [name, value] : node.attributes) {
    const bool is_schema_hint = contains(name, "XMLSchema-instance:");
    if (is_schema_hint || std::ranges::count(attributes, name) > 0) continue;
    node.reject(
        "<{}> has no attribute '{}'{}", node.name, name,
        suggestion(name, attributes,
                   attributes.empty() ? "remove it" : "it takes " + join(attributes, ", ")));
  }
  for (const XmlNode& child : node.children) {
    if (std::ranges::count(children, child.name) > 0) continue;
    child.reject("<{}> does not belong in <{}>{}", child.name, node.name,
                 suggestion(child.name, children,
                            children.empty() ? fmt::format("close <{}> before it", node.name)
                                             : "it takes <" + join(children, ">, <") + ">"));
  }
}

void refuse_text(const XmlNode& node) {
  if (node.text.empty()) return;
  node.reject("<{}> holds the stray text '{}'; remove it, or put it in <!-- a comment -->",
              node.name, node.text.substr(0, 40));
}

}  // namespace pskit
