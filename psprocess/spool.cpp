#include "psprocess/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/files.hpp"

namespace pskit::psprocess {
namespace {

[[noreturn]] void fail_to_spool() {
  fail("cannot keep the reports in {} while they are sorted: {}; set TMPDIR to a folder with room",
       temporary_directory(), errno_text());
}

}  // namespace

Spool::Extent Spool::add(const std::string& text) {
  constexpr size_t kInMemory = size_t{8} << 20U;
  if (size_ < kInMemory) {
    first_ += text;
  } else {
    if (!rest_) {
      std::string path = temporary_directory() + "/pskit-XXXXXX";
      rest_.reset(::mkostemp(path.data(), O_CLOEXEC));
      if (!rest_) fail_to_spool();
      ::unlink(path.c_str());
    }
    if (!write_all(rest_.get(), text)) fail_to_spool();
  }
  size_ += text.size();
  return {size_ - text.size(), text.size()};
}

std::string Spool::text_at(Extent extent) const {
  if (extent.start < first_.size()) return first_.substr(extent.start, extent.size);
  std::string text(extent.size, '\0');
  const auto offset = static_cast<off_t>(extent.start - first_.size());
  if (::pread(rest_.get(), text.data(), text.size(), offset) != std::ssize(text)) fail_to_spool();
  return text;
}

}  // namespace pskit::psprocess
