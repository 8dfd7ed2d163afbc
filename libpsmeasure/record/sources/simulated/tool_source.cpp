// Runs the program under the Valgrind tool in simulator/.
#include <fcntl.h>

#include <set>

#include "common/environment.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/sources/simulated/simulated_source.hpp"
#include "libpsmeasure/record/sources/simulated/tool_reader.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

constexpr const char* kLauncher = "simulator/launcher";
// More than the socket can hold. A process that outlives the program may never stop sending.
constexpr size_t kMostPacketsAtOnce = 16384;
constexpr size_t kMostLogBytes = 65536;
constexpr uint64_t kBetweenLooksForKilledNs = 1000000000;

class ToolSource : public Source {
 public:
  ToolSource(const Plan& plan, Clients& clients)
      : plan_(plan),
        pipeline_(plan.scope.split, is_profile() ? plan.events : std::vector<PlannedEvent>(),
                  plan.events.size()),
        reader_(plan, pipeline_, std::bind_front(&Clients::region_of, &clients)) {
    if (is_profile()) pipeline_.processes().read_command_lines();
    if (plan.records_data) pipeline_.find_data(plan);
  }

  void use_regions(RegionLog& regions) override { pipeline_.use_regions(&regions); }
  DataFinder* data_finder() override { return pipeline_.data(); }

  void prepare(Launch& launch) override {
    const std::string launcher = installed_helper(kLauncher).value_or(kLauncher);
    launch.set_variable("VALGRIND_LIB", Launch::preloadable(directory_of(launcher), folder_));
    run_under_valgrind({launcher, "--tool=pskit", "--fair-sched=yes",
                        fmt::format("--log-fd={}", channel_.far_descriptor()),
                        fmt::format("--counters={}", reader_.wanted_counters()),
                        "--caches=" + shapes(), "--by=" + keys()},
                       plan_.program, launch);
  }

  void attach(const Target& target) override {
    channel_.close_far_end();
    first_pid_ = target.pid;
    pipeline_.add_first_thread(target.pid, target.pid);
  }

  std::vector<int> descriptors() const override { return {channel_.descriptor()}; }
  void service() override { drain(monotonic_time() >= next_look_for_killed_); }

  std::string progress() override {
    uint64_t sum = in_taken_tasks_;
    for (const auto& [key, task] : pipeline_.tasks().open()) sum += task.readings.front().value;
    return fmt::format("{} {}", with_commas(sum), plan_.events.front().route.event.name);
  }

  std::vector<Results> take_ended() override {
    std::vector<Results> ended;
    for (TaskState& task : pipeline_.tasks().take_ended()) {
      in_taken_tasks_ += task.readings.front().value;
      ended.push_back(results_of(task, true));
    }
    return ended;
  }

  std::vector<Results> collect(const RunState& state) override {
    drain(true);
    if (state.has_ended && !has_started_) {
      fail("Valgrind did not start the program; {}",
           explain_valgrind_log(logs_[first_pid_]).value_or("its own message is above"));
    }
    std::vector<Results> all;
    for (auto& [key, task] : pipeline_.tasks().open())
      all.push_back(results_of(task, state.has_ended));
    return all;
  }

 private:
  bool is_profile() const { return plan_.mode == Mode::kProfile; }

  std::string shapes() const {
    const CacheGeometry& caches = plan_.simulated_caches;
    std::vector<CacheShape> all = caches.data;
    if (!all.empty()) all.insert(all.begin() + 1, caches.instruction);
    std::string text = std::to_string(caches.line_bytes);
    for (const CacheShape& shape : all)
      text += fmt::format(",{},{}", caches.sets_of(shape), shape.ways);
    return text;
  }

  std::string keys() const {
    std::string text = is_profile() ? "address" : "";
    if (plan_.events.front().callgraph != Callgraph::kNone) text += ",stack";
    return plan_.records_data ? text + ",data" : text;
  }

  void drain(bool looks_for_killed) {
    // Looked at first: whatever a dead process sent is then already in the socket.
    std::vector<pid_t> gone;
    if (looks_for_killed) {
      next_look_for_killed_ = monotonic_time() + kBetweenLooksForKilledNs;
      gone = reader_.processes();
      std::erase_if(gone, [&](pid_t pid) { return !pipeline_.processes().has_gone(pid); });
    }
    for (size_t taken = 0; taken < kMostPacketsAtOnce; ++taken) {
      const auto packet = channel_.receive();
      if (!packet) break;
      if (plan_.scope.includes_children || packet->sender == first_pid_) take(*packet);
    }
    const std::vector<pid_t> unended = gone.empty() ? gone : reader_.processes();
    for (const pid_t pid : gone) {
      if (!std::ranges::binary_search(unended, pid)) continue;
      killed_.insert(pid);
      reader_.end_process(pid);
    }
  }

  void take(const ToolChannel::Packet& packet) {
    const pid_t pid = packet.sender;
    const bool are_records = read_records(packet.bytes, [&](const ToolRecord& record) {
      has_started_ = true;
      reader_.add(pid, record);
      if (record.kind == kRecordProcessEnd && !explain_valgrind_log(logs_[pid]) &&
          changes_in_valgrind_log(logs_[pid]).empty()) {
        logs_.erase(pid);
      }
    });
    if (are_records) return;
    // Changes are told once, near the start, and failures at the end.
    std::string& log = logs_[pid].append(packet.bytes);
    if (log.size() > kMostLogBytes) log.erase(kMostLogBytes / 2, kMostLogBytes / 4);
  }

  Results results_of(TaskState& task, bool is_last) {
    Results results = pipeline_.results_of(task, is_last);
    for (size_t i = 0; i < plan_.events.size(); ++i) {
      CountOrReason total = "the simulator had sent no counts";
      if (task.has_counts) total = Count{task.readings[i].value};
      results.add_count(i, plan_.events[i].route.event, total);
    }
    if (results.task ? killed_.contains(results.task->pid) : !killed_.empty()) {
      results.incomplete =
          "a process was killed with SIGKILL, so its counts lack up to the last second of its "
          "simulation.";
    }
    for (const auto& [pid, log] : logs_) {
      if (results.task && results.task->pid != pid) continue;
      if (auto failure = explain_valgrind_log(log)) results.incomplete = std::move(failure);
      for (const std::string& change : changes_in_valgrind_log(log))
        results.caveats.add(note(change));
    }
    return results;
  }

  const Plan& plan_;
  Pipeline pipeline_;
  ToolReader reader_;
  ToolChannel channel_;
  UniqueFd folder_;
  std::map<pid_t, std::string> logs_;  // of the live processes, and of others that tell something
  std::set<pid_t> killed_;
  pid_t first_pid_ = 0;
  bool has_started_ = false;
  uint64_t in_taken_tasks_ = 0;  // of the first event
  uint64_t next_look_for_killed_ = 0;
};

}  // namespace

Simulator describe_own_tool() {
  Simulator simulator{
      .name = "Valgrind",
      .tool = "pskit",
      .model = "pskit 1",
      .obstacle = {},
      .counters = words("Ir Dr Dw Bc Bu Fd Fs Bcm Bim I1mr I2mr I3mr D1mr D2mr D3mr "
                        "D1mw D2mw D3mw D1md D2md D3md"),
      .is_live = true,
      .for_32_bits = std::make_shared<Simulator>(describe_callgrind())};
  if (!installed_helper(kLauncher)) {
    simulator.obstacle = {"this pskit was built without its own simulator",
                          "build it where Valgrind has its tool libraries"};
  }
  return simulator;
}

std::unique_ptr<Source> make_tool_source(const Plan& plan, Clients& clients) {
  return std::make_unique<ToolSource>(plan, clients);
}

}  // namespace pskit
