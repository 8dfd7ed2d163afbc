// What a region's begin and end cost, beside two bare reads of the same counters.
// Usage: regions EVENT...; bench/regions builds it, and runs it under psrun.
#include <benchmark/benchmark.h>
#include <linux/perf_event.h>
#include <pshwpc.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "libpshwpc/user_page.hpp"

namespace {

// One group, read in the cheapest way that the kernel allows.
class BareCounters {
 public:
  bool open(const std::string& name) {
    static const std::map<std::string, std::pair<uint32_t, uint64_t>> known = {
        {"page-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}},
        {"task-clock", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK}},
        {"cycles", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}},
        {"instructions", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS}}};
    perf_event_attr attr{};
    attr.size = sizeof attr;
    attr.type = known.at(name).first;
    attr.config = known.at(name).second;
#ifdef __aarch64__
    attr.config1 = attr.type == PERF_TYPE_HARDWARE ? 2 : 0;  // asks for access from user code
#endif
    attr.exclude_kernel = attr.exclude_hv = 1;
    attr.disabled = leader_ < 0;
    attr.read_format = PERF_FORMAT_GROUP;
    const auto fd = static_cast<int>(::syscall(SYS_perf_event_open, &attr, 0, -1, leader_, 0));
    if (leader_ < 0) leader_ = fd;
    void* page = ::mmap(nullptr, 4096, PROT_READ, MAP_SHARED, fd, 0);
    pages_.push_back(static_cast<perf_event_mmap_page*>(page));
    return page != MAP_FAILED;
  }

  void start() const { ::ioctl(leader_, PERF_EVENT_IOC_ENABLE, 0); }
  void stop() const { ::ioctl(leader_, PERF_EVENT_IOC_DISABLE, 0); }
  bool is_empty() const { return pages_.empty(); }
  bool uses_rdpmc() const {
    return pages_.front()->cap_user_rdpmc != 0 && pages_.front()->index != 0;
  }

  void read() const {
    if (!uses_rdpmc()) {
      std::array<uint64_t, 8> values;
      benchmark::DoNotOptimize(::syscall(SYS_read, leader_, values.data(), sizeof values));
      return;
    }
    for (const perf_event_mmap_page* page : pages_) {
      benchmark::DoNotOptimize(pskit::api::read_user_page(*page, pskit::api::Times::kUnwanted));
    }
  }

 private:
  int leader_ = -1;
  std::vector<perf_event_mmap_page*> pages_;
};

BareCounters bare;

void two_bare_reads(benchmark::State& state) {
  bare.start();
  for ([[maybe_unused]] auto pass : state) {
    bare.read();
    bare.read();
  }
  state.SetLabel(bare.uses_rdpmc() ? "rdpmc" : "read");
  bare.stop();
}

void one_region(benchmark::State& state) {
  for ([[maybe_unused]] auto pass : state) {
    ps_hwpc_region_begin("collector");
    ps_hwpc_region_end("collector");
  }
}

// No two in a row are the same, so each is looked up by its hash.
void one_of_four_regions(benchmark::State& state) {
  constexpr std::array kNames = {"mark", "sweep", "compact", "finalize"};
  size_t turn = 0;
  for ([[maybe_unused]] auto pass : state) {
    const char* name = kNames[turn++ % kNames.size()];
    ps_hwpc_region_begin(name);
    ps_hwpc_region_end(name);
  }
}

// Only this one is instrumented.
extern "C" void empty_function();

void counted_call(benchmark::State& state) {
  for ([[maybe_unused]] auto pass : state) empty_function();
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) {
    if (bare.open(argv[i])) continue;
    std::perror(argv[i]);
    return 1;
  }
  if (!bare.is_empty()) benchmark::RegisterBenchmark("two_bare_reads", two_bare_reads);
  benchmark::RegisterBenchmark("one_region", one_region);
  benchmark::RegisterBenchmark("one_of_four_regions", one_of_four_regions);
  benchmark::RegisterBenchmark("counted_call", counted_call);
  benchmark::RunSpecifiedBenchmarks();
}
