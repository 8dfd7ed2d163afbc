#pragma once

#include <string>
#include <vector>

#include "common/atomic_file.hpp"
#include "libpsreport/model/provenance.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

enum class Format { kXml, kText };

// Throws, naming the choices.
Format parse_format(const std::string& text);

// Reports as text in one format, ready to become one file. They take less memory so.
class Document {
 public:
  Document(Format format, const std::string& generator);

  void add(const Report& report);
  bool is_empty() const { return parts_.empty(); }
  // With the reports of `more` after its own.
  void write(const ByteSink& sink, const Document* more = nullptr) const;
  std::string text() const;

 private:
  Format format_;
  Provenance provenance_;
  std::vector<std::string> parts_;  // one for counts, or for each column of a profile
};

}  // namespace pskit
