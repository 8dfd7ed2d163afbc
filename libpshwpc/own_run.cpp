#include "libpshwpc/own_run.hpp"

#include <sys/resource.h>

#include "common/atomic_file.hpp"
#include "common/escape.hpp"
#include "libpshwpc/codes.hpp"
#include "libpsmeasure/record/output/report_names.hpp"

namespace pskit::api {
namespace {

// The program may change its directory before it exits.
std::string from_root(const std::string& output) {
  return output.starts_with('/') ? output : real_path(".") + "/" + output;
}

}  // namespace

OwnRun::OwnRun(const std::shared_ptr<const Setup>& setup)
    : OwnRun(setup, from_root(setup->output)) {
  failing_with(PS_ERROR_CANNOT_WRITE, [&] {
    const ReportNames names(output_, setup->format, Split::kNone, setup->blank.execution.rank);
    require_writable(names.of_report(setup->blank.execution));
  });
}

OwnRun::OwnRun(std::shared_ptr<const Setup> setup, std::string output)
    : setup_(std::move(setup)),
      output_(std::move(output)),
      clients_(setup_->events, Sharing::kPrivate),
      started_(std::chrono::system_clock::now()),
      start_time_(monotonic_time()),
      start_cpu_(cpu_time_of(RUSAGE_SELF)) {
  if (clients_.memory() == nullptr) {
    throw CodedError(PS_ERROR_NO_MEMORY,
                     "cannot reserve memory for regions: " + clients_.obstacle());
  }
  if (setup_->plan.mode == Mode::kCount) return;
  samples_.emplace(setup_->plan, &clients_);
}

std::unique_ptr<OwnRun> OwnRun::for_child() const {
  return std::unique_ptr<OwnRun>(new OwnRun(setup_, output_));
}

Sampler* OwnRun::add_sampler() {
  if (!samples_) return nullptr;
  try {
    Sampler& sampler = samples_->add_sampler();
    sampler.set_running(true);
    return &sampler;
  } catch (const Error& error) {
    incomplete_ = fmt::format("some threads were not sampled: {}.", error.what());
    return nullptr;
  }
}

void OwnRun::write_report() {
  if (!clients_.has_any()) return;
  const CpuTime cpu = cpu_time_of(RUSAGE_SELF);
  const MeasuredSpan span{started_,
                          monotonic_time() - start_time_,
                          {cpu.user - start_cpu_.user, cpu.system - start_cpu_.system}};
  Results results = samples_ ? samples_->results() : Results{};
  add_counts(setup_->plan, clients_.totals(), results);
  results.incomplete = incomplete_;
  results.caveats.add(note(
      "Without psrun, a thread is measured only from its first region or counted call. If it is "
      "still running at the exit, its counts stop at its last begin or end of a region."));
  Report report = make_report(*setup_, std::move(results), span);
  clients_.add_to(report, clients_.threads_of(std::nullopt), true);
  const std::string path = ReportFiles().write(*setup_, output_, report);
  if (setup_->blank.execution.rank.value_or(0) != 0) return;
  tell("wrote " + path +
       (setup_->format == Format::kXml ? "; next: psprocess " + shell_quote(path) : ""));
}

}  // namespace pskit::api
