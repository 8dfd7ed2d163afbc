#include "psprocess/views/call_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/call_graph.hpp"

namespace pskit::psprocess {
namespace {

using Edge = std::pair<size_t, Cost>;

std::string label_of(const std::string& module, const std::string& function, const Style& style) {
  return style.function(function) +
         (function == kUnknownName ? "  in " + printable(base_name(module)) : "");
}

std::vector<Edge> hottest_first(const std::map<size_t, Cost>& edges) {
  std::vector<Edge> sorted(edges.begin(), edges.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const Edge& edge) { return edge.second.inclusive; });
  return sorted;
}

class CallGraphText {
 public:
  CallGraphText(const Profile& profile, const Style& style)
      : nodes_(call_graph(profile)),
        total_(profile.total_samples(0)),
        digits_(digits_for(total_)),
        title_(samples_title(profile.columns.front().origin)),
        style_(style) {
    while (shown_ < nodes_.size() &&
           style.shows_row(shown_, percent(nodes_[shown_].cost.inclusive, total_)))
      ++shown_;
  }

  std::string summary() const {
    std::string text =
        heading("Inclusive Summary") +
        fmt::format("{0:>{1}}   Incl % {2:>{1}}   Self %  Function\n", title_, digits_, "Self");
    for (size_t i = 0; i < shown_; ++i) {
      const CallNode& node = nodes_[i];
      text += fmt::format("{0:>{1}} {2:>7.2f}% {3:>{1}} {4:>7.2f}%  {5}\n", node.cost.inclusive,
                          digits_, percent(node.cost.inclusive, total_), node.cost.self,
                          percent(node.cost.self, total_),
                          label_of(node.module, node.function, style_));
    }
    return text + (shown_ < nodes_.size() ? rows_left_out(nodes_.size() - shown_) + "\n" : "");
  }

  std::string entries() const {
    std::string text =
        heading("Call Graph") +
        "Callers stand above each function, and callees below. Their figures are those of the "
        "call.\n" +
        fmt::format("Index   Incl % {0:>{1}} {2:>{1}}  Function\n", "Self", digits_, "Children");
    for (size_t i = 0; i < shown_; ++i) {
      std::vector<std::string> callers = edge_lines(nodes_[i].callers);
      std::ranges::reverse(callers);
      text += (i > 0 ? "\n" : "") + join(callers, "") + line(i, nodes_[i].cost, true) +
              join(edge_lines(nodes_[i].callees), "");
    }
    return text;
  }

 private:
  std::vector<std::string> edge_lines(const std::map<size_t, Cost>& edges) const {
    constexpr size_t kEdgesOnTerminal = 6;
    std::vector<std::string> lines;
    for (const auto& [other, cost] : hottest_first(edges)) {
      const bool is_shown =
          style_.shows_row(lines.size(), percent(cost.inclusive, total_), kEdgesOnTerminal);
      if (!is_shown && lines.size() + 1 < edges.size()) {
        lines.push_back(fmt::format("{:{}}{}\n", "", 2 * digits_ + 22,
                                    rows_left_out(edges.size() - lines.size())));
        break;
      }
      lines.push_back(line(other, cost, false));
    }
    return lines;
  }

  std::string line(size_t index, Cost cost, bool is_subject) const {
    const CallNode& node = nodes_[index];
    const std::string number = fmt::format("[{}]", index + 1);
    const std::string mark = !is_subject ? " " + number : node.is_recursive ? " (recursive)" : "";
    const std::string text =
        fmt::format("{0:<6}{1:>7.2f}% {2:>{3}} {4:>{3}}  {5}{6}{7}", is_subject ? number : "",
                    percent(cost.inclusive, total_), cost.self, digits_, cost.inclusive - cost.self,
                    is_subject ? "" : "    ", label_of(node.module, node.function, style_), mark);
    return colored(text, is_subject ? Color::kStrong : Color::kPlain, style_) + "\n";
  }

  std::vector<CallNode> nodes_;
  uint64_t total_;
  size_t digits_;
  const char* title_;
  const Style& style_;
  size_t shown_ = 0;
};

}  // namespace

std::vector<std::string> call_graph_text(const Profile& profile, const Style& style) {
  if (profile.total_samples(0) == 0) return {};
  const CallGraphText text(profile, style);
  return {text.summary(), text.entries()};
}

std::string call_counts_text(const Profile& calls, const Style& style) {
  const std::vector<CalledFunction> functions = call_counts(calls);
  if (functions.empty()) return "";
  uint64_t total = 0;
  for (const CalledFunction& function : functions) total = checked_sum(total, function.calls);
  const size_t width = std::max<size_t>(8, with_commas(total).size());
  std::string text =
      heading("Call Counts") + fmt::format("{:>{}}  Function, and its callers\n", "Calls", width);
  for (size_t i = 0; i < functions.size(); ++i) {
    const CalledFunction& function = functions[i];
    if (!style.shows_row(i, percent(function.calls, total)))
      return text + rows_left_out(functions.size() - i) + "\n";
    text += fmt::format("{:>{}}  {}\n", with_commas(function.calls), width,
                        label_of(function.module, function.function, style));
    for (const CalledFunction& caller : function.callers) {
      text += fmt::format("{:{}}  {:>{}}  from {}\n", "", width, with_commas(caller.calls), width,
                          label_of(caller.module, caller.function, style));
    }
  }
  return text;
}

}  // namespace pskit::psprocess
