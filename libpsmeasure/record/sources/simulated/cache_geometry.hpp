// This CPU's caches, in the shapes that Valgrind can simulate.
#pragma once

#include "libpsmeasure/plan/simulator.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// Valgrind models two levels, so its last one takes the shape of `last_level`.
CacheGeometry cache_geometry(const Machine& machine, unsigned last_level);

}  // namespace pskit
