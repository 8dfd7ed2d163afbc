// Runs the unit tests, and reports each in TAP, which Automake's harness reads.
#include <gtest/gtest.h>

#include <iostream>

#include "common/text.hpp"

namespace {

class TapPrinter : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    std::cout << (result.Failed() ? "not ok " : "ok ") << ++count_ << " - "
              << test.test_suite_name() << "." << test.name()
              << (result.Skipped() ? " # SKIP\n" : "\n");
    for (int i = 0; i < result.total_part_count(); ++i) {
      const testing::TestPartResult& part = result.GetTestPartResult(i);
      if (part.passed()) continue;
      std::cout << "#   line " << part.line_number() << "\n";
      for (const std::string& line : pskit::split(part.message(), '\n')) {
        std::cout << "#   " << line << "\n";
      }
    }
    std::cout.flush();
  }

  void OnTestProgramEnd(const testing::UnitTest& /*all*/) override {
    std::cout << "1.." << count_ << "\n";
  }

  int count_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new TapPrinter);
  return RUN_ALL_TESTS();
}
