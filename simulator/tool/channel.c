/* The sending end of the socket that channel.h describes. */
#include "simulator/tool/tool.h"
/* After the basics. */
#include <pub_tool_libcfile.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

/* Valgrind's core has these, but does not declare them to tools. */
extern Int VG_(safe_fd)(Int fd);
extern Int VG_(fcntl)(Int fd, Int command, Addr argument);

extern SysRes VG_(do_syscall)(UWord call, UWord, UWord, UWord, UWord, UWord, UWord, UWord, UWord);

static Int descriptor;
static uint64_t packet[kPacketBytes / sizeof(uint64_t)];
static size_t words = 1;

/* The socket moves among Valgrind's own descriptors, which the program can neither use nor close.
 * Unlike those, it stays open across an exec. */
void open_channel(void) {
  const HChar* option = VG_(strchr)(*passed_option("--log-fd="), '=');
  descriptor = VG_(safe_fd)((Int)VG_(strtoll10)(option + 1, NULL));
  VG_(fcntl)(descriptor, VKI_F_SETFD, 0);
  pass_option("--log-fd=", (ULong)descriptor);
}

/* Once psrun has ended this fails, and the program goes on. */
void send_records(void) {
  packet[0] = kPacketMark;
  while (words > 1 && VG_(write)(descriptor, packet, (Int)(words * sizeof *packet)) == -VKI_EINTR) {
  }
  words = 1;
}

void wait_for_psrun(void) {
  enum { kMostMilliseconds = 1000 };
  send_records();
  /* psrun takes this packet only when it has dealt with the one before. */
  VG_(write)(descriptor, packet, sizeof kPacketMark);
  for (int waited = 0; waited < kMostMilliseconds; ++waited) {
    Int unread = 0;
    VG_(do_syscall)(__NR_ioctl, (UWord)descriptor, VKI_TIOCOUTQ, (Addr)&unread, 0, 0, 0, 0, 0);
    if (unread == 0) return;
    VG_(poll)(NULL, 0, 1);
  }
}

void* add_record(enum SimulatorRecordKind kind, size_t body_bytes, const char* text,
                 size_t text_bytes) {
  if (text_bytes > kMostTextBytes) text_bytes = kMostTextBytes;
  const size_t size = (body_bytes + text_bytes + sizeof *packet - 1) / sizeof *packet;
  if ((words + 1 + size) * sizeof *packet > sizeof packet) send_records();
  *(struct RecordHead*)&packet[words] =
      (struct RecordHead){kind, (uint32_t)(size * sizeof *packet)};
  char* body = (char*)&packet[words + 1];
  packet[words + size] = 0;
  words += 1 + size;
  if (text_bytes > 0) VG_(memcpy)(body + body_bytes, text, text_bytes);
  return body;
}
