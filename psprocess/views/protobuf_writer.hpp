// The two wire types of Protocol Buffers that pprof's format uses.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace pskit::psprocess {

// One message, encoded as its fields are added.
class ProtobufWriter {
 public:
  void add_number(unsigned field, uint64_t number) {
    append_key(field, kVarint);
    append_varint(number);
  }

  // A string, or the bytes of another message.
  void add_bytes(unsigned field, std::string_view bytes) {
    append_key(field, kLengthDelimited);
    append_varint(bytes.size());
    bytes_ += bytes;
  }

  void add_packed(unsigned field, std::span<const uint64_t> numbers) {
    ProtobufWriter packed;
    for (const uint64_t number : numbers) packed.append_varint(number);
    add_bytes(field, packed.bytes());
  }

  const std::string& bytes() const { return bytes_; }

 private:
  enum WireType { kVarint = 0, kLengthDelimited = 2 };

  void append_key(unsigned field, WireType type) { append_varint(field << 3U | type); }

  // Seven bits a byte, lowest first. The top bit says that more follow.
  void append_varint(uint64_t number) {
    for (; number >= 0x80; number >>= 7U) bytes_ += static_cast<char>(number | 0x80U);
    bytes_ += static_cast<char>(number);
  }

  std::string bytes_;
};

}  // namespace pskit::psprocess
