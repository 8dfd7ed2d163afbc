#include "libpsreport/xml/execution_xml.hpp"

#include <algorithm>

namespace pskit {
namespace {

std::string fixed(double value, int decimals) { return fmt::format("{:.{}f}", value, decimals); }

void write_caches(XmlWriter& xml, const std::vector<Cache>& caches) {
  if (caches.empty()) return;
  xml.open("cacheinfo").element("levels", std::ranges::max(caches, {}, &Cache::level).level);
  for (const Cache& cache : caches) {
    xml.open("cache").attribute("type", cache.type).attribute("level", cache.level);
    xml.open("size").attribute("units", "KB").text(cache.size_kb);
    xml.open("linesize").attribute("units", "B").text(cache.line_bytes);
    xml.open("associativity").attribute("type", "set").text(cache.ways);
    xml.close();
  }
  xml.close();
}

// PerfSuite leaves out, or words freely, what a CPU does not tell it. That is no reason to refuse
// a report, so a description that is not a number reads as unknown.
template <typename Integer>
Integer described_integer(const XmlNode& parent, std::string_view name) {
  return parse_integer<Integer>(parent.child_text(name)).value_or(0);
}

void read_cpu(const XmlNode& cpu, Machine& machine) {
  machine.vendor = cpu.child_text("vendor");
  machine.brand = cpu.child_text("brand");
  machine.cpuid = cpu.child_text("cpuidinfo");
  machine.revision = described_integer<int>(cpu, "revision");
  if (const auto mhz = parse_real(cpu.child_text("clockspeed")); mhz > 0) machine.mhz = mhz;
  const XmlNode* caches = cpu.child("cacheinfo");
  if (caches == nullptr) return;
  for (const XmlNode* cache : caches->children_named("cache")) {
    machine.caches.push_back({cache->attribute("type").value_or(""),
                              cache->integer_attribute<unsigned>("level").value_or(0),
                              described_integer<uint64_t>(*cache, "size"),
                              described_integer<uint64_t>(*cache, "linesize"),
                              described_integer<uint64_t>(*cache, "associativity")});
  }
}

Machine read_machine(const XmlNode& node) {
  Machine machine;
  machine.architecture = node.attribute("k:architecture").value_or("");
  machine.cpu_count = described_integer<unsigned>(node, "cpucount");
  machine.memory_mb = parse_real(node.child_text("memoryinfo")).value_or(0);
  machine.page_kb = described_integer<uint64_t>(node, "syspagesize");
  if (const XmlNode* cpu = node.child("cpuinfo")) read_cpu(*cpu, machine);
  return machine;
}

void write_clocks(XmlWriter& xml, const Execution& execution) {
  if (const auto& wall = execution.wall_seconds) {
    const auto& mhz = execution.machine.mhz;
    xml.open("wallclock").attribute("units", mhz ? "ticks" : "seconds");
    xml.text(mhz ? fixed(*wall * *mhz * 1e6, 0) : fixed(*wall, 6));
  }
  if (execution.cpu_seconds) write_cpu_time(xml, *execution.cpu_seconds);
}

void read_clocks(const XmlNode& node, Execution& execution) {
  if (const XmlNode* wall = node.child("wallclock")) {
    const double value = wall->real(wall->text);
    if (wall->attribute("units") == "seconds") {
      execution.wall_seconds = value;
    } else if (execution.machine.mhz) {
      execution.wall_seconds = value / (*execution.machine.mhz * 1e6);
    }
  }
  if (const XmlNode* cpu = node.child("cputime")) {
    execution.cpu_seconds = CpuTime{cpu->real(cpu->required_child("usertime").text),
                                    cpu->real(cpu->required_child("systemtime").text)};
  }
}

}  // namespace

void write_machine(XmlWriter& xml, const Machine& machine) {
  xml.open("machineinfo").attribute_if("k:architecture", machine.architecture);
  xml.element("cpucount", machine.cpu_count);
  xml.open("cpuinfo").element("vendor", machine.vendor).element("brand", machine.brand);
  xml.element("cpuidinfo", machine.cpuid).element("revision", machine.revision);
  if (machine.mhz) xml.open("clockspeed").attribute("units", "MHz").text(fixed(*machine.mhz, 3));
  write_caches(xml, machine.caches);
  xml.close();
  xml.open("memoryinfo").attribute("units", "MB").text(fixed(machine.memory_mb, 2));
  xml.open("syspagesize").attribute("units", "KB").text(machine.page_kb);
  xml.close();
}

void write_cpu_time(XmlWriter& xml, const CpuTime& cpu) {
  xml.open("cputime").attribute("units", "seconds");
  xml.element("usertime", fixed(cpu.user, 6)).element("systemtime", fixed(cpu.system, 6)).close();
}

void write_execution(XmlWriter& xml, const Execution& execution) {
  xml.open("executioninfo").attribute_if("k:run", execution.run);
  xml.attribute_if("k:started", execution.started);
  xml.attribute_if("k:rank", execution.rank).attribute_if("k:ranks", execution.ranks);
  xml.attribute_if("k:job", execution.job).attribute_if("k:instance", execution.instance);
  xml.attribute_if("k:exit", execution.exit_status).attribute_if("k:signal", execution.signal);
  if (const auto& part = execution.part)
    xml.attribute("k:from", part->from).attribute("k:to", part->to);
  xml.attribute("k:complete", execution.incomplete ? "no" : "yes");
  xml.attribute_if("k:reason", execution.incomplete);
  xml.element("date", execution.date).element("hostname", execution.hostname);
  xml.element("domainname", execution.domainname);
  xml.element("pid", execution.pid);
  xml.open("thread").attribute_if("k:thread-name", execution.thread_name).text(execution.thread);
  xml.element("username", execution.username);
  xml.open("command").attribute_if("k:executable", execution.executable);
  xml.attribute_if("k:build-id", execution.build_id).attribute_if("k:md5", execution.md5);
  xml.attribute_if("k:command-line", execution.command_line).text(execution.command);
  write_clocks(xml, execution);
  write_machine(xml, execution.machine);
  xml.close();
}

Execution read_execution(const XmlNode& report) {
  const XmlNode& node = report.required_child("executioninfo");
  Execution execution;
  execution.run = node.attribute("k:run").value_or("");
  execution.job = node.attribute("k:job").value_or("");
  execution.instance = node.attribute("k:instance").value_or("");
  execution.started = node.integer_attribute<int64_t>("k:started");
  execution.rank = node.integer_attribute<unsigned>("k:rank");
  execution.ranks = node.integer_attribute<unsigned>("k:ranks");
  execution.exit_status = node.integer_attribute<int>("k:exit");
  execution.signal = node.integer_attribute<int>("k:signal");
  if (const auto to = node.integer_attribute<uint64_t>("k:to"))
    execution.part = {node.integer_attribute<uint64_t>("k:from").value_or(0), *to};
  if (node.attribute("k:complete") == "no") {
    execution.incomplete = node.attribute("k:reason").value_or("the report gives no reason");
  }
  execution.date = node.child_text("date");
  execution.hostname = node.child_text("hostname");
  execution.domainname = node.child_text("domainname");
  execution.username = node.child_text("username");
  execution.pid = described_integer<int64_t>(node, "pid");
  execution.thread = described_integer<int64_t>(node, "thread");
  if (const XmlNode* thread = node.child("thread")) {
    execution.thread_name = thread->attribute("k:thread-name").value_or("");
  }
  if (const XmlNode* command = node.child("command")) {
    execution.command = command->text;
    execution.executable = command->attribute("k:executable").value_or("");
    execution.build_id = command->attribute("k:build-id").value_or("");
    execution.md5 = command->attribute("k:md5").value_or("");
    execution.command_line = command->attribute("k:command-line").value_or("");
  }
  for (const XmlNode* holder : {&report, &node}) {
    if (const XmlNode* machine = holder->child("machineinfo")) {
      execution.machine = read_machine(*machine);
    }
  }
  read_clocks(node, execution);
  return execution;
}

}  // namespace pskit
