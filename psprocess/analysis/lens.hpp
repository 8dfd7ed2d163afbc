#pragma once

#include "psprocess/analysis/crediting.hpp"
#include "psprocess/analysis/focus.hpp"
#include "psprocess/analysis/table.hpp"
#include "psprocess/symbols/symbolizer.hpp"

namespace pskit::psprocess {

struct LensOptions {
  Focus focus{};
  bool credits_own_code = false;
  bool finds_categories = false;
  bool folds_functions = false;
  // A stored baseline has no addresses by which to fold them, and both sides must be named alike.
  bool folds_nameless_bodies = true;
};

// All that happens to a report between its reading and its tables, in this order.
class Lens {
 public:
  Lens(const LensOptions& options, Symbolizer& symbolizer)
      : options_(options), symbolizer_(symbolizer) {}

  void name_and_filter(Report& report) const;
  // Budgets judge the report as this leaves it, since they may name one clone.
  void credit_samples(Report& report) const;
  void fold(Report& report) const;

  // All that the next needs of a profile that only the first has had.
  Profile copy_for_own_code(const Profile& profile) const;
  // By the line of own code, category, call and state. Light functions have no lines there.
  Table own_code_table(Profile copy) const;
  // The same profile with all its stacks ending at own code.
  Profile at_own_code(Profile profile, Crediting how) const;

 private:
  void fold(Profile& profile) const;
  double least_share() const;

  const LensOptions& options_;
  Symbolizer& symbolizer_;
};

}  // namespace pskit::psprocess
