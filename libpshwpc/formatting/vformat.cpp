// The library's own copy of the one function of {fmt} that it calls. The shared libfmt would load
// the C++ library into every program.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace pskit {

// Its address makes the compiler emit it.
std::string (*own_vformat)(fmt::string_view, fmt::format_args) = fmt::vformat;

}  // namespace pskit
