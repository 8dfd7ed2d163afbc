#include "libpsmeasure/record/pipeline/ledger.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

Ledger::Ledger(Split split, size_t events, size_t counters)
    : split_(split), events_(events), counters_(counters) {}

uint64_t Ledger::add_first_thread(pid_t pid, pid_t tid) {
  const uint64_t key = thread_of({monotonic_time(), pid, tid, {}}).account;
  first_accounts_ = next_key_;
  return key;
}

void Ledger::add(const Record& record) {
  std::visit([&](const auto& what) { on(record, what); }, record.what);
}

std::vector<pid_t> Ledger::live_threads(pid_t pid) const {
  std::vector<pid_t> tids;
  for (const auto& [tid, thread] : processes_.at(pid).threads) tids.push_back(tid);
  return tids;
}

std::vector<pid_t> Ledger::live_processes() const {
  std::vector<pid_t> pids;
  pids.reserve(processes_.size());
  for (const auto& [pid, process] : processes_) pids.push_back(pid);
  return pids;
}

std::vector<Account> Ledger::take_closed() {
  std::vector<Account> closed;
  for (auto entry = accounts_.lower_bound(first_accounts_); entry != accounts_.end();) {
    if (entry->second.live_threads > 0 || entry->second.awaited_readings > 0) {
      ++entry;
      continue;
    }
    closed.push_back(std::move(entry->second));
    entry = accounts_.erase(entry);
  }
  std::erase_if(ended_threads_,
                [&](const auto& thread) { return !accounts_.contains(thread.second); });
  return closed;
}

Results Ledger::results_of(const Account& account, const std::vector<PlannedEvent>& sampled) {
  Results results;
  if (split_ != Split::kNone) {
    Task& task = results.task.emplace(account.task);
    task.has_ended = account.live_threads == 0;
    const uint64_t end = task.has_ended ? account.last_end : monotonic_time();
    task.wall_seconds = static_cast<double>(std::max(end, account.opened) - account.opened) / 1e9;
    if (account.usage) task.cpu_seconds = account.usage->cpu;
  }
  for (size_t i = 0; i < sampled.size(); ++i) {
    Profile& profile = results.profiles.emplace_back();
    profile.event = sampled[i].route.event;
    profile.threshold = sampled[i].threshold;
    profile.callgraph = name_of(sampled[i].callgraph);
    profile.lost = account.lost;
    profile.throttled = account.throttled[i];
    static_cast<CodeSamples&>(profile) =
        modules_.describe(account.histograms[i], account.stacks[i].table(), results.notes);
  }
  return results;
}

// A thread whose birth was not seen is born with its first record.
Ledger::Thread& Ledger::thread_of(const Record& record) {
  Process& process = processes_[record.pid];
  const auto found = process.threads.find(record.tid);
  return found != process.threads.end() ? found->second : add_thread(process, record);
}

Ledger::Thread& Ledger::add_thread(Process& process, const Record& record) {
  const bool is_first = process.threads_born == 0;
  const bool needs_account =
      accounts_.empty() || split_ == Split::kByThread || (split_ == Split::kByProcess && is_first);
  uint64_t key = process.account;
  if (needs_account) {
    key = next_key_++;
    Account& account = accounts_[key];
    account.task.key = key;
    account.task.pid = record.pid;
    if (split_ == Split::kByThread) account.task.tid = record.tid;
    account.task.thread = process.threads_born;
    account.opened = record.time;
    account.histograms.resize(events_);
    account.stacks.resize(events_);
    account.throttled.resize(events_);
    account.readings.resize(counters_);
  }
  if (is_first) process.account = key;
  ++process.threads_born;
  ++accounts_.at(key).live_threads;
  ended_threads_.erase(record.tid);
  Thread& thread = process.threads[record.tid] = {key, process.name};
  if (needs_account) describe_accounts(process);
  return thread;
}

Account& Ledger::account_of(const Record& record) {
  if (split_ == Split::kNone) return accounts_.at(0);
  const auto ended = ended_threads_.find(record.tid);
  return accounts_.at(ended != ended_threads_.end() ? ended->second : thread_of(record).account);
}

void Ledger::describe_accounts(const Process& process) {
  if (split_ == Split::kNone) return;
  // The kernel cuts a name at 15 bytes; the executable's is whole.
  const std::string file = base_name(process.executable);
  constexpr size_t kCutLength = 15;
  const bool is_cut = process.name.size() == kCutLength && file.starts_with(process.name);
  for (const auto& [tid, thread] : process.threads) {
    Task& task = accounts_.at(thread.account).task;
    task.name = is_cut || process.name.empty() ? file : process.name;
    task.executable = process.executable;
    if (split_ == Split::kByThread) task.thread_name = thread.name;
  }
}

void Ledger::end_thread(Process& process, pid_t tid, uint64_t time) {
  const auto thread = process.threads.find(tid);
  if (thread == process.threads.end()) return;
  Account& account = accounts_.at(thread->second.account);
  --account.live_threads;
  if (!account.usage) account.last_end = time;
  if (split_ != Split::kNone) ended_threads_[tid] = thread->second.account;
  process.threads.erase(thread);
}

void Ledger::on(const Record& record, const SampleRecord& sample) {
  Account& account = account_of(record);
  CodeLocation location{sample.in_kernel ? ModuleTable::kKernel : ModuleTable::kUnknown,
                        sample.address};
  if (const auto process = processes_.find(record.pid);
      !sample.in_kernel && process != processes_.end()) {
    location = process->second.space.locate(sample.address).value_or(location);
  }
  account.histograms.at(sample.event)[location] += sample.samples;
  ++account.interrupts;

  std::string region = region_at_ ? region_at_(record.pid, record.tid, record.time) : "";
  if (region.empty() && !sample.snapshot) return;
  const Backtrace callers = sample.snapshot ? callers_of(record, sample) : Backtrace{{}, false};
  StackSums<CodeLocation>& stacks = account.stacks[sample.event];
  Stack stack{std::move(region), callers.is_truncated, {}, sample.samples};
  stack.frames.reserve(callers.frames.size() + 1);
  for (auto frame = callers.frames.rbegin(); frame != callers.frames.rend(); ++frame)
    stack.frames.push_back(stacks.intern(*frame));
  stack.frames.push_back(stacks.intern(location));
  stacks.add(std::move(stack));
}

Backtrace Ledger::callers_of(const Record& record, const SampleRecord& sample) {
  constexpr uint64_t kBetweenLooksNs = 50000000;
  const auto found = processes_.find(record.pid);
  if (found == processes_.end()) return {};
  Process& process = found->second;
  Backtrace trace = unwinder_.unwind(*sample.snapshot, process.space);
  if (trace.met_unmapped_code && looks_up_unknown_callers_ &&
      record.time >= process.next_look_at_mappings) {
    process.next_look_at_mappings = record.time + kBetweenLooksNs;
    for (const Mapping& mapping : code_mappings_of(record.pid)) {
      if (!process.space.locate(mapping.start)) on(record, mapping);
    }
    trace = unwinder_.unwind(*sample.snapshot, process.space);
  }

  // The innermost frame is the sample itself, in the kernel or in the program.
  if (!sample.in_kernel && !trace.frames.empty()) trace.frames.erase(trace.frames.begin());
  const std::vector<uint64_t>& chain = sample.snapshot->kernel_chain;
  for (size_t i = chain.size(); sample.in_kernel && i > 1; --i) {
    trace.frames.insert(trace.frames.begin(), {ModuleTable::kKernel, chain[i - 1] - 1});
  }
  return trace;
}

void Ledger::on(const Record& record, const Mapping& mapping) {
  thread_of(record);
  Process& process = processes_.at(record.pid);
  process.space.map(mapping.start, mapping.length, modules_.first_byte_of(mapping, record.pid));
  if (process.executable.empty()) {
    process.executable = mapping.path;  // which is mapped first
    describe_accounts(process);
  }
}

void Ledger::on(const Record& record, const ThreadStart& birth) {
  const auto parent = processes_.find(birth.parent_pid);
  std::string name;
  if (parent != processes_.end() && parent->second.threads.contains(birth.parent_tid)) {
    name = parent->second.threads.at(birth.parent_tid).name;
  }
  if (record.pid != birth.parent_pid) {
    Process child;
    if (parent != processes_.end()) {
      child.space = parent->second.space;
      child.name = parent->second.name;
      child.executable = parent->second.executable;
    }
    on(record, ProcessEnd{});  // of an earlier owner of this pid, if its end was not seen
    processes_[record.pid] = std::move(child);
  }
  Thread& thread = thread_of(record);
  Account& account = accounts_.at(thread.account);
  account.awaited_readings += readings_per_thread_;
  if (!name.empty()) thread.name = name;
  if (split_ == Split::kByThread) account.task.thread_name = thread.name;
}

void Ledger::on(const Record& record, const ThreadName& renamed) {
  thread_of(record).name = renamed.name;
  Process& process = processes_.at(record.pid);
  if (renamed.by_exec) {
    // Only the thread that called exec lives on, and it takes the first thread's id.
    for (const pid_t tid : live_threads(record.pid)) {
      if (tid != record.tid) end_thread(process, tid, record.time);
    }
    process.space = {};
    process.executable.clear();
    process.name = renamed.name;
  }
  describe_accounts(process);
}

void Ledger::on(const Record& record, const ThreadEnd& /*end*/) {
  const auto process = processes_.find(record.pid);
  if (process == processes_.end()) return;
  end_thread(process->second, record.tid, record.time);
  if (process->second.threads.empty()) processes_.erase(process);
}

void Ledger::on(const Record& record, const ProcessEnd& /*end*/) {
  const auto process = processes_.find(record.pid);
  if (process == processes_.end()) return;
  for (const pid_t tid : live_threads(record.pid)) end_thread(process->second, tid, record.time);
  processes_.erase(process);
}

void Ledger::on(const Record& record, const FinalReading& last) {
  Account& account = account_of(record);
  account.readings.at(last.counter) += last.reading;
  --account.awaited_readings;
}

void Ledger::on(const Record& record, const FinalUsage& last) {
  if (last.of_process == (split_ == Split::kByThread)) return;
  Account& account = account_of(record);
  account.usage = last.usage;
  account.last_end = record.time;
}

void Ledger::on(const Record& /*record*/, const Loss& loss) {
  for (auto& [key, account] : accounts_) account.lost += loss.records;
}

void Ledger::on(const Record& record, const Throttling& throttling) {
  ++account_of(record).throttled.at(throttling.event);
}

}  // namespace pskit
