#include <gtest/gtest.h>

#include <random>

#include "common/text.hpp"
#include "psprocess/names/compilers_names.hpp"
#include "psprocess/names/function_labels.hpp"
#include "psprocess/names/short_name.hpp"
#include "psprocess/symbols/own_code.hpp"

namespace pskit::psprocess {
namespace {

std::string label_alone(std::string_view name, size_t width = 90) {
  return std::string(FunctionLabels({name}, width).label_of(name));
}

TEST(Labels, HaveNoReturnTypeParametersDefaultsOrInlineNamespaces) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"solve", "solve"},
      {"init [a.c]", "init [a.c]"},
      {"f(int) [clone .cold]", "f [clone .cold]"},
      {"(anonymous namespace)::relax(Grid&, int)", "relax"},
      {"void geo::scale<float>(float*, int)", "geo::scale<float>"},
      {"std::vector<int, std::allocator<int> >::push_back(int const&)",
       "std::vector<int>::push_back"},
      {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >::size() "
       "const",
       "std::string::size"},
      {"name[abi:cxx11](int)", "name"},
      {"std::ostream& operator<< <Point>(std::ostream&, Point const&)", "operator<< <Point>"},
      {"bool operator< <A>(A, A)", "operator< <A>"},
      {"Less<int>::operator()(int, int) const", "Less<int>::operator()"},
      {"Pointer<A>::operator->() const", "Pointer<A>::operator->"},
      {"Big::operator unsigned long() const", "Big::operator unsigned long"},
      {"operator new(unsigned long)", "operator new"},
      {"Grid::each(int) const::{lambda(int)#1}::operator()(int) const",
       "Grid::each::{lambda#1}::operator()"},
      {"decltype ({parm#1}.size()) count<List>(List const&)", "count<List>"},
      {"non-virtual thunk to Shape::area()", "non-virtual thunk to Shape::area"},
      {"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "alloc::vec::Vec<T, A>::drop"},
      {"app::main::{{closure}}", "app::main::{{closure}}"},
      {"py::fib:/home/me/job.py", "py::fib"},
      {"broken<(", "broken<("}};
  for (const auto& [name, label] : cases) EXPECT_EQ(label_alone(name), label);
}

TEST(Labels, KeepTheFunctionsOwnNameLongest) {
  const char* name =
      "void very::deeply::nested::name_space::Container<int, long>::rebalance<int>(int)";
  EXPECT_EQ(label_alone(name, 36), "...::Container<...>::rebalance<...>");
  EXPECT_EQ(label_alone(name, 16), "...rebalance...");
  EXPECT_EQ(ShortName(name).own, "rebalance");
}

TEST(Labels, LeadBackWhereverTheyAreCut) {
  for (const char* name : {"solve_the_pressure_equation.constprop.0.isra.0.cold",
                           "void a::B<int>::operator<< <int>(int) const [some other mark]d"}) {
    for (size_t width = 16; width < 60; ++width)
      EXPECT_TRUE(can_be_labelled(name, label_alone(name, width))) << label_alone(name, width);
  }
}

TEST(Labels, GrowOnlyAsFarAsTellsThemApart) {
  const FunctionLabels labels(
      {"f(int)", "f(double)", "f", "g(int)", "<A as Debug>::fmt", "<A as Display>::fmt"}, 40);
  EXPECT_EQ(labels.label_of("f(int)"), "f(int)");
  EXPECT_EQ(labels.label_of("f"), "f");
  EXPECT_EQ(labels.label_of("g(int)"), "g");
  EXPECT_EQ(labels.label_of("<A as Debug>::fmt"), "<A as Debug>::fmt");
}

TEST(Labels, ThatAreCutMatchNoOtherFunction) {
  const std::set<std::string_view> names = {
      "bool __gnu_cxx::__ops::_Iter_comp_iter<Less>::operator()<int*, int*>(int*, int*)",
      "bool __gnu_cxx::__ops::_Val_comp_iter<Less>::operator()<int, int*>(int&, int*)",
      "Short::operator()<char>(char)",
      "a_long_namespace::with_a_long_inner_one::Queue::push(int)",
      "Queue::push(int)",
      "lib::Queue::push(int)"};
  for (size_t width = 36; width <= 90; ++width) {
    const FunctionLabels labels(names, width);
    for (const std::string_view name : names) {
      const std::string_view label = labels.label_of(name);
      EXPECT_LE(label.size(), width) << label;
      for (const std::string_view other : names)
        EXPECT_EQ(can_be_labelled(other, label), other == name) << label << " and " << other;
    }
  }
}

std::string random_type(std::mt19937& random, size_t depth) {
  constexpr std::array kNames = {"int", "a_rather_long_namespace::Thing", "std::vector",
                                 "std::allocator", "std::__1::map"};
  std::string name = kNames.at(random() % kNames.size());
  if (depth == 0 || name == "int") return name;
  return name + "<" + random_type(random, depth - 1) +
         (random() % 2 != 0 ? ", " + random_type(random, depth - 1) : "") + " >";
}

TEST(Labels, AreUniqueFitAndLeadBack) {
  std::mt19937 random(18);
  for (const size_t width : {36U, 60U, 90U}) {
    std::set<std::string> names;
    while (names.size() < 150) {
      names.insert(random_type(random, random() % 4) + "::run" + std::to_string(random() % 3) +
                   "(" + random_type(random, random() % 3) + ")");
    }
    const FunctionLabels labels({names.begin(), names.end()}, width);
    std::set<std::string_view> seen;
    for (const std::string& name : names) {
      const std::string_view label = labels.label_of(name);
      EXPECT_LE(label.size(), width) << label;
      EXPECT_TRUE(contains(label, "run")) << label;
      EXPECT_TRUE(seen.insert(label).second) << label;
      for (const std::string& other : names)
        EXPECT_EQ(can_be_labelled(other, label), other == name) << label << " and " << other;
    }
  }
}

TEST(SourceNames, AreThoseThatPeopleWrote) {
  EXPECT_EQ(source_name_of("__grid_MOD_relax._omp_fn.0"), "grid::relax");
  EXPECT_EQ(source_name_of("_QMgridPrelax"), "grid::relax");
  EXPECT_EQ(source_name_of("grid_mp_relax_"), "grid::relax");
  EXPECT_EQ(source_name_of("gmp_mp_add"), "gmp_mp_add");
  EXPECT_EQ(source_name_of("JS:*fib /a.js:1:13"), source_name_of("JS:~fib /a.js:1:13"));
  EXPECT_EQ(source_name_of("py::f:/home/a.default.py"), "py::f:/home/a.default.py");
}

TEST(OwnCode, GoesByModuleNameAndFile) {
  using enum Category;
  const std::vector<std::tuple<const char*, const char*, const char*, Category>> cases = {
      {"/home/me/app", "solve", "/home/me/a.c", kOwn},
      {"/home/me/libmine.so", "solve", "", kOwn},
      {"/home/me/app", "std::vector<int> make<int>(int)", "", kOwn},
      {"/home/me/app", "void std::sort<int*>(int*, int*)", "", kLibrary},
      {"/home/me/app", "<alloc::vec::Vec<T> as core::ops::Drop>::drop", "", kLibrary},
      {"/home/me/app", "Eigen::gemm()", "/usr/include/eigen3/Core.h", kLibrary},
      {"/home/me/app", "memcpy@plt", "", kLibrary},
      {"/sw/opt/spack/linux/hypre/lib/libHYPRE.so", "solve", "", kLibrary},
      {"/sw/openmpi/lib/openmpi/mca_btl_vader.so", "mca_btl_vader.so+0x4d50", "", kMpi},
      {"/sw/lib/libopen-pal.so.40", "??", "", kMpi},
      {"/home/me/app", "PMPI_Send", "", kMpi},
      {"/usr/lib/libmpfr.so.6", "mpfr_add", "", kLibrary},
      {"/env/numpy.libs/libgomp-a34b3233.so.1", "??", "", kOpenMp},
      {"[kernel]", "clear_page", "", kKernel},
      {"[anonymous]", "??", "", kUnknown},
      {"[anonymous]", "py::f:/home/me/job.py", "", kOwn},
      {"[anonymous]", "py::loads:/usr/lib/python3.12/json/__init__.py", "", kLibrary},
      {"[anonymous]", "int java.lang.String.hashCode()", "", kLibrary}};
  for (const auto& [module, function, file, category] : cases)
    EXPECT_EQ(OwnCode().category_of(module, function, file), category) << module << " " << function;
}

TEST(Amounts, HaveThreeDigitsAndTheirUnit) {
  EXPECT_EQ(duration_text(448123456), "448 ms");
  EXPECT_EQ(duration_text(1e6), "1 ms");
  EXPECT_EQ(duration_text(999.7e6), "1 s");
  EXPECT_EQ(duration_text(12340), "12.3 us");
  EXPECT_EQ(duration_text(100e9), "100 s");
  EXPECT_EQ(duration_text(3600e9), "3,600 s");
  EXPECT_EQ(size_text(64U << 20U), "64 MB");
  EXPECT_EQ(size_text(1536), "1.5 KB");
}

}  // namespace
}  // namespace pskit::psprocess
