#include "libpsmeasure/record/sources/papi/papi_source.hpp"

#include "common/error.hpp"
#include "libpsmeasure/record/sources/papi/event_set.hpp"

namespace pskit {
namespace {

class PapiSource : public Source {
 public:
  PapiSource(std::vector<PlannedEvent> events, Domain domain)
      : events_(std::move(events)), domain_(domain) {}

  void attach(const Target& target) override {
    std::vector<std::string> names;
    names.reserve(events_.size());
    for (const PlannedEvent& event : events_) names.push_back(event.route.papi_name);
    sets_.emplace(names, domain_, target.pid).start();
  }

  void begin_part(uint64_t /*time*/) override { before_ = sets_->read(); }
  void end_part(uint64_t /*time*/) override { at_end_ = sets_->read(); }

  std::vector<Results> collect(const RunState& /*state*/) override {
    Results results;
    try {
      std::vector<long long> values = at_end_ ? *at_end_ : sets_->read();
      for (size_t i = 0; i < before_.size(); ++i) values[i] -= before_[i];
      for (size_t i = 0; i < events_.size(); ++i) {
        CountOrReason count = Count{static_cast<uint64_t>(values[i])};
        if (values[i] < 0) count = fmt::format("PAPI gave a negative count, {}", values[i]);
        results.add_count(i, events_[i].route.event, count);
      }
    } catch (const Error& error) {
      for (const PlannedEvent& event : events_)
        results.caveats.add(unavailable(event.route.event.name, error.what()));
    }
    return {results};
  }

 private:
  std::vector<PlannedEvent> events_;
  Domain domain_;
  std::optional<PapiEventSets> sets_;
  std::vector<long long> before_;
  std::optional<std::vector<long long>> at_end_;
};

}  // namespace

std::unique_ptr<Source> make_papi_source(const Plan& plan,
                                         const std::vector<PlannedEvent>& events) {
  return std::make_unique<PapiSource>(events, plan.domain);
}

}  // namespace pskit
