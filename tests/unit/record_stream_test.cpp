// From the kernel's bytes to records: the ring, the decoder, and the merging of rings.
#include "libpsmeasure/record/sources/kernel/record_stream.hpp"

#include <gtest/gtest.h>

#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/system/newer_linux.hpp"
#include "libpsmeasure/system/ring.hpp"

namespace pskit {
namespace {

using Words = std::vector<uint64_t>;

constexpr uint64_t kKernelsId = 77;
constexpr size_t kOurIndex = 2;

constexpr uint64_t two_ints(uint64_t first, uint64_t second) { return first | second << 32U; }

std::string bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)};
}

std::string raw_record(uint32_t type, uint64_t misc, const std::string& body) {
  return bytes_of({two_ints(type, misc | (body.size() + 8) << 16U)}) + body;
}

// Of thread 11 of process 10, at time 500, like the records below.
std::string raw_sample(uint64_t misc, const Words& more = {}) {
  return raw_record(PERF_RECORD_SAMPLE, misc,
                    bytes_of({kKernelsId, 0x401000, two_ints(10, 11), 500}) + bytes_of(more));
}

Record decoded(uint32_t type, uint64_t misc, const std::string& body) {
  const std::string trailer = bytes_of({two_ints(10, 11), 500, kKernelsId});
  return decode_record(raw_record(type, misc, body + trailer), {{kKernelsId, kOurIndex}}).value();
}

TEST(RecordDecoder, ReadsASample) {
  const Record record =
      decode_record(raw_sample(PERF_RECORD_MISC_KERNEL), {{kKernelsId, kOurIndex}}).value();
  EXPECT_EQ(std::tuple(record.time, record.pid, record.tid), std::tuple(500U, 10, 11));
  const auto& sample = std::get<SampleRecord>(record.what);
  EXPECT_EQ(std::tuple(sample.event, sample.address, sample.in_kernel),
            std::tuple(kOurIndex, 0x401000U, true));
  EXPECT_FALSE(decode_record(raw_sample(0), {{kKernelsId + 1, kOurIndex}}));
}

// The kernel's register N holds 100 + N. Of 16 bytes set aside for the stack, it has filled 8.
Words raw_callers() {
  Words words = {5,    PERF_CONTEXT_KERNEL,    0xf1, PERF_CONTEXT_USER, 0xa1,
                 0xa2, PERF_SAMPLE_REGS_ABI_64};
  for (size_t i = 0; i < sampled_registers().size(); ++i) words.push_back(100 + i);
  words.insert(words.end(), {16, 0xabc, 0xdef, 8});
  return words;
}

TEST(RecordDecoder, ReadsChainsRegistersAndTheFilledPartOfTheStack) {
  const Record record =
      decode_record(raw_sample(PERF_RECORD_MISC_USER, raw_callers()), {{kKernelsId, 0}}).value();
  const Snapshot& snapshot = *std::get<SampleRecord>(record.what).snapshot;
  EXPECT_EQ(snapshot.kernel_chain, Words{0xf1});
  EXPECT_EQ(snapshot.frame_pointer_chain, (Words{0xa1, 0xa2}));
  EXPECT_EQ(snapshot.stack, bytes_of({0xabc}));
  const Registers& registers = snapshot.registers.value();
  const Words found = {*registers.values[kFramePointer], snapshot.stack_start(), registers.pc,
                       *registers.values[1]};
#if defined(__x86_64__)
  EXPECT_EQ(found,
            (Words{106, 107, 108, 103}));  // DWARF's second register is rdx, the kernel's fourth
#else
  EXPECT_EQ(found, (Words{129, 131, 132, 101}));
#endif
}

TEST(RecordDecoder, InventsNothingWhereASampleIsCutShort) {
  const std::string whole = raw_sample(PERF_RECORD_MISC_USER, raw_callers());
  for (size_t size = 0; size < whole.size(); ++size) {
    const auto record = decode_record(whole.substr(0, size), {{kKernelsId, 0}});
    ASSERT_EQ(record.has_value(), size >= 40) << size;
    if (size > 40) {
      EXPECT_EQ(std::get<SampleRecord>(record->what).snapshot->stack, "") << size;
    }
  }
}

TEST(RecordDecoder, ReadsAMappingWithItsBuildId) {
  const std::string body =
      bytes_of({two_ints(10, 11), 0x400000, 0x2000, 0x1000, two_ints(2, 0xcdab), 0, 0, 0}) +
      std::string("/bin/app\0\0\0\0\0\0\0\0", 16);
  const auto mapping = std::get<Mapping>(decoded(PERF_RECORD_MMAP2, kMappingHasBuildId, body).what);
  EXPECT_EQ((Words{mapping.start, mapping.length, mapping.file_offset}),
            (Words{0x400000, 0x2000, 0x1000}));
  EXPECT_EQ(mapping.path + " " + mapping.build_id, "/bin/app abcd");
  EXPECT_EQ(std::get<Mapping>(decoded(PERF_RECORD_MMAP2, 0, body).what).build_id, "");
}

TEST(RecordDecoder, CreditsAForkToTheChild) {
  const Record record =
      decoded(PERF_RECORD_FORK, 0, bytes_of({two_ints(20, 10), two_ints(21, 11), 500}));
  const auto& start = std::get<ThreadStart>(record.what);
  EXPECT_EQ(std::tuple(record.pid, record.tid, start.parent_pid, start.parent_tid),
            std::tuple(20, 21, 10, 11));
}

TEST(RecordDecoder, ReadsNamesReadingsAndLosses) {
  const std::string name = bytes_of({two_ints(10, 11)}) + std::string("cc1\0\0\0\0\0", 8);
  const auto named =
      std::get<ThreadName>(decoded(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, name).what);
  EXPECT_EQ(named.name, "cc1");
  EXPECT_TRUE(named.by_exec);
  const auto last = std::get<FinalReading>(
      decoded(PERF_RECORD_READ, 0, bytes_of({two_ints(10, 11), 7, 8, 9})).what);
  EXPECT_EQ((Words{last.counter, last.reading.value, last.reading.enabled, last.reading.running}),
            (Words{kOurIndex, 7, 8, 9}));
  EXPECT_EQ(
      std::get<RingOverflow>(decoded(PERF_RECORD_LOST, 0, bytes_of({kKernelsId, 42})).what).records,
      42U);
  EXPECT_EQ(
      std::get<Throttling>(decoded(PERF_RECORD_THROTTLE, 0, bytes_of({500, kKernelsId, 0})).what)
          .event,
      kOurIndex);
}

TEST(Ring, JoinsARecordThatWrapsAndFreesWhatItRead) {
  const std::vector<std::string> written = {raw_record(1, 0, bytes_of({1, 2, 3})),
                                            raw_record(2, 0, bytes_of({4}))};
  // 64 bytes, on their third lap. The first record starts 16 bytes before the end.
  const std::string data =
      written[0].substr(16) + written[1] + std::string(16, 'x') + written[0].substr(0, 16);
  perf_event_mmap_page control{};
  control.data_tail = 3 * 64 - 16;
  control.data_head = 3 * 64 + 32;
  std::vector<std::string> read;
  drain_ring(control, data, [&](std::string_view record) { read.emplace_back(record); });
  EXPECT_EQ(read, written);
  EXPECT_EQ(control.data_tail, control.data_head);
}

TEST(Ring, GivesUpAtARecordOfImpossibleSize) {
  for (const std::string& data : {std::string(64, '\0'), raw_record(1, 0, std::string(56, 'x'))}) {
    perf_event_mmap_page control{};
    control.data_head = 32;
    drain_ring(control, data, [](std::string_view /*record*/) { ADD_FAILURE(); });
    EXPECT_EQ(control.data_tail, 32U);
  }
}

class MergedRings : public testing::Test {
 protected:
  MergedRings() { stream_.name_event(kKernelsId, kOurIndex); }

  void add_sample(uint64_t time, uint64_t address, uint64_t id = kKernelsId) {
    stream_.add(raw_record(PERF_RECORD_SAMPLE, 0, bytes_of({id, address, two_ints(10, 11), time})));
  }

  Words addresses_until(uint64_t horizon) {
    Words addresses;
    stream_.release(horizon, [&](const Record& record) {
      addresses.push_back(std::get<SampleRecord>(record.what).address);
    });
    return addresses;
  }

  RecordStream stream_;
};

TEST_F(MergedRings, AreInOrderOfTime) {
  for (const uint64_t time : {10U, 30U, 50U, 20U, 40U}) add_sample(time, time);
  EXPECT_EQ(addresses_until(100), (Words{10, 20, 30, 40, 50}));
  EXPECT_EQ(addresses_until(200), Words{});
}

TEST_F(MergedRings, HoldBackWhatAnotherRingMayYetPrecede) {
  for (const uint64_t time : {10U, 20U, 40U}) add_sample(time, time);
  EXPECT_EQ(addresses_until(20), (Words{10, 20}));
  add_sample(30, 30);
  EXPECT_EQ(addresses_until(50), (Words{30, 40}));
}

TEST_F(MergedRings, KeepTheOrderOfRecordsOfOneTime) {
  Words added;
  for (uint64_t address = 100; address > 0; --address) add_sample(10, added.emplace_back(address));
  EXPECT_EQ(addresses_until(10), added);
}

TEST_F(MergedRings, GoOnPastADamagedOrForeignRecord) {
  stream_.add("short");
  add_sample(10, 1, kKernelsId + 1);
  add_sample(20, 2);
  EXPECT_EQ(addresses_until(100), Words{2});
}

}  // namespace
}  // namespace pskit
