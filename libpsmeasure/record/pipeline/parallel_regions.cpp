#include "libpsmeasure/record/pipeline/parallel_regions.hpp"

#include "common/files.hpp"
#include "libpsreport/model/runtimes.hpp"

namespace pskit {
namespace {

// From the call of a body to that of its barrier: one instruction for the argument, and the call.
constexpr uint64_t kMostBytesToBarrier = 16;

}  // namespace

ParallelRegions::Code ParallelRegions::code_in(uint32_t module) {
  if (module >= codes_.size()) codes_.resize(module + 1);
  Code& code = codes_[module];
  if (code != Code::kUnseen) return code;
  const Module& own = modules_[module];
  const bool is_system =
      !own.is_file() || is_language_runtime(own.path) || own.path.ends_with("-agent.so");
  return code = is_openmp_runtime(own.path) ? Code::kRuntime
                : is_system                 ? Code::kSystem
                                            : Code::kProgram;
}

void ParallelRegions::follow(const Record& record, const Snapshot& snapshot,
                             const AddressSpace& space, Backtrace& trace) {
  std::optional<size_t> outermost;  // of the runtime's frames
  std::optional<size_t> body;
  bool is_master = false;
  for (size_t i = trace.frames.size(); i-- > 0 && !body;) {
    const Code code = code_in(trace.frames[i].module);
    if (code == Code::kRuntime && !outermost) outermost = i;
    if (code == Code::kProgram && outermost) body = i;
    if (code == Code::kProgram && !outermost) is_master = true;
  }
  if (!outermost) {
    const auto team = teams_.find(record.pid);
    if (team != teams_.end() && team->second.master == record.tid && !trace.is_truncated)
      team->second.body.reset();
    return;
  }
  Team& team = teams_[record.pid];
  if (is_master) team.master = record.tid;
  const CodeLocation thread_start = trace.frames[*outermost];
  if (body) {
    team.body = unwinder_.start_of_function(trace.frames[*body]);
    if (!is_master && !trace.is_truncated && *body + 1 == *outermost)
      body_calls_[thread_start.module] = thread_start.offset;
  } else if (!is_master && !trace.is_truncated && *outermost > 0) {
    if (const auto awaited = body_awaited(team, snapshot, space, trace, *outermost))
      trace.frames.insert(trace.frames.begin() + static_cast<ptrdiff_t>(*outermost), *awaited);
  }
}

std::optional<CodeLocation> ParallelRegions::body_awaited(const Team& team,
                                                          const Snapshot& snapshot,
                                                          const AddressSpace& space,
                                                          const Backtrace& trace,
                                                          size_t thread_start) {
  const CodeLocation call = trace.frames[thread_start];
  const auto body_call = body_calls_.find(call.module);
  const bool is_gccs = base_name(modules_[call.module].path).starts_with("libgomp");
  if (is_gccs && body_call != body_calls_.end()) {
    if (call.offset - body_call->second > kMostBytesToBarrier) return std::nullopt;
    for (const CodeLocation held : unwinder_.functions_held(snapshot, space, trace, thread_start)) {
      if (code_in(held.module) == Code::kProgram) return held;
    }
  }
  has_inferred_ = has_inferred_ || team.body;
  return team.body;
}

Caveats ParallelRegions::caveats() const {
  if (!has_inferred_) return {};
  return {{CaveatKind::kInferredRegions}};
}

}  // namespace pskit
