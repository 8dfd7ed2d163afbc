#include "psprocess/views/resource_text.hpp"

#include "common/text.hpp"
#include "libpsreport/text/facts.hpp"

namespace pskit::psprocess {

std::string resource_text(const XmlNode& root) {
  // Empty where it was not measured.
  const auto figure = [&](const char* group, const char* name, const auto& text_of) -> std::string {
    const XmlNode* node = root.child(group) != nullptr ? root.child(group)->child(name) : nullptr;
    return node != nullptr ? text_of(std::min(node->real(node->text), 1e12)) : "";
  };
  const auto time = [](double seconds) { return duration_text(seconds * 1e9); };
  const auto size = [](double megabytes) {
    return size_text(static_cast<uint64_t>(megabytes * 0x1p20));
  };
  const auto count = [](double number) { return with_commas(static_cast<uint64_t>(number)); };
  const XmlNode* ending = root.child("exitcode");
  const bool was_killed = ending != nullptr && ending->attribute("type") == "signal";
  return facts_text("Resource Usage",
                    {{"Process", root.child_text("pid")},
                     {"Date", root.child_text("starttime")},
                     {"INCOMPLETE", root.attribute("k:reason").value_or("")},
                     {was_killed ? "Signal" : "Exit status", root.child_text("exitcode")},
                     {"User time", figure("cputime", "usertime", time)},
                     {"System time", figure("cputime", "systemtime", time)},
                     {"Most resident", figure("memoryuse", "maxrss", size)},
                     {"Most virtual", figure("memoryuse", "maxvm", size)},
                     {"Minor faults", figure("faults", "minor", count)},
                     {"Major faults", figure("faults", "major", count)},
                     {"Highest load", figure("maxloads", "maxload", [](double load) {
                        return fmt::format("{:.2f}", load);
                      })}});
}

}  // namespace pskit::psprocess
