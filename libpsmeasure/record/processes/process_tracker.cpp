#include "libpsmeasure/record/processes/process_tracker.hpp"

#include <algorithm>

#include "common/escape.hpp"
#include "libpsmeasure/record/processes/moved_code.hpp"

namespace pskit {
namespace {

constexpr uint64_t kBetweenLooksNs = 50000000;
constexpr uint64_t kEndedThreadLifeNs = 10000000000;

template <typename Map>
std::vector<pid_t> ids_in(const Map& map) {
  std::vector<pid_t> ids;
  ids.reserve(map.size());
  for (const auto& entry : map) ids.push_back(entry.first);
  return ids;
}

// What has just been read from /proc has no time.
Sighting sighting_of(const Record& record) {
  return {record.pid, record.tid, record.time != 0 ? record.time : monotonic_time()};
}

}  // namespace

void TrackedProcess::set_arguments(std::vector<std::string> words) {
  constexpr size_t kMostBytes = 4096;
  constexpr std::string_view kCut = "...";
  arguments = shell_command(std::move(words));
  if (arguments.size() <= kMostBytes) return;
  size_t end = kMostBytes - kCut.size();
  const auto is_inside_character = [&] { return (arguments[end] & 0xc0) == 0x80; };
  while (end > 0 && is_inside_character()) --end;
  arguments = arguments.substr(0, end).append(kCut);
}

std::string TrackedProcess::name() const {
  constexpr size_t kCutLength = 15;
  const std::string file = base_name(executable);
  const bool is_cut = comm.size() == kCutLength && file.starts_with(comm);
  return is_cut || comm.empty() ? file : comm;
}

void ProcessTracker::follow(const Record& record) {
  std::visit([&](const auto& what) { on(record, what); }, record.what);
}

bool ProcessTracker::look_for_new_code(pid_t pid, uint64_t time) {
  const auto found = processes_.find(pid);
  if (found == processes_.end() || time < found->second.next_look_at_code) return false;
  Process& process = found->second;
  process.next_look_at_code = time + kBetweenLooksNs;
  if (!has_lived_since(pid, time)) return false;
  for (const Mapping& mapping : code_mappings_of(pid)) {
    if (!process.space.locate(mapping.start)) map(process, mapping, {pid, pid, monotonic_time()});
  }
  return true;
}

ProcessTracker::Thread ProcessTracker::ended_thread(const Record& record) const {
  const auto ended = ended_threads_.find(record.tid);
  return ended != ended_threads_.end() ? ended->second.thread : nullptr;
}

const AddressSpace& ProcessTracker::address_space(pid_t pid) const {
  // Never destroyed: the library writes its report after the program's destructors have run.
  static const auto* const nothing = new AddressSpace;
  const auto found = processes_.find(pid);
  return found != processes_.end() ? found->second.space : *nothing;
}

std::string ProcessTracker::executable_of(pid_t pid) const {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? found->second.identity->executable : "";
}

std::vector<pid_t> ProcessTracker::live_processes() const { return ids_in(processes_); }

std::vector<pid_t> ProcessTracker::live_threads(pid_t pid) const {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? ids_in(found->second.threads) : std::vector<pid_t>();
}

bool ProcessTracker::has_gone(pid_t pid) const {
  const auto found = processes_.find(pid);
  return found == processes_.end() || !has_lived_since(pid, found->second.first_seen);
}

ProcessTracker::Process& ProcessTracker::process_of(const Record& record) {
  const pid_t pid = record.pid;
  Process& process = processes_[pid];
  if (!process.identity) {
    process.identity = std::make_shared<TrackedProcess>(TrackedProcess{threads_started_, pid});
    process.first_seen = sighting_of(record).time;
    process.jit_map = std::make_shared<JitMap>(sighting_of(record), nullptr);
  }
  return process;
}

const std::shared_ptr<TrackedThread>& ProcessTracker::thread_of(const Record& record,
                                                                unsigned place) {
  Process& process = process_of(record);
  std::shared_ptr<TrackedThread>& thread = process.threads[record.tid];
  if (thread) return thread;
  const unsigned number = place > 0 ? process.last_number_before_exec + place : process.next_number;
  process.next_number = std::max(process.next_number, number + 1);
  thread = std::make_shared<TrackedThread>(TrackedThread{threads_started_++, record.tid, number,
                                                         process.identity->comm, process.identity});
  ended_threads_.erase(record.tid);
  listener_.on_start(thread, record.time);
  return thread;
}

void ProcessTracker::end_thread(pid_t pid, pid_t tid, uint64_t time) {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return;
  const auto thread = process->second.threads.extract(tid);
  if (!thread) return;
  listener_.on_end(*thread.mapped(), time);
  if (process->second.threads.empty()) processes_.erase(process);

  if (time >= next_forgetting_) {
    std::erase_if(ended_threads_,
                  [&](const auto& ended) { return ended.second.time + kEndedThreadLifeNs < time; });
    next_forgetting_ = time + kEndedThreadLifeNs;
  }
  ended_threads_[tid] = {thread.mapped(), time};
}

void ProcessTracker::map(Process& process, const Mapping& mapping, const Sighting& sighting) {
  CodeLocation first_byte = modules_.first_byte_of(
      mapping, reads_command_lines_ ? std::optional(sighting) : std::nullopt);
  // A short process has ended by now, but its parent is likely to be in the same container.
  if (reads_command_lines_ && modules_.is_lost(first_byte.module) &&
      processes_.contains(process.parent)) {
    first_byte =
        modules_.first_byte_of(mapping, Sighting{process.parent, process.parent, sighting.time});
  }
  if (first_byte.module == ModuleTable::kAnonymous) first_byte.module = jit_module_of(process);
  const bool may_be_copy =
      first_byte.module == process.jit_module ||
      (mapping.build_id.empty() && mapping.file && !modules_.is_binary(first_byte.module));
  if (may_be_copy && map_moved_code(process, mapping, first_byte, sighting)) return;
  process.space.map(mapping.start, mapping.length, first_byte);
}

// `own` is where the mapping's code is, if it is not a binary's.
bool ProcessTracker::map_moved_code(Process& process, const Mapping& fileless, CodeLocation own,
                                    const Sighting& sighting) {
  const auto first = process.space.locate(fileless.start);
  const auto last = process.space.locate(fileless.start + fileless.length - 1);
  const auto is_binary = [&](const auto& code) { return code && modules_.is_binary(code->module); };
  // The kernel, which says //anon, has told of all that was there before; /proc has not. A JIT
  // compiler maps too often to look each time.
  const bool is_news = !first && fileless.path != "//anon" && !is_memfd(fileless.path);
  if (!reads_command_lines_ || !(is_binary(first) || is_binary(last) || is_news)) return false;
  const auto task = sighting.readable_task();
  const auto moved = task ? find_moved_code(fileless, *task, sighting, modules_) : std::nullopt;
  if (moved) {
    process.space.map(fileless.start, fileless.length, own);
    process.space.map(moved->start, moved->length, moved->first_byte);
    return true;
  }
  // Too late to look. A library may have been unloaded to make room, but not the executable.
  return first && last && first->module == process.executable &&
         last->module == process.executable && !sighting.readable_task();
}

uint32_t ProcessTracker::jit_module_of(Process& process) {
  if (!process.jit_module)
    process.jit_module = modules_.add_jit(process.identity->pid, process.jit_map);
  return *process.jit_module;
}

void ProcessTracker::read_arguments(Process& process, uint64_t time) const {
  if (!reads_command_lines_ || !has_lived_since(process.identity->pid, time)) return;
  std::vector<std::string> arguments = arguments_of(process.identity->pid);
  if (!arguments.empty()) process.identity->set_arguments(std::move(arguments));
}

// For a process whose exec was not seen, or was seen before the kernel had set up its arguments.
void ProcessTracker::on(const Record& record, const SampleRecord& /*sample*/) {
  const auto found = processes_.find(record.pid);
  if (found == processes_.end()) return;
  Process& process = found->second;
  if (!process.identity->arguments.empty() || record.time < process.next_look_at_arguments) return;
  process.next_look_at_arguments = record.time + kBetweenLooksNs;
  read_arguments(process, record.time);
}

void ProcessTracker::on(const Record& record, const Mapping& mapping) {
  thread_of(record);
  Process& process = process_of(record);
  map(process, mapping, sighting_of(record));
  // The executable is mapped first.
  if (!process.identity->executable.empty()) return;
  const uint32_t module = process.space.locate(mapping.start).value_or(CodeLocation{}).module;
  process.executable = module;
  const bool is_file = modules_[module].is_file();
  process.identity->executable = is_file ? modules_[module].path : mapping.path;
  process.identity->build_id = is_file ? modules_[module].build_id : "";
}

void ProcessTracker::on(const Record& record, const ThreadStart& start) {
  const bool is_new_process = record.pid != start.parent_pid;
  if (is_new_process)
    on(record, ProcessEnd{});  // of an earlier owner of this pid, if its end was not seen
  TrackedThread& thread = *thread_of(record, start.place);
  const auto found = processes_.find(start.parent_pid);
  if (found == processes_.end()) return;
  const Process& parent = found->second;
  const auto creator = parent.threads.find(start.parent_tid);
  thread.name = creator != parent.threads.end() ? creator->second->name : parent.identity->comm;
  if (!is_new_process) return;
  Process& child = process_of(record);
  child.space = parent.space;
  child.parent = start.parent_pid;
  child.executable = parent.executable;
  child.jit_map = std::make_shared<JitMap>(sighting_of(record), parent.jit_map);
  if (parent.jit_module) child.space.replace_module(*parent.jit_module, jit_module_of(child));
  const uint64_t serial = child.identity->serial;
  *child.identity = *parent.identity;
  child.identity->serial = serial;
  child.identity->pid = record.pid;
}

void ProcessTracker::on(const Record& record, const ThreadName& renamed) {
  thread_of(record)->name = renamed.name;
  if (!renamed.by_exec) return;
  // Only the thread that called exec lives on, and it takes the first thread's id.
  for (const pid_t tid : live_threads(record.pid)) {
    if (tid != record.tid) end_thread(record.pid, tid, record.time);
  }
  Process& process = process_of(record);
  process.space = {};
  process.executable.reset();
  process.jit_map = std::make_shared<JitMap>(sighting_of(record), nullptr);
  process.jit_module.reset();
  process.last_number_before_exec = process.next_number - 1;
  *process.identity = {process.identity->serial, record.pid, renamed.name};
  if (renamed.arguments.empty()) return read_arguments(process, record.time);
  process.identity->set_arguments(renamed.arguments);
}

void ProcessTracker::on(const Record& record, const ThreadEnd& /*end*/) {
  end_thread(record.pid, record.tid, record.time);
}

void ProcessTracker::on(const Record& record, const ProcessEnd& /*end*/) {
  for (const pid_t tid : live_threads(record.pid)) end_thread(record.pid, tid, record.time);
}

}  // namespace pskit
