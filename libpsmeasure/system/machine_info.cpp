#include "libpsmeasure/system/machine_info.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <map>

#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

using Fields = std::map<std::string, std::string>;

// Only the first CPU's block: on a large machine, reading them all takes milliseconds.
Fields first_cpu(const std::string& root) {
  const UniqueFd fd(::open((root + "/proc/cpuinfo").c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(4096, '\0');
  text.resize(fd ? read_some(fd.get(), text.data(), text.size(), "/proc/cpuinfo") : 0);
  Fields fields;
  for (const std::string& line : split(text.substr(0, text.find("\n\n")), '\n')) {
    const size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    fields.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  return fields;
}

uint64_t number_in(const std::string& path) {
  const std::string text = read_system_file(path);
  return parse_integer<uint64_t>(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

std::vector<Cache> caches_of(const std::string& cpu) {
  std::vector<Cache> caches;
  for (int index = 0;; ++index) {
    const std::string directory = fmt::format("{}/cache/index{}/", cpu, index);
    const auto level = static_cast<unsigned>(number_in(directory + "level"));
    if (level == 0) return caches;
    const Cache cache{to_lower(read_system_file(directory + "type")), level,
                      number_in(directory + "size"), number_in(directory + "coherency_line_size"),
                      number_in(directory + "ways_of_associativity")};

    if (cache.size_kb != 0) caches.push_back(cache);
  }
}

// cpuinfo gives the speed of the moment, so cpufreq's fixed figures come first.
std::optional<double> clock_mhz(const std::string& cpu, Fields& fields) {
  for (const char* name : {"base_frequency", "cpuinfo_max_freq"}) {
    const uint64_t khz = number_in(fmt::format("{}/cpufreq/{}", cpu, name));
    if (khz > 0) return static_cast<double>(khz) / 1000;
  }
  const auto current = parse_real(fields["cpu MHz"]);
  return current > 0 ? current : std::nullopt;
}

void identify_cpu(Fields& fields, Machine& machine) {
  if (fields.contains("CPU implementer")) {
    const std::string& implementer = fields["CPU implementer"];
    machine.vendor = implementer == "0x41" ? "ARM" : "ARM licensee " + implementer;
    machine.cpuid = fmt::format("implementer: {}, part: {}, variant: {}", implementer,
                                fields["CPU part"], fields["CPU variant"]);
    machine.revision = parse_integer<int>(fields["CPU revision"]).value_or(0);
    machine.brand = fmt::format("{} part {}", machine.vendor, fields["CPU part"]);
    return;
  }
  const std::string& vendor = fields["vendor_id"];
  machine.vendor = vendor == "GenuineIntel" ? "Intel" : vendor == "AuthenticAMD" ? "AMD" : vendor;
  machine.cpuid = fmt::format("family: {}, model: {}, stepping: {}", fields["cpu family"],
                              fields["model"], fields["stepping"]);
  machine.revision = parse_integer<int>(fields["stepping"]).value_or(0);
  machine.brand = fields["model name"];
}

}  // namespace

Machine describe_machine(const std::string& root) {
  const std::string cpu = root + "/sys/devices/system/cpu/cpu0";
  Fields fields = first_cpu(root);
  Machine machine;
  identify_cpu(fields, machine);
  machine.mhz = clock_mhz(cpu, fields);
  machine.caches = caches_of(cpu);
  machine.cpu_count = static_cast<unsigned>(online_cpus().size());
  utsname system{};
  ::uname(&system);
  machine.architecture = system.machine;
  machine.page_kb = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE)) / 1024;
  machine.memory_mb =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(machine.page_kb) / 1024;
  return machine;
}

std::vector<int> online_cpus() {
  std::vector<int> cpus = parse_cpu_list(read_system_file("/sys/devices/system/cpu/online"));
  if (!cpus.empty()) return cpus;
  return parse_cpu_list(fmt::format("0-{}", std::max(1L, ::sysconf(_SC_NPROCESSORS_CONF)) - 1));
}

std::vector<int> parse_cpu_list(std::string_view text) {
  std::vector<int> cpus;
  for (const std::string& range : split(text, ',')) {
    const size_t dash = range.find('-');
    const auto first = parse_integer<int>(range.substr(0, dash));
    const auto last =
        dash == std::string::npos ? first : parse_integer<int>(range.substr(dash + 1));
    if (!first || !last) continue;
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace pskit
