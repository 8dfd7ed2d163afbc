#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/budget.hpp"
#include "psprocess/analysis/comparison.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

std::vector<std::string> comparison_text(const Comparison& comparison, const Style& style);

// Empty where there are no findings.
std::string budget_text(const std::vector<Finding>& findings, const Style& style);

}  // namespace pskit::psprocess
