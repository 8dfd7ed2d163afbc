#include "libpsmeasure/system/newer_linux.hpp"

#include <gtest/gtest.h>
#include <linux/version.h>
#include <sys/syscall.h>

namespace pskit {
namespace {

TEST(NewerLinux, agrees_with_headers_that_have_it) {
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
  EXPECT_EQ(kPidfdOpenCall, SYS_pidfd_open);
  EXPECT_EQ(kMappingHasBuildId, PERF_RECORD_MISC_MMAP_BUILD_ID);
  perf_event_attr ours{};
  perf_event_attr theirs{};
  ours.disabled = theirs.disabled = true;
  for (const bool value : {true, false}) {
    kBuildIdFlag.set(ours, value);
    kInheritThreadFlag.set(ours, !value);
    theirs.build_id = value;
    theirs.inherit_thread = !value;
    EXPECT_EQ(std::memcmp(&ours, &theirs, sizeof ours), 0);
    EXPECT_EQ(kBuildIdFlag.is_set(theirs), value);
  }
#else
  GTEST_SKIP() << "the kernel's headers are older than Linux 5.13";
#endif
}

}  // namespace
}  // namespace pskit
