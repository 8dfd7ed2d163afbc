#include "psrun/resource_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "common/text.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "libpsreport/xml/execution_xml.hpp"
#include "libpsreport/xml/xml_node.hpp"

namespace pskit::psrun {
namespace {

constexpr double kLoadStep = 0.5;
constexpr std::array kLoadMinutes = {1, 5, 15};

std::string load_at(int64_t step) {
  return fmt::format("{:.1f}", static_cast<double>(step) * kLoadStep);
}

void write_megabytes(XmlWriter& xml, const char* name, std::optional<uint64_t> kilobytes) {
  if (!kilobytes) return;
  xml.open(name).attribute("units", "MB");
  xml.text(fmt::format("{:.2f}", static_cast<double>(*kilobytes) / 1024));
}

}  // namespace

void ResourceMonitor::sample() {
  std::array<double, 3> loads{};
  if (::getloadavg(loads.data(), loads.size()) == loads.size()) {
    ++samples_;
    ++samples_by_load_step_[std::llround(std::floor(loads[0] / kLoadStep))];
    for (size_t i = 0; i < loads.size(); ++i) {
      highest_loads_[i] = std::max(highest_loads_[i], loads[i]);
    }
  }
  // The kernel keeps no peak of virtual memory past a process's end.
  for (const pid_t pid : trees_of({pid_})) {
    const std::string peak = status_field(pid, "VmPeak");
    peak_virtual_kb_ =
        std::max(peak_virtual_kb_, parse_integer<uint64_t>(peak.substr(0, peak.find(' '))));
  }
}

std::string ResourceMonitor::to_xml(const Execution& execution, const Progress& progress) const {
  XmlWriter xml;
  xml.open("resourcereport").attribute("xmlns:k", kXmlNamespace).attribute("version", "0.1");
  xml.attribute("generator", "psrun").attribute("k:format", kFormatVersion);
  xml.attribute_if("k:reason", progress.incomplete);
  xml.element("pid", execution.pid).element("starttime", execution.date);
  xml.open("exitcode").attribute("type", progress.signal ? "signal" : "normal");
  xml.text(progress.signal.value_or(progress.exit_status.value_or(0)));
  xml.open("samples").attribute("frequency", period_seconds_).text(samples_);

  const int64_t steps = samples_ == 0 ? 1 : samples_by_load_step_.rbegin()->first + 1;
  xml.open("loadavgs").attribute("min", load_at(0)).attribute("max", load_at(steps));
  xml.attribute("resolution", kLoadStep).attribute("outofrange", 0);
  for (const auto& [step, samples] : samples_by_load_step_) {
    xml.open("loadavg").attribute("load", load_at(step)).text(samples);
  }
  xml.close().open("maxloads");
  for (size_t i = 0; i < kLoadMinutes.size() && samples_ > 0; ++i) {
    xml.open("maxload").attribute("interval", kLoadMinutes[i]).attribute("unit", "minutes");
    xml.text(fmt::format("{:.2f}", highest_loads_[i]));
  }
  xml.close().open("memoryuse");
  write_megabytes(xml, "maxrss", progress.peak_resident_kb);
  write_megabytes(xml, "maxvm", peak_virtual_kb_);
  xml.close();

  if (const auto& usage = progress.usage) {
    write_cpu_time(xml, usage->cpu);
    xml.open("faults").element("major", usage->major_faults);
    xml.element("minor", usage->minor_faults).close();
  }
  // Linux pages memory out, but never swaps a whole process, which is what this counts.
  xml.element("swaps", 0);
  return xml.finish();
}

}  // namespace pskit::psrun
