#include "libpsmeasure/record/session.hpp"

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/data/data_finder.hpp"
#include "libpsmeasure/record/sources/kernel/kernel_source.hpp"
#include "libpsmeasure/record/sources/papi/papi_source.hpp"
#include "libpsmeasure/record/sources/simulated/simulated_source.hpp"
#include "libpsmeasure/record/sources/timer/timer_source.hpp"
#include "libpsmeasure/record/sources/timer/watching_source.hpp"
#include "libpsmeasure/record/unwind/frame_rules.hpp"
#include "libpsreport/model/companions.hpp"

namespace pskit {
namespace {

std::unique_ptr<Source> make_source(EngineKind kind, const Plan& plan,
                                    const std::vector<PlannedEvent>& events, Clients& clients) {
  if (kind == EngineKind::kPapi) return make_papi_source(plan, events);
  if (kind == EngineKind::kKernel) return make_kernel_source(plan, events);
  if (kind == EngineKind::kTimer && plan.is_attaching) return make_watching_source(plan);
  if (kind == EngineKind::kTimer) return make_timer_source(plan, events);
  return make_simulated_source(plan, clients);
}

Execution execution_of(const Task& task, Execution run) {
  if (task.key != 0) {
    run.exit_status.reset();
    run.signal.reset();
  }
  if (task.pid != run.pid) {
    run.command = task.name;
    if (task.executable != run.executable || !task.build_id.empty()) run.build_id = task.build_id;
    run.executable = task.executable;
    run.command_line.clear();
    run.md5.clear();
  }
  if (task.has_ended) run.incomplete.reset();
  run.pid = task.pid;
  run.thread = task.thread;
  run.thread_name = task.thread_name;
  run.wall_seconds = task.wall_seconds;
  run.cpu_seconds = task.cpu_seconds;
  return run;
}

// A profile shows for itself what the other threads did meanwhile.
void note_lone_regions(const Plan& plan, Report& report) {
  if (plan.mode != Mode::kCount || !plan.program.links_openmp || report.regions.size() != 1) return;
  report.caveats.add(note(
      "A region covers only the thread that opened it, and not OpenMP's others. Open it inside the "
      "parallel region, or take a profile, which shows the whole process beside the thread."));
}

}  // namespace

Session::Session(const Config& config, const Plan& plan)
    : plan_(plan),
      blank_(blank_report(config, plan)),
      clients_(ThreadEvents(plan, find_core_pmus()), Sharing::kShared,
               is_simulated() && (plan.program.links_library || plan.simulator.is_live)) {
  for (const EngineKind kind :
       {EngineKind::kKernel, EngineKind::kTimer, EngineKind::kSimulated, EngineKind::kPapi}) {
    std::vector<PlannedEvent> events = plan.events;
    std::erase_if(events, [&](const PlannedEvent& event) { return event.engine != kind; });
    if (!events.empty() || kind == plan.engine)
      sources_.push_back(make_source(kind, plan, events, clients_));
  }
  for (const PlannedEvent& event : plan.events) {
    if (event.callgraph != Callgraph::kNone || event.records_states) load_unwind_library();
  }
  sources_.front()->use_regions(clients_);
}

void Session::prepare(Launch& launch) {
  launch.set_variable(kSessionVariable,
                      clients_.memory() != nullptr ? clients_.memory()->address() : "none");
  for (const auto& source : sources_) source->prepare(launch);
  if (plan_.follows_heap) preload_heap_agent(launch);
}

// It goes before any allocator that the user preloads.
void Session::preload_heap_agent(Launch& launch) {
  std::vector<std::string> libraries = {
      Launch::preloadable(installed_agent("heap"), agent_files_[0])};
  if (plan_.program.links_allocator)
    libraries.push_back(Launch::preloadable(installed_agent("new"), agent_files_[1]));
  if (const auto others = launch.variable("LD_PRELOAD")) libraries.push_back(*others);
  launch.set_variable("LD_PRELOAD", join(libraries, ":"));
  launch.set_variable(PSKIT_HEAP_VARIABLE, sources_.front()->data_finder()->heap_maps()->address());
}

void Session::attach(const Target& target) {
  if (clients_.memory() != nullptr && !plan_.scope.includes_children) {
    clients_.memory()->header().only_pid.set(static_cast<uint64_t>(target.pid));
  }
  for (const auto& source : sources_) source->attach(target);
}

void Session::begin_part(uint64_t time) {
  has_begun_ = true;
  for (const auto& source : sources_) source->begin_part(time);
}

void Session::end_part(uint64_t time) {
  for (const auto& source : sources_) source->end_part(time);
}

std::vector<int> Session::descriptors() const {
  std::vector<int> all;
  for (const auto& source : sources_) append(all, source->descriptors());
  return all;
}

std::optional<std::chrono::microseconds> Session::interval() const {
  std::optional<std::chrono::microseconds> shortest;
  if (plan_.mode == Mode::kProfile && (plan_.program.links_library || clients_.has_any()))
    shortest = kLogInterval;
  for (const auto& source : sources_) {
    const auto own = source->interval();
    if (own && (!shortest || own < shortest)) shortest = own;
  }
  return shortest;
}

void Session::service() {
  for (const auto& source : sources_) source->service();
  if (DataFinder* data = sources_.front()->data_finder()) data->tidy();
}

std::vector<TaskSnapshot> Session::take_ended(const Execution& run) {
  std::vector<TaskSnapshot> ended;
  for (Results& results : sources_.front()->take_ended()) {
    ended.push_back(snapshot_of(std::move(results), run, true));
    clients_.forget(ended.back().results.task.value());
  }
  return ended;
}

std::vector<TaskSnapshot> Session::collect(const Execution& run, const RunState& state) {
  // The planner gives a run several sources only where it is one count of the whole.
  std::vector<Results> parts = sources_.front()->collect(state);
  for (size_t i = 1; i < sources_.size(); ++i) {
    Results more = std::move(sources_[i]->collect(state).front());
    append(parts.front().counts, std::move(more.counts));
    parts.front().caveats.add(more.caveats);
  }
  std::vector<TaskSnapshot> all;
  all.reserve(parts.size());
  for (Results& results : parts)
    all.push_back(snapshot_of(std::move(results), run, state.has_ended));
  return all;
}

TaskSnapshot Session::snapshot_of(Results results, const Execution& run, bool has_ended) {
  if (plan_.program.links_library && clients_.memory() == nullptr) {
    results.caveats.add(note(fmt::format(
        "Regions and call counts are missing: no memory could be shared with the program: {}.",
        clients_.obstacle())));
  }
  if (!has_begun_) {
    for (const EventCount& entry : std::exchange(results.counts, {}))
      results.caveats.add(unavailable(entry.event.name, "the delay had not passed"));
  }
  Clients::Threads clients = clients_.threads_of(results.task);
  return {std::move(results), run, std::move(clients), has_ended};
}

TaskReport Session::report_of(TaskSnapshot snapshot) const {
  const std::optional<Task> task = snapshot.results.task;
  Report report = blank_;
  report.execution = task ? execution_of(*task, snapshot.run) : snapshot.run;
  const SimulatedCounts region_counts = std::move(snapshot.results.region_counts);
  report = pskit::report_of(std::move(snapshot.results), std::move(report), plan_);
  clients_.add_to(report, snapshot.clients, snapshot.has_ended, region_counts);
  note_lone_regions(plan_, report);
  set_companions_apart(report, static_cast<size_t>(std::ranges::count(
                                   plan_.events, true, &PlannedEvent::is_companion)));
  return {task, std::move(report)};
}

}  // namespace pskit
