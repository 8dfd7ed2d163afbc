// Work that the C++ library calls back into.
#include <ostream>

#include "work.h"

SPINNER(leaf)

struct SlowBuffer : std::streambuf {
  int overflow(int character) override {
    leaf(200);
    return character;
  }
};

int main() {
  SlowBuffer buffer;
  std::ostream stream(&buffer);
  stream << 7;
  return stream.good() ? 0 : 1;
}
