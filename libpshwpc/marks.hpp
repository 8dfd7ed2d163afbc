// The beginning and end of a region, for each language's binding.
#pragma once

#include <string_view>

namespace pskit::api {

int begin_region(std::string_view name) noexcept;
int end_region(std::string_view name) noexcept;

}  // namespace pskit::api
