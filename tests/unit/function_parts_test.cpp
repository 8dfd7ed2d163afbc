#include "psprocess/analysis/function_parts.hpp"

#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

TEST(FunctionParts, BelongToTheFunctionThatTheyAreNamedAfter) {
  const std::vector<std::pair<std::string, std::string>> known = {
      {"solve._omp_fn.0", "solve"},
      {"solve.omp_outlined_debug__.3", "solve"},
      {"solve.isra.0.cold", "solve"},
      {"__heat_MOD_step.constprop.0", "__heat_MOD_step"},
      {"init.part.0 [a.c]", "init [a.c]"},
      {"dot.avx2", "dot"},
      {"f(int) [clone ._omp_fn.1] [clone .cold]", "f(int)"},
      {"f(int) [clone .cold] [a.cpp]", "f(int) [a.cpp]"}};
  for (const auto& [part, whole] : known) EXPECT_EQ(whole_function_of(part), whole);
  for (const char* name :
       {"solve", "runtime.mallocgc", "libz.so.1+0x3a40", "init [a.part.c]", ".omp_outlined."}) {
    EXPECT_EQ(whole_function_of(name), name);
  }
}

TEST(FunctionParts, ANamelessOpenMpBodyIsPlacedByItsLines) {
  const std::vector<uint64_t> samples = {7};
  const auto row = [&](const char* function, const char* file, uint64_t line) {
    return Row{{"/app", file, function, line}, samples};
  };
  std::vector<Row> lines = {row("setup", "a.c", 3), row(".omp_outlined.", "a.c", 12),
                            row(".omp_outlined.", "vector.h", 2), row("main", "a.c", 30)};
  NamelessBody body = nameless_bodies(lines).at(0);
  EXPECT_EQ(body.samples, 14U);
  EXPECT_EQ(body.neighbours, (Strings{"setup", "main"}));
  EXPECT_FALSE(body.has_owner);

  lines.insert(lines.end(), {row("solve", "a.c", 10), row("solve.cold", "a.c", 15)});
  body = nameless_bodies(lines).at(0);
  EXPECT_EQ(body.neighbours, Strings{"solve"});
  EXPECT_TRUE(body.has_owner);
}

}  // namespace
}  // namespace pskit::psprocess
