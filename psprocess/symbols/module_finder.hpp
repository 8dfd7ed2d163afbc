#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/symbols/line_reader.hpp"
#include "psprocess/symbols/object_file.hpp"
#include "psprocess/symbols/own_code.hpp"

namespace pskit::psprocess {

struct MappingOptions {
  std::vector<std::string> executables;
  std::vector<std::string> debug_directories;
  std::string sysroot;
  Mapper mapper = Mapper::kDw;
  bool credits_inlines = false;
  OwnCode own_code{};
};

// Finds the very file that a report's module was.
class ModuleFinder {
 public:
  // Throws where an executable of the options cannot be read.
  explicit ModuleFinder(const MappingOptions& options);

  // Throws, with a sentence on the cause and the fix, where the file is gone or has changed.
  std::unique_ptr<ObjectFile> open(const Module& module) const;
  // Throws where an executable of the options is none of these modules.
  void require_all_matched(const std::vector<Module>& modules) const;
  std::vector<std::string> debug_directories() const;

 private:
  struct Executable {
    std::string path;
    std::string build_id;
    bool is_same_build(const Module& module) const;
    bool has_name_of(const Module& module) const;
    bool has_functions_of(const Module& module) const;
  };

  const MappingOptions& options_;
  std::vector<Executable> executables_;
};

}  // namespace pskit::psprocess
