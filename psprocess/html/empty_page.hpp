#pragma once

#include <string>

namespace pskit::psprocess {

// page.html with its styles and scripts, and no data. embed.awk writes the definition.
std::string empty_page();

}  // namespace pskit::psprocess
