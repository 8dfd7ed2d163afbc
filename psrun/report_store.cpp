#include "psrun/report_store.hpp"

#include <unistd.h>

#include "common/atomic_file.hpp"
#include "common/console.hpp"
#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit::psrun {
namespace {

uint64_t key_of(const TaskReport& task) { return task.task ? task.task->key : 0; }

}  // namespace

void ReportStore::check(const Execution& execution, const std::vector<std::string>& inputs) const {
  std::vector<std::string> paths;
  if (!options_.resources_only) paths.push_back(names_.of_report(execution));
  if (options_.resource_seconds) paths.push_back(resource_name(execution).first);
  for (const std::string& path : paths) {
    for (const std::string& input : inputs) {
      if (!is_same_file(path, input)) continue;
      fail("the report would replace {}, which this run reads; choose another -o", input);
    }
    require_writable(path);
  }
}

void ReportStore::add(const std::vector<TaskReport>& ended) {
  for (const TaskReport& task : ended) {
    if (names_.exact()) {
      for_exact_name_.add(task.report);
      has_unwritten_ = true;
      continue;
    }
    const std::string content = text_of(task.report);
    keep(
        names_.of_report(task.report.execution), [&] { return std::string(content); },
        report_files_, [&] { return write_task(task, content); });
    checkpoints_.erase(key_of(task));
  }
}

void ReportStore::checkpoint(const std::vector<TaskReport>& open) {
  has_unwritten_ = false;
  try {
    if (!names_.exact()) {
      for (const TaskReport& task : open) write_task(task, text_of(task.report));
      return;
    }
    // What went into a pipe cannot be replaced.
    if ((for_exact_name_.is_empty() && open.empty()) || is_special_file(*names_.exact())) return;
    Document so_far = new_document();
    for (const TaskReport& task : open) so_far.add(task.report);
    replace_file(*names_.exact(),
                 [&](const ByteSink& sink) { for_exact_name_.write(sink, &so_far); });
  } catch (const Error& error) {
    if (std::exchange(has_warned_of_checkpoint_, true)) return;
    print_message("psrun", fmt::format("no checkpoint: {}", error.what()));
  }
}

void ReportStore::add_resources(const Execution& execution, const std::string& xml) {
  const std::pair<std::string, bool> name = resource_name(execution);
  keep(
      name.first, [&] { return std::string(xml); }, resource_files_,
      [&] {
        if (!name.second) return create_under_free_name(name.first, xml);
        replace_file(name.first, xml);
        return name.first;
      });
}

void ReportStore::finish() {
  if (for_exact_name_.is_empty()) return;
  const std::string& path = names_.exact().value();
  keep(
      path, [&] { return for_exact_name_.text(); }, report_files_,
      [&] {
        replace_file(path, [&](const ByteSink& sink) { for_exact_name_.write(sink); });
        return path;
      });
}

std::pair<std::string, bool> ReportStore::resource_name(const Execution& execution) const {
  return names_.of_resources(execution, options_.repeat > 1, options_.resources_only);
}

std::string ReportStore::text_of(const Report& report) const {
  Document document = new_document();
  document.add(report);
  return document.text();
}

// An exec changes a process's name, and so its report's.
std::string ReportStore::write_task(const TaskReport& task, const std::string& content) {
  const std::string name = names_.of_report(task.report.execution);
  Checkpoint& last = checkpoints_[key_of(task)];
  if (last.wanted_name == name) {
    replace_file(last.path, content);
    return last.path;
  }
  std::string path = create_under_free_name(name, content);
  if (!last.path.empty()) ::unlink(last.path.c_str());
  last = {name, path};
  return path;
}

template <typename Content, typename Write>
void ReportStore::keep(const std::string& name, const Content& content,
                       std::vector<std::string>& files, const Write& write) {
  try {
    files.push_back(write());
    return;
  } catch (const Error& error) {
    has_failed_ = true;
    print_message("psrun", error.what());
  }
  try {
    const std::string file = base_name(name) + (contains(base_name(name), ".") ? "" : ".xml");
    files.push_back(create_under_free_name(temporary_directory() + "/" + file, content()));
    print_message("psrun", "the report is in " + files.back() + " instead");
  } catch (const Error& error) {
    print_message("psrun",
                  fmt::format("{}\nso that it is not lost, the report follows", error.what()));
    write_all(STDERR_FILENO, content());
  }
}

}  // namespace pskit::psrun
