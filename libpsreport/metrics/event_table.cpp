#include "libpsreport/metrics/event_table.hpp"

#include "common/environment.hpp"
#include "libpsreport/metrics/event_name.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {
namespace {

std::string plain_key(std::string_view name) {
  const std::string key = to_upper(name);
  constexpr std::string_view kPerfPrefix = "PERF::";
  return key.starts_with(kPerfPrefix) ? key.substr(kPerfPrefix.size()) : key;
}

PresetInfo read_preset(const XmlNode& node) {
  PresetInfo preset;
  preset.name = node.required_attribute("name");
  preset.description = node.required_attribute("description");
  preset.synonyms = words(node.attribute("perf").value_or(""));
  preset.nearest = node.attribute("nearest").value_or("");
  for (const XmlNode* alternative : node.children_named("try")) {
    preset.alternatives.push_back(
        {alternative->text, words(alternative->attribute("cpu").value_or("")),
         alternative->integer_attribute<unsigned>("needs-cache-level").value_or(0),
         alternative->attribute("caveat").value_or("")});
  }
  for (const XmlNode* simulated : node.children_named("simulate"))
    preset.simulated.push_back({simulated->text, simulated->attribute("caveat").value_or("")});
  return preset;
}

}  // namespace

EventTable::EventTable(const std::string& path) {
  const XmlNode root = parse_typed_xml_file(path);
  for (const XmlNode& node : root.children) {
    const PresetInfo& preset = presets_.emplace_back(read_preset(node));
    index_.emplace(plain_key(preset.name), presets_.size() - 1);
    for (const std::string& synonym : preset.synonyms) {
      index_.emplace(plain_key(synonym), presets_.size() - 1);
    }
  }
}

EventTable EventTable::load_installed() { return EventTable(installed_xml("data/events.xml")); }

const PresetInfo* EventTable::find(std::string_view name) const {
  const auto found = index_.find(plain_key(name));
  return found == index_.end() ? nullptr : &presets_[found->second];
}

std::string EventTable::key_of(std::string_view name) const {
  const std::string event = split_precision(name).event;
  const PresetInfo* preset = find(event);
  return preset != nullptr ? preset->name : plain_key(event);
}

}  // namespace pskit
