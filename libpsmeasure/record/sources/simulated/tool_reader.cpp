#include "libpsmeasure/record/sources/simulated/tool_reader.hpp"

#include <algorithm>

namespace pskit {
namespace {

// Each ends in a NUL, and a full stop follows them all unless they were cut.
std::vector<std::string> arguments_from(std::string_view text) {
  std::vector<std::string> arguments;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    arguments.emplace_back(text.substr(0, end));
  }
  if (text != ".") arguments.push_back(std::string(text) + "...");
  return arguments;
}

Mapping mapping_from(const ToolRecord& record) {
  const auto code = record.body<CodeRecord>();
  Mapping mapping{code.start, code.length, code.file_offset,
                  std::string(record.text_after<CodeRecord>()), ""};
  if (code.inode != 0) mapping.file = FileId{code.device, code.inode};
  if (mapping.path.empty()) mapping.path = "//anon";
  return mapping;
}

std::tuple<uint32_t, uint32_t, uint64_t> context_of(const CountRecord& count) {
  return {count.scope, uint32_t{count.stack}, count.data};
}

}  // namespace

ToolReader::ToolReader(const Plan& plan, Pipeline& pipeline,
                       std::function<std::string(uint64_t)> region_of)
    : events_(plan.events.size()),
      is_profile_(plan.mode == Mode::kProfile),
      pipeline_(pipeline),
      region_of_(std::move(region_of)) {
  for (const std::string& counter : plan.simulator.counters) {
    std::vector<Share>& shares = shares_.emplace_back();
    for (size_t event = 0; event < events_; ++event) {
      for (const Term& term : plan.events[event].route.terms) {
        if (term.name == counter) shares.push_back({event, static_cast<int64_t>(term.weight)});
      }
    }
  }
}

uint32_t ToolReader::wanted_counters() const {
  uint32_t bits = 0;
  for (size_t counter = 0; counter < shares_.size(); ++counter) {
    if (!shares_[counter].empty()) bits |= 1U << counter;
  }
  return bits;
}

std::vector<pid_t> ToolReader::processes() const {
  std::vector<pid_t> pids;
  pids.reserve(senders_.size());
  for (const auto& [pid, sender] : senders_) pids.push_back(pid);
  return pids;
}

Record ToolReader::record_of(pid_t pid, uint64_t tid) const {
  return {monotonic_time(), pid, tid != 0 ? static_cast<pid_t>(tid) : pid, {}};
}

void ToolReader::add(pid_t pid, const ToolRecord& record) {
  if (record.kind == kRecordCount) {
    const auto count = record.body<CountRecord>();
    if (count.counter >= shares_.size()) return;
    senders_[pid].counts.push_back(count);
    if (pipeline_.data() != nullptr)
      senders_[pid].counts.back().data = reinterpret_cast<uint64_t>(object_of(pid, count));
    return;
  }
  const auto thread = record.body<ThreadRecord>();
  const auto tell = [&](uint64_t tid, auto what) {
    Record told = record_of(pid, tid);
    told.what = std::move(what);
    pipeline_.add(told);
  };
  switch (record.kind) {
    case kRecordExec:
    case kRecordFork:
      return start_process(pid, record);
    case kRecordThreadStart:
      return tell(thread.tid, ThreadStart{pid, pid, thread.place});
    case kRecordThreadName:
      return tell(thread.tid, ThreadName{std::string(record.text_after<ThreadRecord>())});
    case kRecordThreadEnd:
      return tell(thread.tid, ThreadEnd{});
    case kRecordProcessEnd:
      return end_process(pid);
    case kRecordCode: {
      // The first thread may have ended.
      const std::vector<pid_t> live = pipeline_.processes().live_threads(pid);
      return tell(live.empty() ? 0 : static_cast<uint64_t>(live.front()), mapping_from(record));
    }
    case kRecordCall:
      return add_call(pid, record.body<CallRecord>());
    case kRecordScope:
      return senders_[pid].scopes.push_back(record.body<ScopeRecord>());
    case kRecordCommit:
      return commit(pid);
    default:
      return;
  }
}

void ToolReader::start_process(pid_t pid, const ToolRecord& record) {
  senders_[pid] = {};
  const std::vector<std::string> arguments = arguments_from(record.text_after<ThreadRecord>());
  const uint64_t now = monotonic_time();
  if (record.kind == kRecordFork) pipeline_.add({now, pid, pid, ThreadStart{}});
  pipeline_.add(
      {now, pid, pid,
       ThreadName{arguments.empty() ? "" : base_name(arguments.front()), true, arguments}});
}

void ToolReader::end_process(pid_t pid) {
  senders_.erase(pid);
  pipeline_.add({monotonic_time(), pid, pid, ProcessEnd{}});
}

CodeLocation ToolReader::locate(pid_t pid, uint64_t address) {
  return pipeline_.processes().address_space(pid).locate(address).value_or(
      CodeLocation{ModuleTable::kUnknown, address});
}

const TrackedObject* ToolReader::object_of(pid_t pid, const CountRecord& count) {
  DataFinder& finder = *pipeline_.data();
  if (count.counter < kCounterFetchMisses) return finder.object_of_kind(DataKind::kUnknown);
  if (count.data == kNoData) return finder.object_of_kind(DataKind::kNoAccess);
  if ((count.data & kSiteMark) == 0) return finder.outside_heap(pid, count.data);
  return finder.at_site(pid, (count.data & ~kSiteMark) >> kMapShift,
                        static_cast<uint16_t>(count.data));
}

void ToolReader::add_call(pid_t pid, const CallRecord& call) {
  // So no stack can be its own caller.
  if (call.stack >= 1U << kStackBits || call.caller >= call.stack) return;
  std::vector<Call>& calls = senders_[pid].calls;
  if (calls.size() <= call.stack) calls.resize(call.stack + 1);
  calls[call.stack] = {call.caller, locate(pid, call.address)};
}

void ToolReader::commit(pid_t pid) {
  Sender& sender = senders_[pid];
  // A thread that ran, or a region that was entered, has counts, even if all are 0.
  for (const ScopeRecord& scope : sender.scopes) {
    const auto thread = pipeline_.processes().live_thread(record_of(pid, scope.tid));
    TaskState& task = *pipeline_.tasks().find(*thread);
    task.has_counts = true;
    if (scope.region != 0) task.region_counts[scope.region].resize(events_);
  }
  std::vector<CountRecord>& counts = sender.counts;
  std::sort(counts.begin(), counts.end(), [](const CountRecord& a, const CountRecord& b) {
    if (a.scope != b.scope) return a.scope < b.scope;
    if (a.data != b.data) return a.data < b.data;
    return a.stack != b.stack ? a.stack < b.stack : a.address < b.address;
  });
  for (auto first = counts.begin(); first != counts.end();) {
    const auto end = std::find_if(first, counts.end(), [&](const CountRecord& count) {
      return context_of(count) != context_of(*first);
    });
    if (first->scope < sender.scopes.size()) book(pid, sender, {first, end});
    first = end;
  }
  counts.clear();
  sender.scopes.clear();
}

void ToolReader::book(pid_t pid, const Sender& sender, std::span<const CountRecord> counts) {
  std::vector<CodeLocation> places;
  std::vector<uint64_t> values;  // by place, then by event
  for (size_t i = 0; i < counts.size(); ++i) {
    if (i == 0 || counts[i].address != counts[i - 1].address) {
      places.push_back(locate(pid, counts[i].address));
      values.resize(values.size() + events_);
    }
    for (const auto& [event, weight] : shares_[counts[i].counter])
      values[values.size() - events_ + event] += static_cast<uint64_t>(weight) * counts[i].amount;
  }
  // A fault can come between an access and the count that its misses are taken from.
  for (uint64_t& value : values) value = static_cast<int64_t>(value) < 0 ? 0 : value;

  const ScopeRecord& scope = sender.scopes[counts.front().scope];
  const Record record = record_of(pid, scope.tid);
  CompletedSample callers{record.time, pipeline_.processes().live_thread(record)};
  TaskState& task = *pipeline_.tasks().find(*callers.thread);
  for (size_t i = 0; i < values.size(); ++i) {
    task.readings[i % events_].value += values[i];
    if (scope.region != 0) task.region_counts[scope.region].at(i % events_) += values[i];
  }
  if (!is_profile_) return;
  uint32_t stack = counts.front().stack;
  for (; stack >= kFirstStack && stack < sender.calls.size() &&
         callers.stack.size() + 1 < kMaxStackDepth;
       stack = sender.calls[stack].caller) {
    callers.stack.push_back(sender.calls[stack].code);
  }
  callers.is_truncated = stack != kEmptyStack;
  if (scope.region != 0) callers.region = region_of_(scope.region);
  if (pipeline_.data() != nullptr)
    callers.data.object = reinterpret_cast<const TrackedObject*>(counts.front().data);
  pipeline_.add_counts(std::move(callers), places, values);
}

}  // namespace pskit
