// Whose OpenMP bodies are whose, where their symbols do not say and only their lines are left.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "psprocess/analysis/table.hpp"
#include "psprocess/names/compilers_names.hpp"

namespace pskit::psprocess {

// An OpenMP body that clang, before version 17, called ".omp_outlined." after no function.
struct NamelessBody {
  std::string_view module;
  uint64_t samples = 0;
  // The functions whose lines are next to its own. One that has lines on both sides is its owner;
  // otherwise any of them may be. With no line information there are none.
  std::vector<std::string> neighbours{};
  bool has_owner = false;
};

// From a table by line.
std::vector<NamelessBody> nameless_bodies(std::span<const Row> lines);

}  // namespace pskit::psprocess
