// The answer, in a few sentences. docs/psprocess.md gives the rule of each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/names/function_labels.hpp"

namespace pskit::psprocess {

struct Sentence {
  // Where room is short, the details go, from the last, and then the source and all findings but
  // the first.
  enum class Kind { kRun, kFinding, kSource, kDetail, kCaveat, kNext };

  Kind kind = Kind::kFinding;
  std::string text;
  std::optional<Place> place{};  // that it speaks of
};

// What the user has asked for already, so that the next command is a new one.
struct Question {
  std::vector<std::string> inputs{};
  std::vector<std::string> reading_options{};  // that find and choose the same samples
  Keys by{};
  bool shows_source = false;
  bool shows_sharing = false;
  bool credits_own_code = false;
  bool may_quote_source = true;
};

std::vector<Sentence> summarize(const Analysis& analysis, const Question& question,
                                const FunctionLabels& labels);

// Those that it may name.
std::set<std::string_view> functions_in_summary(const Analysis& analysis);

}  // namespace pskit::psprocess
