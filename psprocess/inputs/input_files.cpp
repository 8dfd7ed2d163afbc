#include "psprocess/inputs/input_files.hpp"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "psprocess/inputs/unpacker.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kSuggestedReports = 5;

std::vector<std::string> xml_files_in(const std::string& directory) {
  std::vector<std::string> paths;
  for (const std::string& name : list_directory(directory)) {
    if (name.starts_with('.') || !(name.ends_with(".xml") || name.ends_with(".xml.gz"))) continue;
    paths.push_back(directory == "." ? name
                                     : fmt::format("{}{}{}", directory,
                                                   directory.ends_with('/') ? "" : "/", name));
  }
  return paths;
}

std::vector<std::string> matches_of(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

std::vector<std::string> newest_reports(const std::string& directory, size_t most) {
  std::vector<std::tuple<time_t, long, std::string>> found;
  for (const std::string& path : xml_files_in(directory)) {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      found.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path);
  }
  std::ranges::sort(found, std::greater());
  std::vector<std::string> paths;
  for (const auto& [seconds, nanoseconds, path] : found) {
    if (paths.size() < most && is_report_element(root_element_in(path))) paths.push_back(path);
  }
  return paths;
}

}  // namespace

std::string root_element_in(const std::string& path) {
  try {
    return is_regular_file(path) ? root_element_of(Unpacker(path).start()) : "";
  } catch (const Error&) {
    return "";
  }
}

bool is_pipe(const InputFile& file) {
  return file.path == "-" || (exists(file.path) && !is_regular_file(file.path));
}

std::vector<InputFile> input_files(const std::vector<std::string>& operands,
                                   const std::vector<std::string>& patterns) {
  std::vector<InputFile> files;
  std::set<std::pair<dev_t, ino_t>> seen;
  const auto add = [&](const std::string& path, bool was_scanned) {
    struct stat status {};
    const bool is_there = ::stat(path.c_str(), &status) == 0;
    // A scan must not wait on a FIFO.
    if (was_scanned && is_there && !S_ISREG(status.st_mode)) return;
    if (!is_there || seen.emplace(status.st_dev, status.st_ino).second)
      files.push_back({path, was_scanned});
  };
  for (const std::string& operand : operands) {
    if (!is_directory(operand)) {
      add(operand, false);
      continue;
    }
    const std::vector<std::string> paths = xml_files_in(operand);
    if (paths.empty()) fail("{} holds no .xml file; its subdirectories are not searched", operand);
    for (const std::string& path : paths) add(path, true);
  }
  for (const std::string& pattern : patterns) {
    const std::vector<std::string> paths = matches_of(pattern);
    if (paths.empty())
      fail("--glob: nothing matches {}; {}", pattern, newest_reports_in(directory_of(pattern)));
    for (const std::string& path : paths) add(path, true);
  }
  return files;
}

std::string newest_report() {
  const std::vector<std::string> paths = newest_reports(".", 1);
  if (paths.empty())
    fail("name a report, since this directory has none; {}", newest_reports_in("."));
  return paths.front().starts_with('-') ? "./" + paths.front() : paths.front();
}

std::string newest_reports_in(const std::string& directory) {
  const std::vector<std::string> paths = newest_reports(directory, kSuggestedReports);
  return paths.empty() ? "psrun writes one, as in `psrun -c profile -o out.xml ./app`"
                       : "the newest reports nearby are " + join(paths, ", ");
}

}  // namespace pskit::psprocess
