// The simulator's model, which knows nothing of Valgrind, and the shapes that it is given.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <list>
#include <random>

#include "common/error.hpp"
#include "libpsmeasure/plan/cache_geometry.hpp"
#include "libpsmeasure/record/sources/simulated/tool_channel.hpp"
#include "simulator/model/branch_predictor.h"
#include "simulator/model/first_level.h"
#include "simulator/model/instruction.h"
#include "simulator/model/prefetcher.h"

namespace pskit {
namespace {

using Touch = bool (*)(const CacheLevel*, CacheLine);

using WayFor = size_t (*)(const CacheLine*, const uint32_t*, size_t, CacheLine);

void expect_least_recently_used(Touch touch, WayFor way_for) {
  std::mt19937 random(1);
  for (const uint32_t sets : {1U, 3U, 64U, 1000U}) {
    for (const uint32_t ways : {1U, 4U, 8U, 11U, 16U, 20U}) {
      CacheLevel cache = cache_of_shape(sets, ways);
      std::vector<CacheLine> lines(cache_bytes(&cache) / sizeof(CacheLine));
      cache.lines = lines.data();
      FirstLevel first = first_level_of(cache, cache);
      std::vector<uint64_t> memory(first_level_bytes(&first) / sizeof(uint64_t));
      std::vector<uint16_t> hints(kHints);
      place_first_level(&first, memory.data(), hints.data());
      first.time = (1U << 31U) - 2000;
      const auto hits_first = [&](unsigned which, uint64_t marked) {
        keep_time_small(&first);
        return hits_by_hint(&first, marked, marked, ++first.time) ||
               touch_first_level(&first, which, marked, first.time, way_for);
      };
      std::vector<std::list<CacheLine>> plain(sets);
      for (int access = 0; access < 5000; ++access) {
        // In a few sets, and with twice the lines that they hold.
        const auto line =
            static_cast<CacheLine>(4000000000U + random() % (2 * ways) * sets + random() % 5);
        std::list<CacheLine>& set = plain[line % sets];
        const bool is_there = set.remove(line) > 0;
        const std::array hits = {touch(&cache, line), hits_first(0, line),
                                 hits_first(1, line | kFetchMark / 64)};
        ASSERT_EQ(std::ranges::count(hits, is_there), 3) << sets << " sets of " << ways;
        set.push_front(line);
        if (set.size() > ways) set.pop_back();
      }
    }
  }
}

TEST(SimulatedCache, EvictsTheLeastRecentlyUsedLine) {
  expect_least_recently_used(touch_line_portably, way_for_portably);
}

#ifdef __x86_64__
TEST(SimulatedCache, DoesTheSameWithAvx2) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "this CPU has no AVX2";
  expect_least_recently_used(touch_line_with_avx2, way_for_with_avx2);
}
#endif

// The share of the misses that are foreseen. Instructions take turns.
template <typename AddressAt>
double foreseen_share(size_t instructions, const AddressAt& address_at) {
  constexpr int kMisses = 10000;
  Prefetcher prefetcher{};
  std::vector<Stride> strides(instructions);
  int foreseen = 0;
  for (uint64_t i = 0; i < kMisses; ++i) {
    const uint64_t address = (uint64_t{1} << 30U) + address_at(i);
    if (is_foreseen(&prefetcher, &strides[i % instructions], address,
                    static_cast<CacheLine>(address / 64)))
      ++foreseen;
  }
  return foreseen / double{kMisses};
}

TEST(SimulatedPrefetcher, FollowsStreamsAndShortStrides) {
  std::mt19937 random(2);
  EXPECT_GT(foreseen_share(1, [](uint64_t i) { return i * 2048; }), 0.99);
  EXPECT_GT(foreseen_share(1, [](uint64_t i) { return -i * 200; }), 0.99);
  // No one instruction has a stride in these.
  EXPECT_GT(foreseen_share(10000, [](uint64_t i) { return i * 64; }), 0.99);
  EXPECT_GT(foreseen_share(10000, [](uint64_t i) { return -i * 128; }), 0.99);
  EXPECT_GT(foreseen_share(10000, [](uint64_t i) { return (i % 4 << 24U) + i / 4 * 64; }), 0.9);
  EXPECT_EQ(foreseen_share(1, [](uint64_t i) { return i * 4096; }), 0);
  EXPECT_LT(foreseen_share(1, [&](uint64_t) { return random() % (1U << 20U); }), 0.01);
}

TEST(SimulatedPredictor, LearnsAPatternAndNotChance) {
  std::mt19937 random(3);
  const auto predictor = std::make_unique<BranchPredictor>();
  int in_pattern = 0;
  int by_chance = 0;
  for (int i = 0; i < 3000; ++i)
    in_pattern += mispredicts_outcome(&*predictor, 1, i % 3 == 0) ? 1 : 0;
  for (int i = 0; i < 3000; ++i)
    by_chance += mispredicts_outcome(&*predictor, 2, random() % 2 == 0) ? 1 : 0;
  EXPECT_LT(in_pattern, 20);
  EXPECT_NEAR(by_chance, 1500, 150);
  EXPECT_TRUE(mispredicts_target(&*predictor, 3, 100));
  EXPECT_FALSE(mispredicts_target(&*predictor, 3, 100));
}

std::string text_of_kind(const InstructionKind& kind) {
  if (kind.is_conditional || kind.is_unconditional) return kind.is_conditional ? "if" : "jump";
  if (kind.double_ops > 0) return std::to_string(kind.double_ops) + "d";
  return kind.single_ops > 0 ? std::to_string(kind.single_ops) + "s" : "";
}

TEST(SimulatedInstruction, OfX86) {
  const std::vector<std::pair<std::vector<uint8_t>, std::string>> cases = {
      {{0xf2, 0x44, 0x0f, 0x58, 0xc1}, "1d"},        // addsd
      {{0x0f, 0x59, 0xc1}, "4s"},                    // mulps
      {{0x66, 0x0f, 0xd0, 0xc1}, "2d"},              // addsubpd
      {{0xc5, 0xfd, 0x51, 0xc1}, "4d"},              // vsqrtpd ymm
      {{0xc4, 0xe2, 0x75, 0xb8, 0xc2}, "16s"},       // vfmadd231ps ymm
      {{0xc4, 0xe2, 0xf1, 0x9d, 0xc2}, "2d"},        // vfnmadd132sd
      {{0x66, 0x0f, 0x3a, 0x41, 0xc1, 0x31}, "4d"},  // dppd
      {{0xde, 0xc9}, "1d"},                          // fmulp
      {{0xde, 0xd9}, ""},                            // fcompp
      {{0x66, 0x0f, 0x57, 0xc0}, ""},                // xorpd
      {{0xc4, 0xe2, 0x7d, 0x58, 0xc1}, ""},          // vpbroadcastd
      {{0xf3, 0xa4}, ""},                            // rep movsb
      {{0x75, 0x00}, "if"},                          // jne
      {{0x0f, 0x84, 0x00, 0x00, 0x00, 0x00}, "if"},  // je
      {{0x3e, 0xff, 0xe0}, "jump"},                  // notrack jmp *%rax
      {{0xff, 0xc0}, ""},                            // inc
      {{0xf3, 0xc3}, "jump"}};                       // rep ret
  for (const auto& [bytes, kind] : cases) {
    EXPECT_EQ(text_of_kind(classify_x86(bytes.data(), static_cast<unsigned>(bytes.size()))), kind)
        << testing::PrintToString(bytes);
  }
}

TEST(SimulatedInstruction, OfAArch64) {
  const std::vector<std::pair<uint32_t, std::string>> cases = {
      {0x1e622820, "1d"},    // fadd d0, d1, d2
      {0x1e221820, "1s"},    // fdiv s0, s1, s2
      {0x1e61c020, "1d"},    // fsqrt d0, d1
      {0x1f420c20, "2d"},    // fmadd d0, d1, d2, d3
      {0x4e62cc20, "4d"},    // fmla v0.2d, v1.2d, v2.2d
      {0x4fa21020, "8s"},    // fmla v0.4s, v1.4s, v2.s[1]
      {0x5fc25820, "2d"},    // fmls d0, d1, v2.d[1]
      {0x2e22dc20, "2s"},    // fmul v0.2s, v1.2s, v2.2s
      {0x4ea2d420, "4s"},    // fsub v0.4s, v1.4s, v2.4s
      {0x6ee1f820, "2d"},    // fsqrt v0.2d, v1.2d
      {0x7e70d820, "1d"},    // faddp d0, v1.2d
      {0x6ea2e420, ""},      // fcmgt v0.4s, v1.4s, v2.4s
      {0x4ea28420, ""},      // add v0.4s, v1.4s, v2.4s
      {0x6fa20020, ""},      // mla v0.4s, v1.4s, v2.s[1]
      {0x1e604020, ""},      // fmov d0, d1
      {0x1e612000, ""},      // fcmp d0, d1
      {0x54000041, "if"},    // b.ne 8
      {0xb4000040, "if"},    // cbz x0, 8
      {0x37180040, "if"},    // tbnz x0, 3, 8
      {0x94000002, "jump"},  // bl 8
      {0xd61f0220, "jump"},  // br x17
      {0xd65f03c0, "jump"},  // ret
  };
  for (const auto& [word, kind] : cases)
    EXPECT_EQ(text_of_kind(classify_aarch64(word)), kind) << std::hex << word;
}

TEST(CacheGeometry, IsReadAsItIsWritten) {
  EXPECT_EQ(describe(parse_caches("32K:8,256K:8,16M:16")), "32K:8,256K:8,16M:16");
  EXPECT_EQ(describe(parse_caches("49152:12, 1280kb:20")), "48K:12,1280K:20");
  for (const char* bad : {"", "32K", ":8", "32K:0", "0:8", "32X:8", "32K:7", "-32K:8", "8G:16",
                          "1M:8,32K:8", "1K:1,1K:1,1K:1,1K:1", "99999999999G:8", "32K:8:64"}) {
    EXPECT_THROW(parse_caches(bad), Error) << bad;
  }
}

TEST(CacheGeometry, KeepsTheSizeWhereCallgrindNeedsAPowerOfTwoOfSets) {
  Machine machine;
  machine.caches = {{"data", 1, 48, 64, 12},
                    {"instruction", 1, 64, 64, 4},
                    {"unified", 2, 2048, 64, 16},
                    {"unified", 3, 36864, 64, 12}};
  EXPECT_EQ(describe(caches_of(machine, 3)), "48K:12,2M:16,36M:12 and 64K:4 for instructions");
  const CacheGeometry fitted = with_power_of_two_sets(caches_of(machine, 3));
  EXPECT_EQ(fitted.data.back(), (CacheShape{37748736, 18}));
  EXPECT_EQ(fitted.adjustments.size(), 1U);
  EXPECT_EQ(caches_of(Machine{}, 3).adjustments.size(), 3U);
}

TEST(ToolChannel, ARecordThatIsCutShortReadsAsZeros) {
  const std::vector<uint64_t> words = {kPacketMark, uint64_t{1000} << 32U | kRecordScope, 7};
  std::vector<ScopeRecord> scopes;
  const auto keep = [&](const ToolRecord& record) { scopes.push_back(record.body<ScopeRecord>()); };
  EXPECT_TRUE(read_records({reinterpret_cast<const char*>(words.data()), 24}, keep));
  EXPECT_FALSE(read_records("==1== a line of the log\n", keep));
  ASSERT_EQ(scopes.size(), 1U);
  EXPECT_EQ(std::pair(scopes[0].tid, scopes[0].region), std::pair(uint64_t{7}, uint64_t{0}));
}

}  // namespace
}  // namespace pskit
