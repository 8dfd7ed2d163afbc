#include "psprocess/inputs/unpacker.hpp"

#include <zlib.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/files.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kStartBytes = 4096;
// Reports pack 10 to 100 times; only a file made to exhaust its reader packs 1,000 times.
constexpr uint64_t kMaxPackingRatio = 500;
constexpr uint64_t kAlwaysUnpackedBytes = uint64_t{32} << 20U;

}  // namespace

Unpacker::Unpacker(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(gzdopen(path == "-" ? ::dup(STDIN_FILENO) : open_for_reading(path).release(), "rb"),
            gzclose),
      start_(kStartBytes, '\0') {
  if (!file_) fail("cannot read {}: {}", name_, errno_text());
  start_.resize(unpack(start_.data(), start_.size()));
}

size_t Unpacker::read(char* buffer, size_t size) {
  if (given_ == start_.size()) return unpack(buffer, size);
  const size_t copied = start_.copy(buffer, size, given_);
  given_ += copied;
  return copied;
}

size_t Unpacker::unpack(char* buffer, size_t size) {
  const int got = gzread(file_.get(), buffer, static_cast<unsigned>(size));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) fail("cannot read {}: {}", name_, errno_text());
  if (got < 0 || error != Z_OK)
    fail("{} is gzipped, but cut short or damaged; copy it again", name_);
  unpacked_ += static_cast<uint64_t>(got);
  if (unpacked_ > kAlwaysUnpackedBytes && gzdirect(file_.get()) == 0) {
    const auto packed = gzoffset(file_.get());
    if (packed > 0 && unpacked_ / kMaxPackingRatio > static_cast<uint64_t>(packed)) {
      fail(
          "{} unpacks to over {} times its size, which is the limit; gunzip it first if it is a "
          "report",
          name_, kMaxPackingRatio);
    }
  }
  return static_cast<size_t>(got);
}

}  // namespace pskit::psprocess
