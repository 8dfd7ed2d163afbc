// A member of a class template, in a namespace.
#include <vector>

#include "work.h"

namespace physics {
template <typename Cells>
struct Grid {
  SPINNER(relax)
};
}  // namespace physics

int main() { physics::Grid<std::vector<float>>().relax(200); }
