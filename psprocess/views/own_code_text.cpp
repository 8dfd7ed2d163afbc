#include "psprocess/views/own_code_text.hpp"

#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/views/text_table.hpp"

namespace pskit::psprocess {

std::string library_calls_text(const Part& part, const Style& style) {
  const Table calls = aggregate(*part.profile(), {Key::kCall, Key::kLine});
  TextTable table("Calls From Own Code", {samples_title(part.column().origin), "Share", "Call"});
  for (const Row& row : calls.rows) {
    if (row.labels->call.empty()) continue;
    const double share = percent(row.samples[0], part.samples());
    if (!style.shows_row(table.size(), share)) {
      table.leave_out_row();
      continue;
    }
    const std::string line =
        row.line > 0 ? fmt::format(" at {}:{}", base_name(row.file), row.line) : "";
    table.add({std::to_string(row.samples[0]), fmt::format("{:.2f}%", share),
               fmt::format("{}{} in {}", style.function(row.labels->call), line,
                           style.function(row.function))});
  }
  Style uncut = style;
  uncut.columns.reset();
  return table.size() > 0 ? table.text(uncut) : "";
}

std::vector<std::string> own_code_notes(const Part& part, bool is_credited) {
  std::vector<std::string> modules;
  uint64_t uncredited = 0;
  for (const Row& row : part.own_code.rows) {
    if (row.labels->category == Category::kOwn || !row.labels->call.empty()) {
      add_once(modules, base_name(row.module));
    } else {
      uncredited += row.samples[0];
    }
  }
  std::vector<std::string> notes = {
      (modules.empty()
           ? "No sampled code counts as your own."
           : fmt::format(
                 "Own code is that of {}, less what comes from system headers and libraries.",
                 abridged_list(modules))) +
      " --own and --not-own change that."};
  if (uncredited > 0 && (is_credited || !part.has_stacks())) {
    notes.push_back(fmt::format(
        "{:.1f}% of the samples have no own code on their stacks, and stay where they fell.{}",
        percent(uncredited, part.samples()),
        part.has_stacks() ? "" : " To find their callers, measure with `psrun -g`."));
  }
  return notes;
}

}  // namespace pskit::psprocess
