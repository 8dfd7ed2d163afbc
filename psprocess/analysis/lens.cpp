#include "psprocess/analysis/lens.hpp"

#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/folding.hpp"

namespace pskit::psprocess {

void Lens::name_and_filter(Report& report) const {
  symbolizer_.name_samples(report);
  options_.focus.apply(report);
}

void Lens::credit_samples(Report& report) const {
  if (report.profile() != nullptr && (options_.credits_own_code || options_.finds_categories))
    credit(*report.profile(), symbolizer_, {.ends_at_own_code = options_.credits_own_code});
}

void Lens::fold(Report& report) const {
  if (report.profile() != nullptr) fold(*report.profile());
  if (report.has_calls()) fold(report.calls);
}

void Lens::fold(Profile& profile) const {
  if (options_.folds_functions)
    fold_functions(profile, options_.folds_nameless_bodies ? &symbolizer_ : nullptr);
}

Profile Lens::at_own_code(Profile profile, Crediting how) const {
  how.ends_at_own_code = true;
  credit(profile, symbolizer_, how);
  fold(profile);
  return profile;
}

double Lens::least_share() const {
  // The summary names no function under this, and finding inlined calls is slow.
  constexpr double kLeastShare = 0.01;
  return options_.credits_own_code || options_.finds_categories ? 0 : kLeastShare;
}

Profile Lens::copy_for_own_code(const Profile& profile) const {
  return copy_to_credit(profile, least_share());
}

Table Lens::own_code_table(Profile copy) const {
  return aggregate(at_own_code(std::move(copy), {.least_share = least_share()}),
                   {Key::kLine, Key::kCategory, Key::kCall, Key::kState});
}

}  // namespace pskit::psprocess
