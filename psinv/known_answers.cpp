#include "psinv/known_answers.hpp"

#include <algorithm>
#include <bit>

#include "common/error.hpp"
#include "common/lists.hpp"

namespace pskit::psinv {
namespace {

constexpr uint64_t kMillion = 1000000;

KnownAnswer near(std::string event, Workload workload, double expected, double error) {
  return {std::move(event), std::move(workload), expected, expected * (1 - error),
          expected * (1 + error)};
}

// An event that counts too much would pass every other test.
KnownAnswer hardly_any(std::string event, Workload workload, double most) {
  return {std::move(event), std::move(workload), 0, 0, most, false};
}

std::string obstacle_to_fused() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("fma")) return "this CPU has no fused multiply-add";
#endif
  return "";
}

uint64_t bytes_of_cache(const Machine& machine, unsigned level) {
  const Cache* cache = machine.data_cache(level);
  return cache != nullptr ? cache->size_kb * 1024 : 0;
}

// Large enough that each load misses this level, whatever it chooses to keep.
Workload walk_beyond(const Machine& machine, unsigned level, const std::string& name) {
  constexpr uint64_t kLargest = uint64_t{1} << 30U;
  const uint64_t cache = bytes_of_cache(machine, level);
  const uint64_t room = std::min(kLargest, static_cast<uint64_t>(machine.memory_mb / 4) << 20U);
  Workload walk{name, level == 1 ? 4 * kMillion : kMillion,
                std::min(std::bit_ceil(cache * (level < 3 ? 16 : 8)), std::bit_floor(room))};
  if (cache == 0) {
    walk.bytes = 0;
    walk.obstacle = fmt::format("the size of a level {} cache is unknown", level);
  } else if (walk.bytes < 4 * cache) {
    walk.obstacle = fmt::format("the level {} cache is too large to walk beyond", level);
  }
  return walk;
}

std::vector<KnownAnswer> answers_of_cache(const Machine& machine, unsigned level,
                                          const std::vector<std::string>& all_misses) {
  const Workload beyond = walk_beyond(machine, level, "random-walk");
  // Others use level 3 too, so only what fits level 2 is sure to stay.
  Workload within = beyond;
  within.bytes = std::bit_floor(bytes_of_cache(machine, std::min(level, 2U)) / 4);
  const std::string demand = fmt::format("l{}-demand-misses", level);
  std::vector<KnownAnswer> answers;
  for (const std::string& event : all_misses) {
    // Page walks and a prefetcher's wrong guesses fetch lines too.
    answers.push_back({event, beyond, 1, 0.7, 2.5});
    answers.push_back(hardly_any(event, within, 0.2));
  }
  answers.push_back({demand, beyond, 1, 0.7, 1.3});
  answers.push_back(hardly_any(demand, within, 0.2));
  if (level == 2)
    answers.push_back(hardly_any(demand, walk_beyond(machine, level, "sequential-walk"), 0.25));
  return answers;
}

}  // namespace

std::vector<KnownAnswer> known_answers(const Machine& machine) {
  const Workload loop{"loop", 20 * kMillion};
  const Workload doubles{"doubles", 20 * kMillion};
  const Workload fused{"fused", 20 * kMillion, 0, obstacle_to_fused()};
  const Workload accesses{"loads-and-stores", 20 * kMillion};
  std::vector<KnownAnswer> answers = {near("task-clock", {"spin", 200}, 1e6, 0.1),
                                      near("page-faults", {"new-pages", 10000}, 1, 0.01),
                                      {"context-switches", {"naps", 200}, 1, 0.9, 1.5, false},
                                      near("PAPI_TOT_INS", loop, 10, 0.01),
                                      near("PAPI_BR_INS", loop, 1, 0.01),
                                      near("PAPI_BR_MSP", {"coin-tosses", 4 * kMillion}, 0.5, 0.15),
                                      hardly_any("PAPI_BR_MSP", loop, 0.01),
                                      near("PAPI_FP_OPS", doubles, 4, 0.02),
                                      near("PAPI_FP_OPS", fused, 4, 0.02),
                                      near("PAPI_DP_OPS", doubles, 4, 0.02),
                                      near("PAPI_SP_OPS", {"floats", 20 * kMillion}, 6, 0.02),
                                      near("PAPI_LD_INS", accesses, 4, 0.05),
                                      near("PAPI_SR_INS", accesses, 2, 0.05)};
  append(answers, answers_of_cache(machine, 1, {"PAPI_L1_DCM"}));
  append(answers, answers_of_cache(machine, 2, {"PAPI_L2_TCM", "PAPI_L2_DCM"}));
  append(answers, answers_of_cache(machine, 3, {"PAPI_L3_TCM"}));
  return answers;
}

}  // namespace pskit::psinv
