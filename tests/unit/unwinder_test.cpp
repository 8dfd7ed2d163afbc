#include "libpsmeasure/record/unwind/unwinder.hpp"

#include <alloca.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/unit/own_stack.hpp"

namespace pskit {
namespace {

// Each function of a chain notes its return address, which is what the unwinder must find.
struct CallChain {
  std::vector<uint64_t> return_addresses;  // innermost first
  Snapshot snapshot;

  void note(void* address) {
    return_addresses.insert(return_addresses.begin(), reinterpret_cast<uint64_t>(address));
  }
};

// After a call, it keeps the compiler from making that call a jump.
void keep_frame(const void* used) { asm volatile("" : : "r"(used) : "memory"); }

[[gnu::noinline]] void sample_here(CallChain& chain) {
  chain.note(__builtin_return_address(0));
  chain.snapshot.stack.resize(size_t{1} << 20U);
  ucontext_t context{};
  ::getcontext(&context);
  fill_snapshot(context, chain.snapshot);
}

[[gnu::noinline]] void recurse(CallChain& chain, size_t depth) {
  chain.note(__builtin_return_address(0));
  if (depth > 1) {
    recurse(chain, depth - 1);
  } else {
    sample_here(chain);
  }
  keep_frame(&chain);
}

// gcc describes such a frame by an expression that reads the stack.
[[gnu::noinline]] void realign(CallChain& chain, size_t bytes) {
  chain.note(__builtin_return_address(0));
  alignas(128) const std::array<char, 128> aligned{};
  keep_frame(alloca(bytes));
  sample_here(chain);
  keep_frame(&aligned);
}

[[gnu::noinline]] void sample_in_handler(CallChain& chain) {
  static CallChain* handlers_chain = nullptr;
  handlers_chain = &chain;
  chain.note(__builtin_return_address(0));
  const auto previous = std::signal(SIGUSR1, [](int) { sample_here(*handlers_chain); });
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, previous);
}

class Unwinding : public testing::Test {
 protected:
  static constexpr uint64_t kJitCode = 0x10000;
  static constexpr uint64_t kJitStack = 0x7000;

  Unwinding() {
    const Mapping jit{kJitCode, 0x1000, 0, "//anon", ""};
    space_.map(jit.start, jit.length, modules_.first_byte_of(jit));
  }

  Backtrace unwind() { return Unwinder(modules_).unwind(chain_.snapshot, space_); }

  void expect_noted_callers(const Backtrace& trace, size_t count) const {
    ASSERT_GT(trace.frames.size(), count);
    for (size_t i = 0; i < count; ++i)
      EXPECT_EQ(trace.frames[i + 1], space_.locate(chain_.return_addresses.at(i) - 1)) << i;
  }

  // Code with no tables, stopped at its byte 0x10, with a frame record at the top of its stack.
  void stop_in_jit_code(const std::vector<uint64_t>& stack) {
    Registers& registers = chain_.snapshot.registers.emplace();
    registers.pc = kJitCode + 0x10;
    registers.values[kStackPointer] = kJitStack;
    registers.values[kFramePointer] = kJitStack;
    chain_.snapshot.stack.assign(reinterpret_cast<const char*>(stack.data()), stack.size() * 8);
  }

  static std::vector<uint64_t> jit_offsets(const Backtrace& trace) {
    std::vector<uint64_t> offsets;
    offsets.reserve(trace.frames.size());
    for (const CodeLocation& frame : trace.frames) offsets.push_back(frame.offset - kJitCode);
    return offsets;
  }

  ModuleTable modules_;
  AddressSpace space_ = own_address_space(modules_);
  CallChain chain_;
};

TEST_F(Unwinding, FindsEveryCallerOutToTheProgramsStart) {
  recurse(chain_, 5);
  const Backtrace trace = unwind();
  expect_noted_callers(trace, 6);
  EXPECT_EQ(trace.frames.front(), space_.locate(chain_.snapshot.registers->pc));
  EXPECT_FALSE(trace.is_truncated);
}

TEST_F(Unwinding, PassesARealignedFrameOfVaryingSize) {
  const volatile size_t bytes = 1000;
  realign(chain_, bytes);
  const Backtrace trace = unwind();
  expect_noted_callers(trace, 2);
  EXPECT_FALSE(trace.is_truncated);
}

TEST_F(Unwinding, PassesASignalHandler) {
  sample_in_handler(chain_);
  const Backtrace trace = unwind();
  EXPECT_EQ(std::ranges::count(trace.frames, space_.locate(chain_.return_addresses.back() - 1)), 1);
  EXPECT_FALSE(trace.is_truncated);
}

TEST_F(Unwinding, AShortCopyGivesTheInnerFramesAndSaysSo) {
  recurse(chain_, 200);
  const std::vector<CodeLocation> whole = unwind().frames;
  const auto own_frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  chain_.snapshot.stack.resize((own_frame - chain_.snapshot.stack_start()) * 9 / 10);
  const Backtrace trace = unwind();
  EXPECT_TRUE(trace.is_truncated);
  ASSERT_GT(trace.frames.size(), 1U);
  ASSERT_LT(trace.frames.size(), 203U);
  EXPECT_TRUE(std::equal(trace.frames.begin(), trace.frames.end(), whole.begin()));
}

TEST_F(Unwinding, StopsAtTheGreatestDepth) {
  recurse(chain_, kMaxStackDepth + 10);
  const Backtrace trace = unwind();
  EXPECT_EQ(trace.frames.size(), kMaxStackDepth);
  expect_noted_callers(trace, kMaxStackDepth - 1);
  EXPECT_TRUE(trace.is_truncated);
}

TEST_F(Unwinding, FollowsFramePointersWhereThereAreNoTables) {
  stop_in_jit_code({kJitStack + 24, kJitCode + 0x21, 999, 0, kJitCode + 0x31});
  EXPECT_EQ(jit_offsets(unwind()), (std::vector<uint64_t>{0x10, 0x20, 0x30}));
}

TEST_F(Unwinding, EndsAtAFramePointerThatLoops) {
  stop_in_jit_code({kJitStack, kJitCode + 0x21});
  const Backtrace trace = unwind();
  EXPECT_EQ(jit_offsets(trace), (std::vector<uint64_t>{0x10, 0x20}));
  EXPECT_TRUE(trace.is_truncated);
}

TEST_F(Unwinding, TellsOfAReturnAddressInNoMapping) {
  stop_in_jit_code({0, kJitCode + 0x5000});
  const Backtrace trace = unwind();
  EXPECT_EQ(trace.frames.size(), 1U);
  EXPECT_TRUE(trace.is_truncated);
  EXPECT_TRUE(trace.met_unmapped_code);
}

TEST_F(Unwinding, TakesTheKernelsChainAndKnowsItsLimit) {
  stop_in_jit_code({});
  chain_.snapshot.frame_pointer_chain = {kJitCode + 0x10, kJitCode + 0x21};
  EXPECT_EQ(jit_offsets(unwind()), (std::vector<uint64_t>{0x10, 0x20}));
  EXPECT_FALSE(unwind().is_truncated);
  chain_.snapshot.frame_pointer_chain.resize(127, kJitCode + 0x21);
  EXPECT_TRUE(unwind().is_truncated);
}

// At its first instruction, a function has made no frame yet, like a leaf that never does.
TEST_F(Unwinding, AddsTheCallerThatTheKernelsChainSkips) {
  const uint64_t caller = kJitCode + 0x21;
  stop_in_jit_code({caller});
  Registers& registers = *chain_.snapshot.registers;
  registers.pc = reinterpret_cast<uint64_t>(&sample_here);
#if defined(__aarch64__)
  registers.values[30] = caller;
#endif
  chain_.snapshot.frame_pointer_chain = {registers.pc, kJitCode + 0x31};
  chain_.return_addresses = {caller, kJitCode + 0x31};
  expect_noted_callers(unwind(), 2);
}

#if defined(__x86_64__)
// The linker's rule for a PLT stub: from its byte 11 on, it has pushed one more word.
asm(R"(
  .pushsection .text
  .balign 16
plt_like_stub:
  .cfi_startproc
  .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22
  .fill 16, 1, 0x90
  .cfi_endproc
  .popsection)");
extern "C" [[gnu::visibility("hidden")]] void plt_like_stub();

TEST_F(Unwinding, LeavesAPltStubFromEitherHalf) {
  for (const uint64_t byte : {0U, 11U}) {
    stop_in_jit_code({kJitCode + 0x21, kJitCode + 0x31});
    chain_.snapshot.registers->pc = reinterpret_cast<uint64_t>(&plt_like_stub) + byte;
    chain_.return_addresses = {kJitCode + (byte == 0 ? 0x21 : 0x31)};
    expect_noted_callers(unwind(), 1);
  }
}
#endif

}  // namespace
}  // namespace pskit
