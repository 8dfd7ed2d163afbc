// Events, their counts, and the ways in which they are measured.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pskit {

enum class EngineKind { kPapi, kKernel, kTimer, kSimulated };
// How the callers of a sample are found.
enum class Callgraph { kNone, kDwarf, kFramePointers };
// Where a number comes from, from the surest to the least sure.
enum class Origin { kMeasured, kScaled, kInferred, kSimulated };
// kOther is whatever a component of PAPI counts in, such as nanojoules.
enum class Unit { kCount, kNanoseconds, kMicroseconds, kOther };

std::string_view name_of(EngineKind engine);
// Empty for none.
std::string_view name_of(std::optional<EngineKind> engine);
std::string_view name_of(Callgraph callgraph);
std::string_view name_of(Origin origin);
// These two take any other name for none.
std::optional<EngineKind> engine_named(std::string_view name);
Callgraph callgraph_named(std::string_view name);

struct Event {
  std::string name;
  std::string type;  // preset or native
  bool derived = false;
  std::string description{};
  std::string definition{};  // in terms of what the counters, or the simulator, count
  Unit unit = Unit::kCount;
  std::string other_unit{};
  // Where a hardware counter was sampled: perf's precise_ip, from 0, any skid, to 2 and 3, none.
  std::optional<unsigned> precision{};
  bool operator==(const Event&) const = default;

  // "ns"; empty for a plain count.
  std::string unit_name() const;
  void set_unit(std::string_view unit_name);
  // 0 unless it is a clock.
  uint64_t nanoseconds_per_unit() const;
};

// "1 ms", or "100,000 events".
std::string amount_of(const Event& event, uint64_t amount);
// "1,000,000 ns", for a period, by which samples are multiplied.
std::string exact_amount_of(const Event& event, uint64_t amount);
// Below this, samples cost the program more than they tell, or a timer cannot keep up.
uint64_t lowest_useful_threshold(const Event& event, std::optional<EngineKind> engine);

struct Count {
  uint64_t value = 0;
  // Below 1, the counter was shared, and `value` is scaled up from this part of the time.
  double measured_fraction = 1;

  bool is_estimate() const { return measured_fraction < 1; }
  // A sum is as uncertain as its worst part.
  Count& operator+=(const Count& other);
  bool operator==(const Count&) const = default;
};

[[noreturn]] void fail_on_overflow();

// Throws where the sum does not fit, as only damaged input can cause.
inline uint64_t checked_sum(uint64_t a, uint64_t b) {
  if (a > UINT64_MAX - b) fail_on_overflow();
  return a + b;
}

}  // namespace pskit
