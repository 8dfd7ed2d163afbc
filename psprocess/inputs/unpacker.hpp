#pragma once

#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace pskit::psprocess {

// The bytes of a file, or of standard input for "-", unpacked if they are gzipped.
class Unpacker {
 public:
  explicit Unpacker(const std::string& path);

  const std::string& name() const { return name_; }
  // The first few kilobytes, which read() gives too.
  std::string_view start() const { return start_; }
  // Returns 0 only at the end.
  size_t read(char* buffer, size_t size);

 private:
  size_t unpack(char* buffer, size_t size);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string start_;
  size_t given_ = 0;  // of start_
  uint64_t unpacked_ = 0;
};

}  // namespace pskit::psprocess
