#include "psprocess/inputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsreport/report_reader.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kSuggestedReports = 5;

// psrun's default names hold a pid, which nobody remembers.
std::string newest_reports_in(const std::string& directory) {
  std::vector<std::pair<int64_t, std::string>> found;
  for (const std::string& name : list_directory(directory)) {
    const std::string path = normal_path(fmt::format("{}/{}", directory, name));
    const auto stamp = name.ends_with(".xml") ? stamp_of(path) : std::nullopt;
    if (stamp) found.emplace_back(stamp->modified, path);
  }
  std::ranges::sort(found, std::greater());
  std::vector<std::string> paths;
  for (const auto& [modified, path] : found) {
    if (paths.size() == kSuggestedReports) break;
    if (starts_like_a_report(path)) paths.push_back(path);
  }
  return paths.empty() ? "psrun writes one, as in `psrun -c profile -o out.xml ./app`"
                       : "the newest reports nearby are " + join(paths, ", ");
}

std::vector<Report> read_input(const std::string& input) {
  if (input == "-") return read_reports(STDIN_FILENO, "standard input");
  if (!exists(input)) fail("{} does not exist; {}", input, newest_reports_in(directory_of(input)));
  if (is_directory(input)) fail("{} is a directory; name the reports in it", input);
  if (start_of_file(input).starts_with("\177ELF")) {
    fail("{} is a program, not a report; put -e before it", input);
  }
  return read_reports(open_for_reading(input).get(), input);
}

}  // namespace

void read_inputs(const std::vector<std::string>& inputs,
                 const std::function<void(Report)>& consume) {
  if (inputs.empty()) fail("name a report; {}", newest_reports_in("."));
  std::set<std::string> seen;
  for (const std::string& input : inputs) {
    if (!seen.insert(real_path(input)).second) continue;
    for (Report& report : read_input(input)) consume(std::move(report));
  }
}

}  // namespace pskit::psprocess
