#pragma once

#include <string>

#include "psinv/inventory.hpp"

namespace pskit::psinv {

std::string as_text(const Inventory& inventory);
std::string as_xml(const Inventory& inventory);

}  // namespace pskit::psinv
