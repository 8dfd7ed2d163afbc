// Runs the program under callgrind, where our own tool was not built or cannot run it.
#include <sys/stat.h>

#include <algorithm>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/sources/simulated/dump_directory.hpp"
#include "libpsmeasure/record/sources/simulated/simulated_source.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "libpsmeasure/system/elf_file.hpp"

namespace pskit {
namespace {

std::vector<std::vector<Term>> terms_of(const std::vector<PlannedEvent>& events) {
  std::vector<std::vector<Term>> terms;
  terms.reserve(events.size());
  for (const PlannedEvent& event : events) terms.push_back(event.route.terms);
  for (std::vector<Term>& sum : terms) {
    for (Term& term : sum) {
      if (cache_level_of(term.name) > 1) term.name[1] = 'L';  // the last level
    }
  }
  return terms;
}

std::string cache_option(std::string_view name, const CacheShape& shape, uint64_t line_bytes) {
  return fmt::format("--{}={},{},{}", name, shape.bytes, shape.ways, line_bytes);
}

class CallgrindSource : public Source {
 public:
  CallgrindSource(const Plan& plan, Clients& clients)
      : events_(plan.events),
        mode_(plan.mode),
        caches_(plan.simulated_caches),
        scope_(plan.scope),
        program_(plan.program),
        clients_(clients),
        dumps_(terms_of(events_),
               mode_ == Mode::kProfile || scope_.split != Split::kNone || !scope_.includes_children,
               clients.memory() != nullptr && clients.memory()->requests().dumps_counts) {}

  void prepare(Launch& launch) override {
    use_copy_if_needed(launch);
    std::vector<std::string> command = {find_in_path("valgrind").value_or("valgrind"),
                                        "--tool=callgrind"};
    if (!caches_.data.empty()) {
      const uint64_t line = caches_.line_bytes;
      command.insert(command.end(),
                     {"--cache-sim=yes", cache_option("I1", caches_.instruction, line),
                      cache_option("D1", caches_.data.front(), line),
                      cache_option("LL", caches_.data.back(), line)});
    } else if (uses_any_counter(events_, {"D"})) {
      command.emplace_back("--cache-sim=yes");
    }
    if (uses_any_counter(events_, {"B"})) command.emplace_back("--branch-sim=yes");
    for (std::string& option : dumps_.valgrind_options()) command.push_back(std::move(option));
    // Valgrind would ask those servers about each library.
    if (launch.variable("DEBUGINFOD_URLS")) launch.set_variable("DEBUGINFOD_URLS", "");
    run_under_valgrind(std::move(command), program_, launch);
  }

  void attach(const Target& target) override { first_pid_ = target.pid; }
  std::vector<int> descriptors() const override { return {dumps_.descriptor()}; }
  void service() override { dumps_.read_closed_dumps(); }

  std::vector<Results> collect(const RunState& state) override {
    if (!state.has_ended) return {};  // Valgrind holds the counts until then
    dumps_.read_the_rest();
    auto& processes = dumps_.processes();
    if (!processes.contains(first_pid_))
      fail("Valgrind did not start the program; its own message is above");
    if (scope_.split == Split::kNone) {
      return {results_of(scope_.includes_children ? 0 : first_pid_)};
    }
    std::vector<Results> all;
    for (const auto& [pid, process] : processes) {
      if (!scope_.includes_children && pid != first_pid_) continue;
      Task& task = all.emplace_back(results_of(pid)).task.emplace();
      task.key = pid == first_pid_ ? 0 : static_cast<uint64_t>(pid);
      task.pid = pid;
      task.name = identity_of(pid, process).name();
      task.has_ended = process.has_ended;
    }
    return all;
  }

 private:
  void use_copy_if_needed(Launch& launch) {
    const std::string directory = dumps_.path() + "/copy";
    ::mkdir(directory.c_str(), 0700);
    const std::string copy = directory + "/" + base_name(launch.path);
    if (!copy_without_clang_dwarf(launch.path, copy)) return;
    copy_ = copy;
    original_ = real_path(launch.path);
    launch.arguments.front() = copy;
    // The copy's $ORIGIN is the wrong directory.
    std::vector<std::string> search = split(launch.variable("LD_LIBRARY_PATH").value_or(""), ':');
    for (const std::string& entry : split(ElfFile::open(original_).value().run_path(), ':')) {
      for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
        if (entry.starts_with(origin))
          search.push_back(directory_of(original_) + entry.substr(origin.size()));
      }
    }
    if (!search.empty()) launch.set_variable("LD_LIBRARY_PATH", join(search, ":"));
  }

  // `pid` 0 stands for all processes.
  Results results_of(pid_t pid) {
    Results results;
    describe_gaps(pid, results);
    SampleBook book(events_);
    std::vector<uint64_t> totals(events_.size());
    bool has_counts = false;
    for (const auto& [own_pid, process] : dumps_.processes()) {
      if ((pid != 0 && own_pid != pid) || !process.has_dump) continue;
      has_counts = true;
      add_to(totals, process.totals);
      for (const auto& [node, counts] : process.by_region)
        add_to(results.region_counts[node], counts);
      if (mode_ == Mode::kProfile) book_counts(own_pid, process, book);
    }

    if (mode_ == Mode::kProfile) results.sampled.resize(events_.size());
    results.samples = book.snapshot(true);
    results.modules = modules_;
    for (size_t i = 0; i < events_.size(); ++i) {
      CountOrReason total = "Valgrind wrote no counts";
      if (has_counts) total = Count{totals[i]};
      results.add_count(i, events_[i].route.event, total);
    }
    return results;
  }

  void add_to(std::vector<uint64_t>& by_event, const CallgrindTotals& counts) const {
    by_event.resize(events_.size());
    for (size_t i = 0; i < by_event.size(); ++i) by_event[i] += counts.total(i);
  }

  TrackedProcess identity_of(pid_t pid, const DumpDirectory::Process& process) const {
    TrackedProcess identity{static_cast<uint64_t>(pid), pid};
    std::vector<std::string> command = words(process.command);
    if (command.empty()) return identity;
    if (command.front() == copy_) command.front() = original_;
    identity.comm = base_name(command.front());
    identity.set_arguments(std::move(command));
    return identity;
  }

  void book_counts(pid_t pid, const DumpDirectory::Process& process, SampleBook& book) {
    const auto identity = std::make_shared<TrackedProcess>(identity_of(pid, process));
    CompletedSample sample;
    sample.thread =
        std::make_shared<TrackedThread>(TrackedThread{identity->serial, 0, 0, "", identity});
    for (; sample.event < events_.size(); ++sample.event) book_event(process, sample, book);
  }

  // The count at each address is booked as one sample of that weight.
  void book_event(const DumpDirectory::Process& process, CompletedSample sample, SampleBook& book) {
    const size_t event = sample.event;
    for (const auto& [object, addresses] : process.totals.by_object(event)) {
      const uint32_t module = module_of(object, process.totals);
      const auto add = [&](uint64_t address, uint64_t count, const std::string& region) {
        sample.stack = {{module, address}};
        sample.weight = count;
        sample.region = region;
        if (count > 0) book.add(sample, *modules_);
      };
      CallgrindTotals::ByAddress outside = addresses;
      for (const auto& [node, totals] : process.by_region) {
        const std::string region = clients_.region_of(node);
        const auto inside = totals.by_object(event).find(object);
        if (region.empty() || inside == totals.by_object(event).end()) continue;
        for (const auto& [address, count] : inside->second) {
          add(address, count, region);
          outside[address] -= count;
        }
      }
      for (const auto& [address, count] : outside) add(address, count, "");
    }
  }

  void describe_gaps(pid_t pid, Results& results) {
    uint64_t processes = 0;
    uint64_t unfinished = 0;
    for (const auto& [own_pid, process] : dumps_.processes()) {
      if (own_pid == 0) continue;
      ++processes;
      if (pid != 0 && own_pid != pid) continue;
      if (process.failure) results.incomplete = process.failure;
      for (const std::string& change : process.changes) results.caveats.add(note(change));
      if (!process.has_ended) ++unfinished;
    }
    if (!results.incomplete && unfinished + dumps_.overwritten_dumps() > 0) {
      results.incomplete =
          "Valgrind writes a process's counts as it exits, so those of a process that was killed "
          "with SIGKILL, or is still running, are missing.";
    }
    if (processes > 1 && !dumps_.saw_fork()) {
      results.incomplete =
          "the program forked without libc's fork, or is static and stripped, so each child's "
          "counts repeat its parent's.";
    }
    if (dumps_.saw_fork_or_exec_beside_threads()) {
      results.caveats.add(note(
          "A program with regions and threads called fork or exec. A child's counts may repeat "
          "those of its parent's other threads, and an exec may lose them."));
    }
    if (!copy_.empty()) {
      results.caveats.add(note(
          "Valgrind may abort on clang's DWARF 5, so it ran a copy of the program without that, "
          "from a temporary directory. Build with -gdwarf-4 to run the original."));
    }
  }

  uint32_t module_of(const std::string& object, const CallgrindTotals& totals) {
    if (object == CallgrindTotals::kNoObject) return ModuleTable::kUnknown;
    return modules_->add_linked(object == copy_ ? original_ : object, totals.functions_of(object));
  }

  std::vector<PlannedEvent> events_;
  Mode mode_;
  CacheGeometry caches_;
  Scope scope_;
  ProgramFacts program_;
  Clients& clients_;
  DumpDirectory dumps_;
  std::shared_ptr<ModuleTable> modules_ = std::make_shared<ModuleTable>();
  pid_t first_pid_ = 0;
  std::string copy_;
  std::string original_;
};

}  // namespace

Simulator describe_callgrind() {
  Simulator simulator{
      .name = "Valgrind",
      .tool = "callgrind",
      .model = "callgrind",
      .obstacle = {},
      .counters = words("Ir Dr Dw Bc Bi Bcm Bim I1mr I2mr I3mr D1mr D2mr D3mr D1mw D2mw D3mw"),
      .has_two_caches = true};
  if (!find_in_path("valgrind")) {
    simulator.obstacle = {"Valgrind is not installed", "install it (apt install valgrind)"};
  }
  return simulator;
}

std::unique_ptr<Source> make_callgrind_source(const Plan& plan, Clients& clients) {
  return std::make_unique<CallgrindSource>(plan, clients);
}

}  // namespace pskit
