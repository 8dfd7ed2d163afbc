// The modules, lines, threads and stacks inside a profile's element, <k:companion> or <k:calls>.
#pragma once

#include "libpsreport/model/profile.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {

// PerfSuite's elements sum a column by address or line. Our stacks then tell the callers, the
// region and the thread of those samples that have any.
void write_samples(XmlWriter& xml, const Profile& profile, size_t column);
// Ours alone, of its one column.
void write_stacks(XmlWriter& xml, const Profile& profile);

}  // namespace pskit
