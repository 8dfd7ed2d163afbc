#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/pipeline/results.hpp"
#include "libpsmeasure/record/processes/address_space.hpp"
#include "libpsmeasure/record/processes/module_table.hpp"
#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/record/unwind/unwinder.hpp"

namespace pskit {

// All that belongs in the reports of the whole run, or of one process or thread.
struct Account {
  Task task;
  uint64_t opened = 0;
  uint64_t last_end = 0;
  size_t live_threads = 0;
  int64_t awaited_readings = 0;
  std::vector<Histogram> histograms;            // by event
  std::vector<StackSums<CodeLocation>> stacks;  // by event
  std::vector<uint64_t> throttled;              // by event
  uint64_t interrupts = 0;
  uint64_t lost = 0;              // by anyone, while this account was open: the buffers are shared
  std::vector<Reading> readings;  // by counter
  std::optional<ResourceUsage> usage;
};

// Follows a program's processes, threads and mappings through records in order of time, and books
// each sample and count to its account. The kernel and timer engines share it.
class Ledger {
 public:
  Ledger(Split split, size_t events, size_t counters);

  // Each thread born during the run sends this many final readings.
  void expect_readings(size_t count) { readings_per_thread_ = static_cast<int64_t>(count); }

  void use_regions(const RegionLookup& region_at) { region_at_ = region_at; }

  // For a source that tells only of the code that it has seen running.
  void look_up_unknown_callers() { looks_up_unknown_callers_ = true; }

  // A thread that exists before the first record. Its account stays open to the end of the run.
  // Returns the account's key.
  uint64_t add_first_thread(pid_t pid, pid_t tid);
  void add(const Record& record);
  uint64_t key_of(const Record& record) { return account_of(record).task.key; }

  std::vector<pid_t> live_processes() const;
  std::vector<pid_t> live_threads(pid_t pid) const;
  // The keys are those of Task.
  std::map<uint64_t, Account>& open_accounts() { return accounts_; }
  std::vector<Account> take_closed();

  // Begins an account's results: its task, and a profile for each of `sampled`.
  Results results_of(const Account& account, const std::vector<PlannedEvent>& sampled);

 private:
  struct Thread {
    uint64_t account = 0;
    std::string name;
  };
  struct Process {
    AddressSpace space;
    std::string name;
    std::string executable;
    std::map<pid_t, Thread> threads;  // the live ones
    unsigned threads_born = 0;
    uint64_t next_look_at_mappings = 0;
    uint64_t account = 0;  // its first thread's
  };

  Thread& thread_of(const Record& record);
  Thread& add_thread(Process& process, const Record& record);
  Account& account_of(const Record& record);
  void describe_accounts(const Process& process);
  void end_thread(Process& process, pid_t tid, uint64_t time);

  Backtrace callers_of(const Record& record, const SampleRecord& sample);

  void on(const Record& record, const SampleRecord& sample);
  void on(const Record& record, const Mapping& mapping);
  void on(const Record& record, const ThreadStart& birth);
  void on(const Record& record, const ThreadName& renamed);
  void on(const Record& record, const ThreadEnd& end);
  void on(const Record& record, const ProcessEnd& end);
  void on(const Record& record, const FinalReading& last);
  void on(const Record& record, const FinalUsage& last);
  void on(const Record& record, const Loss& loss);
  void on(const Record& record, const Throttling& throttling);

  Split split_;
  size_t events_;
  size_t counters_;
  int64_t readings_per_thread_ = 0;
  RegionLookup region_at_;
  bool looks_up_unknown_callers_ = false;
  ModuleTable modules_;
  Unwinder unwinder_{modules_};
  std::unordered_map<pid_t, Process> processes_;
  std::map<uint64_t, Account> accounts_;
  uint64_t next_key_ = 0;
  uint64_t first_accounts_ = 0;  // the keys below this never close
  std::unordered_map<pid_t, uint64_t>
      ended_threads_;  // their accounts, for records that trail the end
};

}  // namespace pskit
