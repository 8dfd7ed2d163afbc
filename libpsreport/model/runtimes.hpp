// Well-known libraries, by the names of their files, since their symbols are often stripped.
#pragma once

#include <string_view>

namespace pskit {

bool is_openmp_runtime(std::string_view path);

// With the transports that MPI libraries load.
bool is_mpi_library(std::string_view path);

// Of C, C++ and Fortran, with the dynamic loader and the usual allocators.
bool is_language_runtime(std::string_view path);

// The program or library that runs Python, Java or JavaScript.
enum class Interpreter { kNone, kPython, kJava, kNode };
Interpreter interpreter_in(std::string_view path);

}  // namespace pskit
