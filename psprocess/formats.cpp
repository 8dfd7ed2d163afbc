#include "psprocess/formats.hpp"

#include <fmt/format.h>

#include <array>

#include "common/suggest.hpp"
#include "psprocess/html/html_view.hpp"
#include "psprocess/views/csv_view.hpp"
#include "psprocess/views/json_view.hpp"
#include "psprocess/views/stack_exports.hpp"
#include "psprocess/views/text_view.hpp"

namespace pskit::psprocess {
namespace {

template <auto view>
Pieces in_one_piece(const Analysis& analysis, const ViewOptions& options) {
  Pieces pieces;
  pieces.push_back(view(analysis, options));
  return pieces;
}

constexpr auto kFormats = std::to_array<Format>({
    {"text", "Tables (the default)", text_view, true, false, false, true},
    {"xml", "PerfSuite's processed reports, which need no binaries", nullptr},
    {"json", "All the figures, for scripts", in_one_piece<json_view>, true},
    {"csv", "The same, a figure a row, for spreadsheets", in_one_piece<csv_view>, true},
    {"html", "One page to explore, or to mail", in_one_piece<html_view>, true, false, false, true},
    {"folded", "Stacks, for flame graph tools", in_one_piece<folded_view>},
    {"pprof", "For pprof", in_one_piece<pprof_view>, false, true},
    {"callgrind", "For KCachegrind and callgrind_annotate", in_one_piece<callgrind_view>},
    {"perf-script", "Timed samples, for Perfetto, Firefox Profiler and speedscope",
     in_one_piece<perf_script_view>, false, false, true},
});

}  // namespace

const Format& format_named(std::string_view name) {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return kFormats[index_of_choice("format", name, names)];
}

std::string format_help() {
  std::string text;
  for (const Format& format : kFormats)
    text += fmt::format("  {:<10} {}\n", format.name, format.help);
  return text;
}

}  // namespace pskit::psprocess
