// Whose code a sample's cost is.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pskit {

enum class Category : uint8_t { kNotSorted, kOwn, kLibrary, kMpi, kOpenMp, kKernel, kUnknown };

// In that order. JSON holds them, so they never change.
inline constexpr std::array<std::string_view, 7> kCategoryNames = {
    "", "own", "library", "mpi", "openmp", "kernel", "[unknown]"};

inline std::string_view name_of(Category category) {
  return kCategoryNames.at(static_cast<size_t>(category));
}

}  // namespace pskit
