#include "libpsreport/xml/xml_node.hpp"

namespace pskit {

std::optional<std::string> XmlNode::attribute(std::string_view key) const {
  for (const auto& [attribute_name, value] : attributes) {
    if (attribute_name == key) return value;
  }
  return std::nullopt;
}

const std::string& XmlNode::required_attribute(std::string_view key) const {
  for (const auto& [attribute_name, value] : attributes) {
    if (attribute_name == key) return value;
  }
  reject("<{}> needs the attribute {}=\"...\"", name, key);
}

const XmlNode* XmlNode::child(std::string_view child_name) const {
  for (const XmlNode& candidate : children) {
    if (candidate.name == child_name) return &candidate;
  }
  return nullptr;
}

const XmlNode& XmlNode::required_child(std::string_view child_name) const {
  const XmlNode* found = child(child_name);
  if (found == nullptr) reject("<{}> needs a <{}> inside it", name, child_name);
  return *found;
}

std::vector<const XmlNode*> XmlNode::children_named(std::string_view child_name) const {
  std::vector<const XmlNode*> found;
  for (const XmlNode& candidate : children) {
    if (candidate.name == child_name) found.push_back(&candidate);
  }
  return found;
}

std::string XmlNode::child_text(std::string_view child_name) const {
  const XmlNode* found = child(child_name);
  return found == nullptr ? "" : found->text;
}

double XmlNode::real(std::string_view digits) const {
  const auto value = parse_real(trim(digits));
  if (!value || *value < 0) reject("<{}> holds '{}' where a number belongs", name, digits);
  return *value;
}

std::optional<double> XmlNode::real_attribute(std::string_view key) const {
  const auto digits = attribute(key);
  if (!digits) return std::nullopt;
  const auto value = parse_real(trim(*digits));
  if (!value) reject("<{}> holds '{}' where a number belongs", name, *digits);
  return value;
}

}  // namespace pskit
