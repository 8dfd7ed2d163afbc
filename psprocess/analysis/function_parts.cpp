#include "psprocess/analysis/function_parts.hpp"

#include <algorithm>
#include <map>

#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// A header's lines are inlined into many functions, so they tell nothing of where a body stands.
bool is_in_a_source_file(const Row& row) {
  const std::string name = base_name(row.file);
  const size_t dot = name.rfind('.');
  return row.line != 0 && dot != std::string::npos && !name.substr(dot).starts_with(".h") &&
         !name.ends_with(".tcc");
}

void find_neighbours(const Row& start, std::span<const Row> lines, NamelessBody& body) {
  const Row* before = nullptr;
  const Row* after = nullptr;
  for (const Row& row : lines) {
    if (row.module != start.module || row.file != start.file || row.line == 0 ||
        is_nameless_body(row.function)) {
      continue;
    }
    if (row.line <= start.line && (before == nullptr || row.line > before->line)) before = &row;
    if (row.line >= start.line && (after == nullptr || row.line < after->line)) after = &row;
  }
  for (const Row* row : {before, after}) {
    if (row != nullptr) add_once(body.neighbours, whole_function_of(row->function));
  }
  body.has_owner = before != nullptr && after != nullptr && body.neighbours.size() == 1;
}

}  // namespace

std::vector<NamelessBody> nameless_bodies(std::span<const Row> lines) {
  std::map<std::pair<std::string_view, std::string_view>, std::pair<NamelessBody, const Row*>>
      found;
  for (const Row& row : lines) {
    if (!is_nameless_body(row.function)) continue;
    auto& [body, start] = found[{row.module, row.function}];
    body.module = row.module;
    body.samples += row.samples[0];
    if (is_in_a_source_file(row) && (start == nullptr || row.line < start->line)) start = &row;
  }
  std::vector<NamelessBody> bodies;
  for (auto& [name, entry] : found) {
    if (entry.second != nullptr) find_neighbours(*entry.second, lines, entry.first);
    bodies.push_back(std::move(entry.first));
  }
  return bodies;
}

}  // namespace pskit::psprocess
