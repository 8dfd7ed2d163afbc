// Reads what samples_writer.hpp writes, and PerfSuite's own.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsreport/model/profile.hpp"
#include "libpsreport/xml/times_xml.hpp"

namespace pskit {

// Takes addresses and modules out of the parser's tree as each one ends, which keeps the tree
// small.
class SamplesReader {
 public:
  explicit SamplesReader(Times times) : times_(times) {}

  // As an XmlConsumer.
  bool consume(const XmlNode& node, const XmlNode& parent);
  // Adds all that `data` held to a profile of one column. Samples that PerfSuite's elements have,
  // and no stack accounts for, have no callers, no region and the first task.
  void take(const XmlNode& data, bool is_processed, Profile& profile);

 private:
  struct AddressSum {
    uint64_t address;
    uint64_t samples;
    size_t times = 0;  // its place among its module's, from 1; 0 where they are not read
  };
  struct RawModule {
    Module module;
    std::vector<AddressSum> sums;
    std::vector<std::vector<TimedCount>> times;
  };

  Times times_;
  RawModule next_;
  std::map<std::string, std::vector<RawModule>> modules_;  // by the name of their parent
};

}  // namespace pskit
