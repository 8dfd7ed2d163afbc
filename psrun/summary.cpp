#include "psrun/summary.hpp"

#include <sys/wait.h>

#include "common/environment.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/record/output/report_text.hpp"
#include "libpsreport/xml/report_reader.hpp"
#include "psrun/child.hpp"

namespace pskit::psrun {
namespace {

std::string text_of(const std::string& file) {
  std::vector<std::string> parts;
  for (const Report& report : reports_in(read_file(file, SIZE_MAX), file))
    parts.push_back(report_to_text(report, 0));
  return join(parts, "\n");
}

}  // namespace

void print_summary(const std::vector<std::string>& files, Format format,
                   const Inheritance& inheritance) {
  std::vector<std::string> readable = files;
  std::erase_if(readable, [](const std::string& file) { return !is_regular_file(file); });
  if (readable.empty()) return;
  const auto psprocess = format == Format::kXml ? installed_tool("psprocess") : std::nullopt;
  if (!psprocess) {
    for (const std::string& file : readable) {
      write_all(STDERR_FILENO, format == Format::kText ? read_file(file, SIZE_MAX) : text_of(file));
    }
    return;
  }
  Launch launch{*psprocess, {"psprocess", "-b", "-t", "1", "--"}, inheritance.environment()};
  launch.arguments.insert(launch.arguments.end(), readable.begin(), readable.end());
  const pid_t pid = ::fork();
  if (pid == 0) {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    ::_exit(execute(launch, inheritance));
  }
  if (pid > 0) ::waitpid(pid, nullptr, 0);
}

}  // namespace pskit::psrun
