#include "psprocess/analysis/profile_sum.hpp"

#include <utility>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/profile_algebra.hpp"

namespace pskit::psprocess {

void ProfileSum::take(Profile& more) {
  if (more.naming) {
    for (const std::string& reader : split(more.naming->line_reader, ',')) {
      line_readers_.emplace(trim(reader));
    }
    if (more.naming->line_reader.empty()) line_readers_.emplace("unknown");
    inlines_.insert(more.naming->inlines);
    advice_.insert(more.naming->advice.begin(), more.naming->advice.end());
  }
  if (++count_ == 2) {
    const Profile first = std::exchange(*sum_, without_samples(more));
    add_samples(first, *sum_);
  }
  Profile samples = std::exchange(more, without_samples(more));
  if (sum_) return add_samples(samples, *sum_);
  sum_ = std::move(samples);
}

void ProfileSum::move_into(Profile& described) {
  sum_->columns = described.columns;
  sum_->callgraph = described.callgraph;
  described = std::move(*sum_);
  if (line_readers_.empty()) return;
  described.naming = {join(as_list(line_readers_), ", "), as_list(advice_),
                      inlines_.size() == 1 ? *inlines_.begin() : Inlines::kUnknown};
  if (inlines_.contains(Inlines::kCredited) && inlines_.contains(Inlines::kNotCredited)) {
    described.naming->advice.emplace_back(kMixedInlines);
  }
}

}  // namespace pskit::psprocess
