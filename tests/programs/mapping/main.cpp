#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "helpers.h"

int main(int argc, char** argv) {
  std::map<std::string, std::vector<unsigned>> groups;
  for (int i = 0; i < argc; ++i) groups[argv[i]].push_back(mix(i));
  std::vector<unsigned>& first = groups.begin()->second;
  std::sort(first.begin(), first.end(), [](unsigned a, unsigned b) { return mix(a) < mix(b); });
  if (digest(first.data(), 1) == 1) throw std::runtime_error("unlucky");
  return static_cast<int>(sort_and_digest(first.data(), 1));
}
