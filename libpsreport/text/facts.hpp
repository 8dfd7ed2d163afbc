// Labelled lines of description, for psprocess and psinv.
#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

struct Fact {
  std::string label;
  std::string value;  // a fact with none is not shown
};
using Facts = std::vector<Fact>;

Facts machine_facts(const Machine& machine);

std::string facts_text(const std::string& title, const Facts& facts);

// "32K:8"
std::string cache_shape_text(uint64_t bytes, uint64_t ways);

}  // namespace pskit
