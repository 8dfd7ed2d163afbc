#pragma once

#include <vector>

#include "libpsmeasure/system/elf_file.hpp"

namespace pskit {

// The variables of Fortran's common blocks, as "/BLOCK/NAME". The linker knows only whole blocks,
// so these come from the debug information. They have no sizes.
std::vector<Symbol> common_variables(const ElfFile& file);

}  // namespace pskit
