#include "psinv/views.hpp"

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "libpsreport/xml/execution_xml.hpp"
#include "libpsreport/xml/xml_node.hpp"

namespace pskit::psinv {
namespace {

constexpr size_t kIndent = 23;

std::string abilities_text(const std::string& title, const std::vector<Ability>& abilities) {
  std::string text = heading(title);
  const auto add_detail = [&](std::string_view label, const std::string& detail) {
    if (detail.empty()) return;
    text += fmt::format("{:{}}{}: {}\n", "", kIndent, label, wrap(printable(detail), kIndent + 5));
  };
  for (const auto& [name, description, obstacle] : abilities) {
    text += fmt::format("{:<18} {:<3} {}\n", name, yes_or_no(!obstacle), description);
    if (!obstacle) continue;
    add_detail("why", obstacle->reason);
    add_detail("fix", obstacle->fix);
  }
  return text;
}

std::string events_text(const Inventory& inventory) {
  constexpr std::string_view kRow = "{:<26} {:<7} {:<7} {:<9} {}\n";
  std::string text =
      heading("Events") + fmt::format(kRow, "Name", "Source", "Sample", "Simulate", "Description");
  Caveats missing;
  for (const EventState& event : inventory.events) {
    text +=
        fmt::format(kRow, event.name, event.obstacle ? "none" : event.engine,
                    yes_or_no(event.can_be_sampled), yes_or_no(event.can_be_simulated),
                    event.description + (event.definition.empty() ? "" : " = " + event.definition));
    if (event.obstacle) missing.add(unavailable(event.name, event.obstacle->reason));
  }
  for (const std::string& line : sentences_for(missing)) {
    text += "* " + wrap(printable(line), 2) + "\n";
  }
  return text;
}

void write_obstacle(XmlWriter& xml, const std::optional<Obstacle>& obstacle) {
  xml.attribute("works", yes_or_no(!obstacle));
  if (obstacle) xml.attribute("reason", obstacle->reason).attribute_if("fix", obstacle->fix);
}

void write_abilities(XmlWriter& xml, const char* element, const std::vector<Ability>& abilities) {
  for (const auto& [name, description, obstacle] : abilities) {
    write_obstacle(xml.open(element).attribute("name", name), obstacle);
    xml.text(description);
  }
}

}  // namespace

std::string as_text(const Inventory& inventory) {
  return join({facts_text("Machine", machine_facts(inventory.machine)),
               facts_text("System", inventory.system),
               abilities_text("What works here", inventory.abilities),
               abilities_text("Engines", inventory.engines), events_text(inventory),
               inventory.native_events.empty()
                   ? "psinv -p lists every event; psrun --list, the presets.\n"
                   : heading("Native events (papi_native_avail gives their unit masks)") +
                         wrap(join(inventory.native_events, " "), 0) + "\n"},
              "\n");
}

std::string as_xml(const Inventory& inventory) {
  XmlWriter xml;
  xml.open("k:inventory").attribute("xmlns:k", kXmlNamespace).attribute("generator", "psinv");
  xml.attribute("k:format", kFormatVersion);
  write_machine(xml, inventory.machine);
  for (const auto& [label, value] : inventory.system) {
    xml.open("k:setting").attribute("name", label).text(value);
  }
  write_abilities(xml, "k:ability", inventory.abilities);
  write_abilities(xml, "k:engine", inventory.engines);
  for (const EventState& event : inventory.events) {
    write_obstacle(xml.open("k:event").attribute("name", event.name), event.obstacle);
    xml.attribute_if("engine", event.engine).attribute_if("definition", event.definition);
    xml.attribute("samples", yes_or_no(event.can_be_sampled));
    xml.attribute("simulates", yes_or_no(event.can_be_simulated)).text(event.description);
  }
  for (const std::string& name : inventory.native_events) xml.element("k:native", name);
  return xml.finish();
}

}  // namespace pskit::psinv
