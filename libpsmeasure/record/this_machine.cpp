#include "libpsmeasure/record/this_machine.hpp"

#include <sched.h>

#include <algorithm>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/events/papi_library.hpp"
#include "libpsmeasure/record/sources/kernel/trials.hpp"
#include "libpsmeasure/record/sources/papi/event_set.hpp"
#include "libpsmeasure/record/sources/simulated/simulated_source.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/machine_info.hpp"
#include "libpsmeasure/system/perf_event.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "libpsmeasure/system/refusals.hpp"

namespace pskit {
namespace {

constexpr Encoding kCpuTime{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK};

// Some hypervisors offer counters that never move. Empty where it does not open.
std::optional<bool> counts_something(const Encoding& encoding) {
  perf_event_attr attr = counting_attr(encoding, Start::kNow);
  const UniqueFd fd = open_perf_event(attr, 0, -1);
  if (!fd) return std::nullopt;
  ::sched_yield();
  const Reading reading = read_counter(fd.get());
  return reading.value > 0 || reading.running == 0;
}

}  // namespace

ThisMachine::ThisMachine()
    : machine_(describe_machine()), resolver_(machine_), pmus_(find_core_pmus()) {}

Resolution ThisMachine::resolve(const EventRequest& request, Domain domain) {
  return resolver_.resolve(request, domain);
}

std::string ThisMachine::key_of(const std::string& event_name) {
  return resolver_.table().key_of(event_name);
}

std::optional<Obstacle> ThisMachine::counters_obstacle() {
  if (!std::exchange(has_probed_counters_, true)) counters_obstacle_ = probe_counters();
  return counters_obstacle_;
}

std::optional<Obstacle> ThisMachine::perf_obstacle() {
  return opening_obstacle(kCpuTime, Mode::kCount, pmus_);
}

std::optional<Obstacle> ThisMachine::probe_counters() {
  if (auto obstacle = perf_obstacle()) return obstacle;
  bool opened = false;
  for (const uint64_t event : {PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES}) {
    for (const Encoding& encoding : encodings_by_core({PERF_TYPE_HARDWARE, event}, pmus_)) {
      const auto counts = counts_something(encoding);
      if (counts == true) return std::nullopt;
      opened = opened || counts.has_value();
    }
  }
  return Obstacle{opened ? "this machine's hardware counters count nothing"
                         : "this machine has no hardware counters",
                  "use a physical machine, or a virtual one with its PMU turned on"};
}

std::optional<Obstacle> ThisMachine::kernel_domain_obstacle() {
  Encoding everywhere = kCpuTime;
  everywhere.in_kernel = true;
  return kernel_obstacle(everywhere, Mode::kCount);
}

std::optional<Obstacle> ThisMachine::kernel_obstacle(const Encoding& encoding, Mode mode) {
  if (!encoding.is_software() && counters_obstacle()) return counters_obstacle();
  if (is_unimplemented(encoding, pmus_)) return Obstacle{"this CPU does not implement the event"};
  if (auto obstacle = opening_obstacle(encoding, mode, pmus_)) return obstacle;
  if (encoding.is_software() || can_run_together({encoding})) return std::nullopt;
  return Obstacle{"others hold all the counters that could count it",
                  "ask for the site's monitor to be paused, or for `sysctl kernel.nmi_watchdog=0`"};
}

bool ThisMachine::can_run_together(const std::vector<Encoding>& group) {
  std::vector<Encoding> counted = group;
  for (Encoding& encoding : counted) encoding.precise_ip = 0;
  const auto known = std::ranges::find(tried_groups_, counted, &TriedGroup::first);
  if (known != tried_groups_.end()) return known->second;
  return tried_groups_.emplace_back(counted, group_runs(counted, pmus_)).second;
}

std::optional<std::string> ThisMachine::papi_absence() { return papi::absence(); }

std::optional<Obstacle> ThisMachine::papi_obstacle(const std::vector<std::string>& names,
                                                   Domain domain) {
  try {
    PapiEventSets trial(names, domain, ::getpid());
    if (pmus_.size() > 1 && trial.uses_cpu_counters()) {
      return Obstacle{"PAPI counts on only one of this CPU's kinds of core", "use --engine kernel"};
    }
    trial.start();
    trial.read();
    return std::nullopt;
  } catch (const Error& error) {
    return Obstacle{error.what(), "leave out --engine papi"};
  }
}

const Simulator& ThisMachine::simulator() {
  if (!simulator_) simulator_ = describe_simulator();
  return *simulator_;
}

std::optional<std::string> ThisMachine::unsimulated_instructions(const std::string& executable) {
  return unsupported_instruction_set(executable);
}

ProgramFacts examine_program(const std::string& executable) {
  ProgramFacts facts{.path = executable, .gains_privileges = gains_privileges(executable)};
  const auto is_allocator = [](std::string_view names) {
    return contains(names, "jemalloc") || contains(names, "tcmalloc");
  };
  facts.links_allocator = is_allocator(environment_value("LD_PRELOAD").value_or(""));
  const auto file = ElfFile::open(executable);
  if (!file) return facts;
  facts.is_static = !file->is_dynamic();
  facts.is_32_bit = !file->is_64_bit();
  for (const std::string& name : file->needed_libraries()) {
    if (name.starts_with("libpshwpc")) facts.links_library = true;
    if (is_allocator(name)) facts.links_allocator = true;
    for (const char* runtime : {"libasan.", "libtsan.", "liblsan.", "libclang_rt."}) {
      if (name.starts_with(runtime)) facts.links_sanitizer = true;
    }
    for (const char* runtime : {"libgomp", "libomp", "libiomp"}) {
      if (name.starts_with(runtime)) facts.links_openmp = true;
    }
  }
  return facts;
}

}  // namespace pskit
