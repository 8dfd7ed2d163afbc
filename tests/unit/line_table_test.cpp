#include "psprocess/symbols/line_table.hpp"

#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

using namespace std::string_literals;

// Of DWARF 3, for a 32-bit big-endian machine. Its opcodes from 13 on add (opcode - 13) / 10 to the
// address, and the remainder to the line.
std::string big_endian_table(const std::string& program) {
  const auto with_length = [](const std::string& bytes) {
    return "\0\0\0"s + static_cast<char>(bytes.size()) + bytes;
  };
  const std::string header = "\1\1\0\x0a\x0d\0\1\1\1\1\0\0\0\1\0\0\1"s + "../include\0\0"s +
                             "a.c\0\0\0\0"s + "b.h\0\1\0\0\0"s;
  return with_length("\0\3"s + with_length(header) + program);
}

// Lines 3 and then 4 of a.c at its start, line 9 of b.h 4 bytes on, and its end 32 bytes on.
std::string sequence_at(const std::string& address) {
  return "\0\5\2\0\0"s + address + "\x0f\x0e\4\2\x3a\2\x1c\0\1\1"s;
}

LineTable table_in(std::string_view bytes) {
  return {{ByteCursor(bytes, true), "", ""}, 0, "/project/build", {{nullptr, 0x10, 0x2000, 0}}};
}

std::string text_at(LineTable& table, uint64_t address) {
  const SourcePlace place = table.place_of(address);
  return fmt::format("{}:{}", place.file, place.line);
}

TEST(LineTables, GiveTheLastRowAtOrBeforeAnAddress) {
  const std::string bytes = big_endian_table(sequence_at("\x10\x20") + sequence_at("\x10\0"s));
  LineTable table = table_in(bytes);
  EXPECT_EQ(text_at(table, 0xfff), ":0");
  EXPECT_EQ(text_at(table, 0x1003), "/project/build/a.c:4");
  EXPECT_EQ(text_at(table, 0x101f), "/project/include/b.h:9");
  EXPECT_EQ(text_at(table, 0x1020), "/project/build/a.c:4");
  EXPECT_EQ(text_at(table, 0x1040), ":0");
  EXPECT_EQ(table.path_of(3), "");
  EXPECT_FALSE(table.overlays_code());
}

TEST(LineTables, LeaveOutAFunctionThatTheLinkerDropped) {
  const std::string bytes = big_endian_table(sequence_at("\0\0"s));
  LineTable table = table_in(bytes);
  EXPECT_EQ(text_at(table, 0x11), ":0");
  EXPECT_TRUE(table.overlays_code());
}

TEST(LineTables, ThatAreCutShortGiveNoOtherFile) {
  const std::string bytes = big_endian_table(sequence_at("\x10\0"s));
  for (size_t size = 0; size < bytes.size(); ++size) {
    LineTable table = table_in(std::string_view(bytes).substr(0, size));
    const std::string_view file = table.place_of(0x1000).file;
    EXPECT_TRUE(file.empty() || file == "/project/build/a.c") << size;
  }
}

}  // namespace
}  // namespace pskit::psprocess
