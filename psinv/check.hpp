// Measures workloads whose answers are known, with psrun itself, by each engine that has the event.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "psinv/known_answers.hpp"

namespace pskit::psinv {

struct CheckResult {
  enum class Verdict { kRight, kWrong, kNotChecked };

  std::string event;
  Workload workload;
  Verdict verdict = Verdict::kNotChecked;
  std::string reason{};  // unless it is right
  std::string method{};  // "kernel samples"
  uint64_t expected = 0;
  std::optional<uint64_t> measured{};
};

// Passes on each result as it comes.
void check_events(const std::function<void(const CheckResult&)>& consume);

}  // namespace pskit::psinv
