#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"

namespace pskit {

// Real PAPI event sets, one for each component that the events come from. The CPU's set is
// attached to a process, and inherited by its threads and children. Every failure throws.
class PapiEventSets {
 public:
  PapiEventSets(const std::vector<std::string>& names, Domain domain, pid_t pid);

  bool uses_cpu_counters() const;
  void start();
  // In the order of the names.
  std::vector<long long> read() const;

 private:
  class Set {
   public:
    explicit Set(int component);
    Set(Set&& other) noexcept;
    Set& operator=(Set&&) = delete;
    ~Set();

    int handle;
    int component;
    std::vector<size_t> places;  // of its events among the names
  };

  Set& set_for(int component, Domain domain, pid_t pid);

  std::vector<Set> sets_;
  size_t event_count_;
};

}  // namespace pskit
