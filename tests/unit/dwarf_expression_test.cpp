#include "libpsmeasure/record/unwind/dwarf_expression.hpp"

#include <dwarf.h>
#include <gtest/gtest.h>

#include "libpsmeasure/record/unwind/frame_rules.hpp"

namespace pskit {
namespace {

constexpr uint64_t negative(uint64_t number) { return ~number + 1; }

// The stack is four words at 0x1000, and register 3 holds 0x1018.
class UnwindRules : public testing::Test {
 protected:
  UnwindRules() {
    registers_.values[kStackPointer] = 0x1000;
    registers_.values[3] = 0x1018;
    const std::array<uint64_t, 4> words{111, 222, 333, 444};
    snapshot_.registers = registers_;
    snapshot_.stack.assign(reinterpret_cast<const char*>(words.data()), sizeof words);
  }

  std::optional<uint64_t> value_of(const DwarfExpression& expression) const {
    return evaluate(expression, registers_, snapshot_, 0x1020);
  }

  // A frame of `bytes`, whose last word is the return address, for register 5.
  static FrameRules frame_of(uint64_t bytes) {
    return {{{DW_OP_bregx, kStackPointer, bytes}}, {{5, saved_below(8)}}, 5};
  }

  static DwarfExpression saved_below(uint64_t bytes) {
    return {{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, negative(bytes)}};
  }

  Registers registers_;
  Snapshot snapshot_;
};

TEST_F(UnwindRules, AddOffsetsToRegistersAndToTheFrame) {
  EXPECT_EQ(value_of({{DW_OP_bregx, kStackPointer, 16}}), 0x1010U);
  EXPECT_EQ(value_of({{DW_OP_breg3, negative(8)}}), 0x1010U);
  EXPECT_EQ(value_of({{DW_OP_regx, 3}}), 0x1018U);
  EXPECT_EQ(value_of(saved_below(24)), 0x1008U);
}

TEST_F(UnwindRules, TakeTheirOperandsInOrder) {
  EXPECT_EQ(value_of({{DW_OP_lit7}, {DW_OP_lit2}, {DW_OP_minus}}), 5U);
  EXPECT_EQ(value_of({{DW_OP_lit7}, {DW_OP_lit2}, {DW_OP_shl}}), 28U);
  EXPECT_EQ(value_of({{DW_OP_lit7}, {DW_OP_const2u, 1000}, {DW_OP_mul}}), 7000U);
  EXPECT_EQ(value_of({{DW_OP_lit7}, {DW_OP_lit2}, {DW_OP_ge}}), 1U);
  EXPECT_EQ(value_of({{DW_OP_consts, negative(1)}, {DW_OP_lit2}, {DW_OP_ge}}), 0U);
}

TEST_F(UnwindRules, FindARealignedFrame) {
  EXPECT_EQ(value_of({{DW_OP_breg3, negative(8)}, {DW_OP_deref}}), 333U);
  EXPECT_EQ(value_of({{DW_OP_breg3, 0}, {DW_OP_const4s, negative(16)}, {DW_OP_and}}), 0x1010U);
}

#if defined(__x86_64__)
// A stub has pushed one more word from its byte 11 on.
TEST_F(UnwindRules, OfAPltStubDependOnTheProgramCounter) {
  const DwarfExpression stub = {{DW_OP_bregx, kStackPointer, 8},
                                {DW_OP_breg16, 0},
                                {DW_OP_lit15},
                                {DW_OP_and},
                                {DW_OP_lit11},
                                {DW_OP_ge},
                                {DW_OP_lit3},
                                {DW_OP_shl},
                                {DW_OP_plus}};
  registers_.pc = 0x40102a;
  EXPECT_EQ(value_of(stub), 0x1008U);
  registers_.pc = 0x40102b;
  EXPECT_EQ(value_of(stub), 0x1010U);
}
#endif

TEST_F(UnwindRules, NeverGuess) {
  EXPECT_EQ(value_of({{DW_OP_breg3, 0}, {DW_OP_deref}}), 444U);
  EXPECT_FALSE(value_of({{DW_OP_breg3, 1}, {DW_OP_deref}}));
  EXPECT_FALSE(value_of({{DW_OP_bregx, kStackPointer, negative(8)}, {DW_OP_deref}}));
  EXPECT_FALSE(value_of({{DW_OP_breg2, 0}}));
  EXPECT_FALSE(value_of({{DW_OP_bregx, 1000, 0}}));
  EXPECT_FALSE(value_of({{DW_OP_lit1}, {DW_OP_lit1}, {DW_OP_call2}}));
  EXPECT_FALSE(evaluate({{DW_OP_call_frame_cfa}}, registers_, snapshot_, std::nullopt));
}

TEST_F(UnwindRules, ThatAreMalformedGiveNothing) {
  EXPECT_FALSE(value_of({}));
  EXPECT_FALSE(value_of({{DW_OP_deref}}));
  EXPECT_FALSE(value_of({{DW_OP_lit1}, {DW_OP_plus}}));
  EXPECT_FALSE(value_of(DwarfExpression(1000, {DW_OP_lit1})));
}

TEST_F(UnwindRules, RestoreTheCallersRegisters) {
  FrameRules rules = frame_of(24);
  rules.saved.emplace_back(0, saved_below(16));
  rules.saved.emplace_back(1, DwarfExpression{{DW_OP_regx, 3}});
  rules.saved.emplace_back(2, DwarfExpression{{DW_OP_call_frame_cfa}, {DW_OP_stack_value}});
  const Registers caller = rules.caller_of(registers_, snapshot_).value();
  EXPECT_EQ(caller.pc, 333U);
  EXPECT_EQ(caller.values[kStackPointer], 0x1018U);
  EXPECT_EQ(caller.values[0], 222U);
  for (const size_t number : {1U, 2U, 3U}) EXPECT_EQ(caller.values[number], 0x1018U);
}

TEST_F(UnwindRules, KeepARegisterThatAnEpilogueHasPopped) {
  FrameRules rules = frame_of(8);
  rules.saved.emplace_back(3, saved_below(16));
  EXPECT_EQ(rules.caller_of(registers_, snapshot_).value().values[3], 0x1018U);
}

TEST_F(UnwindRules, FindNoCallerBeyondTheCopy) {
  EXPECT_EQ(frame_of(32).caller_of(registers_, snapshot_).value().pc, 444U);
  EXPECT_FALSE(frame_of(40).caller_of(registers_, snapshot_));
}

}  // namespace
}  // namespace pskit
