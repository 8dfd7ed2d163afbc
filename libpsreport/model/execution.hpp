// What ran, where, and how it ended. An empty optional means "not measured".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libpsreport/model/timeline.hpp"

namespace pskit {

struct Cache {
  std::string type;  // data, instruction or unified
  unsigned level = 0;
  uint64_t size_kb = 0;
  uint64_t line_bytes = 0;
  uint64_t ways = 0;
  bool operator==(const Cache&) const = default;
};

struct Machine {
  unsigned cpu_count = 0;
  std::string architecture;
  std::string vendor;
  std::string brand;
  std::string cpuid;
  int revision = 0;
  std::optional<double> mhz;
  std::vector<Cache> caches;
  double memory_mb = 0;
  uint64_t page_kb = 0;
  bool operator==(const Machine&) const = default;

  // The cache that holds data at this level, or null.
  const Cache* data_cache(unsigned level) const {
    for (const Cache& cache : caches) {
      if (cache.level == level && (cache.type == "data" || cache.type == "unified")) return &cache;
    }
    return nullptr;
  }
};

struct CpuTime {
  double user = 0;
  double system = 0;
  double total() const { return user + system; }
  bool operator==(const CpuTime&) const = default;
};

struct Execution {
  std::string date;
  std::optional<int64_t> started;  // the same, in nanoseconds since 1970
  std::string hostname;
  std::string domainname;
  std::string username;
  int64_t pid = 0;
  int64_t thread = 0;
  std::string thread_name;   // set where the report is one thread's
  std::string command;       // the program's base name
  std::string command_line;  // quoted for a shell
  std::string executable;
  std::string build_id;  // of the executable
  std::string md5;       // of the executable
  std::string run;       // shared by all reports of one launch, as far as one rank can tell
  std::string job;       // the launcher's name for the launch, where it gives one
  std::string instance;  // shared by all reports of one start of one rank
  std::optional<unsigned> rank;
  std::optional<unsigned> ranks;
  std::optional<TimeSpan> part;  // where only that was asked for; the times are then its own
  std::optional<double> wall_seconds;
  std::optional<CpuTime> cpu_seconds;
  std::optional<int> exit_status;
  std::optional<int> signal;
  std::optional<std::string> incomplete;  // why the report does not cover the whole run
  Machine machine;
  bool operator==(const Execution&) const = default;
};

}  // namespace pskit
