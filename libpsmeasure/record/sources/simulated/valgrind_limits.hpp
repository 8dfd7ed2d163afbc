// The programs that Valgrind cannot run as they are.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

// "AVX-512" or "SVE", where the executable records that it was built for one. Code that picks its
// instructions at run time is safe: Valgrind hides these from it.
std::optional<std::string> unsupported_instruction_set(const std::string& executable);
// The same for one compiler command line, as DWARF records it.
std::optional<std::string> unsupported_by_flags(std::string_view flags);

// Valgrind 3.19 aborts on clang's DWARF 5. Writes to `copy` the executable with that hidden, and
// returns true, if it has any.
bool copy_without_clang_dwarf(const std::string& executable, const std::string& copy);

// The cause and fix of a failure that Valgrind's log shows.
std::optional<std::string> explain_valgrind_log(std::string_view log);
// A sentence for each way in which the log shows the program to have run otherwise than alone.
std::vector<std::string> changes_in_valgrind_log(std::string_view log);

}  // namespace pskit
