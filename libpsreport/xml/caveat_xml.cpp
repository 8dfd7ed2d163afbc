#include "libpsreport/xml/caveat_xml.hpp"

#include <array>
#include <utility>

#include "libpsreport/model/caveat_text.hpp"

namespace pskit {
namespace {

constexpr const char* kRemark = "remark";

// They are no notes, since the first release words the remainder by itself.
constexpr std::array<std::pair<CaveatKind, const char*>, 2> kUnsampledParts = {
    {{CaveatKind::kOtherDomain, "k:other-domain"}, {CaveatKind::kLastPeriods, "k:last-periods"}}};

Caveat read_note(const XmlNode& node) {
  const auto kind = caveat_kind_named(node.attribute("kind").value_or(""));
  // The first release wrote these as plain notes.
  for (const CaveatKind gap : {CaveatKind::kRegionsFull, CaveatKind::kRegionsDamaged}) {
    if (!kind && node.text == sentence_for({gap}, {})) return {gap};
  }
  if (node.attribute("kind") == kRemark) return remark(node.text);
  if (!kind || *kind == CaveatKind::kNote) return note(node.text);
  return {*kind, node.attribute("event").value_or(""),
          node.integer_attribute<uint64_t>("amount").value_or(0),
          node.attribute("reason").value_or("")};
}

}  // namespace

void write_losses(XmlWriter& xml, const Caveats& caveats) {
  xml.attribute("k:lost", caveats.amount_of(CaveatKind::kLost));
  xml.attribute("k:throttled", caveats.amount_of(CaveatKind::kThrottled));
  for (const auto& [kind, attribute] : kUnsampledParts) {
    if (const uint64_t amount = caveats.amount_of(kind)) xml.attribute(attribute, amount);
  }
}

void read_losses(const XmlNode& data, const std::string& event, Caveats& caveats) {
  caveats.add_amount(CaveatKind::kLost, event,
                     data.integer_attribute<uint64_t>("k:lost").value_or(0));
  caveats.add_amount(CaveatKind::kThrottled, event,
                     data.integer_attribute<uint64_t>("k:throttled").value_or(0));
  for (const auto& [kind, attribute] : kUnsampledParts) {
    caveats.add_amount(kind, event, data.integer_attribute<uint64_t>(attribute).value_or(0));
  }
}

void write_caveats(XmlWriter& xml, const Caveats& caveats, const Report& report) {
  // For the first release, which knows no parts but shows any note.
  if (report.execution.part) {
    xml.open("k:note").attribute("kind", name_of(CaveatKind::kPart));
    xml.text(sentence_for({CaveatKind::kPart}, report));
  }
  for (const Caveat& caveat : caveats) {
    switch (caveat.kind) {
      case CaveatKind::kSubstituted:
        xml.open("k:substitution").attribute("requested", caveat.event);
        xml.attribute("used", caveat.replacement).attribute("reason", caveat.reason).close();
        break;
      case CaveatKind::kUnavailable:
        xml.open("k:unavailable").attribute("event", caveat.event);
        if (caveat.place > 0) xml.attribute("k:place", caveat.place);
        xml.attribute("reason", caveat.reason).close();
        break;
      case CaveatKind::kNote:
        xml.open("k:note");
        if (caveat.is_remark) xml.attribute("kind", kRemark);
        xml.text(caveat.reason);
        break;
      case CaveatKind::kLost:
      case CaveatKind::kThrottled:
      case CaveatKind::kOtherDomain:
      case CaveatKind::kLastPeriods:
        break;
      default:
        xml.open("k:note").attribute("kind", name_of(caveat.kind));
        xml.attribute_if("event", caveat.event).attribute("amount", caveat.amount);
        xml.attribute_if("reason", caveat.reason).text(sentence_for(caveat, report));
    }
  }
}

Caveats read_caveats(const XmlNode& data) {
  Caveats caveats;
  for (const XmlNode& node : data.children) {
    if (node.name == "k:substitution") {
      caveats.add(substituted(node.required_attribute("requested"), node.required_attribute("used"),
                              node.required_attribute("reason")));
    } else if (node.name == "k:unavailable") {
      Caveat missing =
          unavailable(node.required_attribute("event"), node.required_attribute("reason"));
      missing.place = node.integer_attribute<size_t>("k:place").value_or(0);
      caveats.add(std::move(missing));
    } else if (node.name == "k:note" && node.attribute("kind") != name_of(CaveatKind::kPart)) {
      caveats.add(read_note(node));
    }
  }
  return caveats;
}

}  // namespace pskit
