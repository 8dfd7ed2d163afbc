#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsmeasure/record/output/report_names.hpp"
#include "libpsmeasure/record/session.hpp"
#include "psrun/options.hpp"

namespace pskit::psrun {

// Gets the reports of all runs onto the disk. Once the program has started, a failure to write is
// printed and remembered, never thrown: the run goes on, and the report goes somewhere else.
class ReportStore {
 public:
  ReportStore(const Options& options, const ReportNames& names)
      : options_(options), names_(names), for_exact_name_(new_document()) {}

  // Throws unless the reports can be written, and would destroy none of `inputs`.
  void check(const Execution& execution, const std::vector<std::string>& inputs) const;

  // Reports that are final. Those for one exact name wait for the next checkpoint() or finish().
  void add(const std::vector<TaskReport>& ended);
  bool has_unwritten() const { return has_unwritten_; }
  // Reports so far, which later ones replace.
  void checkpoint(const std::vector<TaskReport>& open);
  void add_resources(const Execution& execution, const std::string& xml);
  // After the last run.
  void finish();

  const std::vector<std::string>& report_files() const { return report_files_; }
  const std::vector<std::string>& resource_files() const { return resource_files_; }
  bool has_failed() const { return has_failed_; }

 private:
  struct Checkpoint {
    std::string wanted_name;
    std::string path;
  };

  std::pair<std::string, bool> resource_name(const Execution& execution) const;
  Document new_document() const { return {options_.format, "psrun"}; }
  std::string text_of(const Report& report) const;
  std::string write_task(const TaskReport& task, const std::string& content);
  // `content()` is called only where `write()` fails.
  template <typename Content, typename Write>
  void keep(const std::string& name, const Content& content, std::vector<std::string>& files,
            const Write& write);

  const Options& options_;
  const ReportNames& names_;
  Document for_exact_name_;
  bool has_unwritten_ = false;
  std::map<uint64_t, Checkpoint> checkpoints_;  // by Task::key
  std::vector<std::string> report_files_;
  std::vector<std::string> resource_files_;
  bool has_warned_of_checkpoint_ = false;
  bool has_failed_ = false;
};

}  // namespace pskit::psrun
