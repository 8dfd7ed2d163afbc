// Compilers split a function into parts with symbols of their own: clones, cold code, and the
// bodies of its OpenMP constructs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// "solve" for "solve._omp_fn.0" and "solve.isra.0.cold"; "f(int)" for "f(int) [clone .cold]". Any
// other name stays as it is.
std::string whole_function_of(std::string_view name);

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
bool is_nameless_body(std::string_view function);

}  // namespace pskit::psprocess
