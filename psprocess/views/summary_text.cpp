#include "psprocess/views/summary_text.hpp"

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit::psprocess {
namespace {

constexpr ptrdiff_t kMostSummaryLines = 12;

std::string lines_of(const Sentence& sentence, const Style& style) {
  constexpr size_t kLongestSource = 120;
  using enum Sentence::Kind;
  std::string text = printable(sentence.text);
  if (sentence.kind == kSource)
    return colored(clipped("    " + text, {style.columns.value_or(kLongestSource), {}}),
                   Color::kFaint, style);
  // A command stays on one line, to be copied.
  if (sentence.kind == kNext) return text;
  const std::string whole = sentence.kind == kCaveat ? "Beware: " + text : text;
  return colored(style.columns ? wrap(whole, 2, *style.columns) : whole,
                 sentence.kind == kCaveat ? Color::kWarm : Color::kPlain, style);
}

}  // namespace

void fit_summary(std::vector<Sentence>& sentences, const Style& style) {
  using enum Sentence::Kind;
  const auto is_too_long = [&] {
    const bool wraps = style.columns && sentences.back().kind == kNext &&
                       sentences.back().text.size() > *style.columns;
    return std::ranges::count(summary_text(sentences, style), '\n') + (wraps ? 1 : 0) >
           kMostSummaryLines;
  };
  // A finding takes its source along.
  const auto drop_last = [&](Sentence::Kind kind, ptrdiff_t kept) {
    while (is_too_long() && std::ranges::count(sentences, kind, &Sentence::kind) > kept) {
      auto next = sentences.erase(
          std::ranges::find(sentences.rbegin(), sentences.rend(), kind, &Sentence::kind).base() -
          1);
      if (next != sentences.end() && next->kind == kSource) sentences.erase(next);
    }
  };
  drop_last(kDetail, 0);
  drop_last(kSource, 1);
  for (Sentence& own : sentences) {
    // The notes have the rest of it.
    if (own.kind == kCaveat && is_too_long() && contains(own.text, ". "))
      own.text.erase(own.text.find(". ") + 1);
  }
  drop_last(kFinding, 1);
  drop_last(kSource, 0);
  for (Sentence& own : sentences) {
    if (own.kind != kNext && is_too_long())
      own.text = clipped(own.text, {2 * style.columns.value_or(SIZE_MAX / 2) - 30, {}});
  }
}

std::string summary_text(const std::vector<Sentence>& sentences, const Style& style) {
  std::string text = heading("Summary");
  for (const Sentence& sentence : sentences) text += lines_of(sentence, style) + "\n";
  return text;
}

}  // namespace pskit::psprocess
