// From the symbols that compilers make to the functions that people wrote.
#pragma once

#include <string>
#include <string_view>

namespace pskit::psprocess {

// Compilers split a function into parts with symbols of their own: clones, cold code, and the
// bodies of its OpenMP constructs. This gives "solve" for "solve._omp_fn.0" and
// "solve.isra.0.cold", and "f(int)" for "f(int) [clone .cold]". Any other name stays as it is.
std::string whole_function_of(std::string_view name);

// An OpenMP body that clang, before version 17, called ".omp_outlined." after no function.
bool is_nameless_body(std::string_view function);

// "grid::relax" for "__grid_MOD_relax", and for flang's and Intel's forms of that.
std::string fortran_name(std::string_view symbol);

// Under `python -X perf`, the interpreter's loop is the body of the Python function that calls it.
inline bool is_body_in_python(std::string_view caller, std::string_view callee) {
  return callee.starts_with("_PyEval_EvalFrameDefault") && caller.starts_with("py::");
}

// The whole function, as its source spells it. V8's tiers of a function are one too.
std::string source_name_of(std::string_view symbol);

}  // namespace pskit::psprocess
