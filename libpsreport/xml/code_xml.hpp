// The modules, lines and stacks inside a profile's element, or inside <k:calls>.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_node.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {

void write_code_samples(XmlWriter& xml, const CodeSamples& code);

// Takes samples and modules out of the parser's tree as each one ends, which keeps the tree small.
class CodeSamplesReader {
 public:
  // As an XmlConsumer.
  bool consume(const XmlNode& node, const XmlNode& parent);
  // All that `data` held.
  CodeSamples take(const XmlNode& data, bool is_processed);

 private:
  std::vector<Sample> samples_;
  std::map<std::string, std::vector<Module>> modules_;  // by the name of their parent
};

}  // namespace pskit
