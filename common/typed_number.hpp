#pragma once

#include <string>
#include <string_view>

namespace pskit {

// 100_000 and 100,000 become 100000, and 1.5M becomes 1.5e6. Throws where a comma could be a
// decimal point. `what` names the number in that message.
std::string plain_number(std::string_view typed, std::string_view what);

// Any of those forms. Throws, too, where the point could separate thousands, as in 100.000.
double parse_typed_number(std::string_view typed, std::string_view what);

}  // namespace pskit
