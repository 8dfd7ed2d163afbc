#include <sstream>

#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsmeasure/record/pipeline/ledger.hpp"
#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"
#include "libpsmeasure/record/sources/simulated/callgrind_reader.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

constexpr uint64_t kTask = 7 | uint64_t{7} << 32U;
constexpr uint64_t kEventId = 99;

// A record of the kernel's: a header, the body, and the trailer of task, time and event.
Record decoded(uint32_t type, std::vector<uint64_t> fields) {
  fields.insert(fields.end(), {kTask, 1000, kEventId});
  fields.insert(fields.begin(), type | (fields.size() + 1) * 8 << 48U);
  const std::string_view bytes(reinterpret_cast<const char*>(fields.data()), fields.size() * 8);
  return decode_record(bytes, {{kEventId, 0}}).value();
}

Profile profile_in(Ledger& ledger) {
  return ledger.results_of(ledger.open_accounts().at(0), {PlannedEvent{}}).profiles.at(0);
}

TEST(Ledger, CountsLostAndThrottledSamples) {
  Ledger ledger(Split::kNone, 1, 0);
  ledger.add_first_thread(7, 7);
  ledger.add(decoded(PERF_RECORD_LOST, {kEventId, 42}));
  ledger.add(decoded(PERF_RECORD_THROTTLE, {1000, kEventId, kEventId}));
  EXPECT_EQ(profile_in(ledger).lost, 42U);
  EXPECT_EQ(profile_in(ledger).throttled, 1U);
}

TEST(Ledger, AChildKeepsItsParentsMappingsUntilItExecs) {
  Ledger ledger(Split::kNone, 1, 0);
  ledger.add_first_thread(7, 7);
  ledger.add({1, 7, 7, Mapping{0x5000, 0x1000, 0x2000, "/gone/app", "ab"}});
  ledger.add({2, 8, 8, ThreadStart{7, 7}});
  ledger.add({3, 8, 8, SampleRecord{0, 0x5010}});
  ledger.add({4, 8, 8, ThreadName{"other", true}});
  ledger.add({5, 8, 8, SampleRecord{0, 0x5010}});
  const Profile profile = profile_in(ledger);
  ASSERT_EQ(profile.modules.size(), 2U);
  EXPECT_EQ(profile.modules[0].path, "[unknown]");
  EXPECT_EQ(profile.modules[1].samples, (std::vector<Sample>{{0x2010, 1}}));
  EXPECT_TRUE(profile.modules[1].has_file_offsets);
}

TEST(AddressSpace, ANewMappingReplacesOnlyWhatItCovers) {
  AddressSpace space;
  space.map(100, 100, {1, 0});
  space.map(120, 20, {2, 500});
  EXPECT_EQ(space.locate(119), (CodeLocation{1, 19}));
  EXPECT_EQ(space.locate(120), (CodeLocation{2, 500}));
  EXPECT_EQ(space.locate(140), (CodeLocation{1, 40}));
  EXPECT_EQ(space.locate(200), std::nullopt);
}

TEST(KernelSymbols, NameSamplesWithoutGivingAwayTheKernelsAddress) {
  const ScratchDirectory directory;
  KernelSymbols symbols(directory.write(
      "kallsyms", "ffffffff81000000 T _stext\nffffffff81000100 t copy\nffffffff81000180 T next\n"));
  Module module;
  module.samples = {{0xffffffff81000110, 3}};
  Strings notes;
  symbols.name_and_rebase(module, notes);
  EXPECT_EQ(module.samples, (std::vector<Sample>{{0x110, 3}}));
  EXPECT_EQ(module.symbols, (std::vector<Symbol>{{0x100, 0x80, "copy"}}));
}

TEST(KernelSymbols, ThatAreHiddenGetAMessage) {
  const ScratchDirectory directory;
  KernelSymbols symbols(directory.write("kallsyms", "0000000000000000 T _stext\n"));
  Module module;
  module.samples = {{0xffffffff81000110, 3}, {0xffffffff81000120, 4}};
  Strings notes;
  symbols.name_and_rebase(module, notes);
  EXPECT_EQ(module.samples, (std::vector<Sample>{{0, 3}, {0, 4}}));
  EXPECT_TRUE(holds(notes.at(0), "kptr_restrict"));
}

TEST(Callgrind, TheCostOfACallIsNotCountedAgain) {
  std::istringstream dump(
      "events: Ir Dr Dw\nob=/app\n0x10 5 2 1\n0x14 1\ncalls=1 0x90\n0x14 900 900\ntotals: 6\n");
  CallgrindTotals totals({parse_sum("Ir"), parse_sum("Dr + Dw")});
  EXPECT_TRUE(totals.add(dump).is_whole);
  EXPECT_EQ(totals.total(0), 6U);
  EXPECT_EQ(totals.by_object(1).at("/app"), (CallgrindTotals::ByAddress{{0x10, 3}}));
}

TEST(Valgrind, ItsLimitsAreSeenInCompilerFlags) {
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=znver4 -O2"), "AVX-512");
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=znver4 -mno-avx512f"), std::nullopt);
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=armv8.2-a+sve"), "SVE");
  EXPECT_EQ(unsupported_by_flags("GNU C17 -march=haswell"), std::nullopt);
}

}  // namespace
}  // namespace pskit
