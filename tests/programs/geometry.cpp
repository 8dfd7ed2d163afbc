// Functions whose whole names are long, and much alike.
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace geo {

template <typename Real, int kSize>
struct Vec {
  std::array<Real, kSize> at{};

  __attribute__((noinline)) Real dot(const Vec& other, long rounds) const {
    volatile Real sum = 0;
    for (long i = 0; i < rounds; ++i) sum = sum + at[i % kSize] * other.at[i % kSize];
    return sum;
  }
};

using Index = std::map<std::string, std::vector<Vec<float, 3>>>;

template <typename Table>
__attribute__((noinline)) size_t operator<<(Table& table, const Vec<float, 3>& point) {
  for (int i = 0; i < 300000; ++i) table["cell " + std::to_string(i % 5000)].push_back(point);
  return table.size();
}

}  // namespace geo

int main() {
  const geo::Vec<float, 3> small{{1, 2, 3}};
  const geo::Vec<double, 4> large{{1, 2, 3, 4}};
  geo::Index index;
  std::vector<unsigned> keys(1000000);
  unsigned seed = 1;
  for (unsigned& key : keys) key = seed = seed * 1664525U + 1013904223U;
  std::sort(keys.begin(), keys.end(), [](unsigned a, unsigned b) { return a < b; });  // sort
  std::printf("%g %g %zu\n", small.dot(small, 90000000), large.dot(large, 30000000),
              index << small);
}
