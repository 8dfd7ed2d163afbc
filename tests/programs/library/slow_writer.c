/* One thread writes its report into the pipe ./slow.xml, which nobody empties until the other has
 * finished a whole measurement. A library that made the other wait would hang until the alarm. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

#include "check.h"

static void* stop_into_pipe(void* unused) {
  OK(ps_hwpc_start());
  OK(ps_hwpc_stop("./slow.xml"));
  return unused;
}

int main(void) {
  static char text[1 << 17];
  memset(text, 'a', sizeof text - 1);
  setenv("PS_HWPC_ANNOTATION", text, 1); /* so the report is more than the pipe holds */
  alarm(60);
  OK(ps_hwpc_init());
  OK(ps_hwpc_start());

  struct pollfd reader = {open("slow.xml", O_RDWR), POLLIN, 0};
  fcntl(reader.fd, F_SETPIPE_SZ, 4096);
  pthread_t writer;
  pthread_create(&writer, NULL, stop_into_pipe, NULL);
  EXPECT(poll(&reader, 1, -1), 1);

  long long faults = 0;
  OK(ps_hwpc_reset());
  take_faults(1000);
  OK(ps_hwpc_suspend());
  OK(ps_hwpc_read(&faults));
  printf("%lld\n", faults);

  while (pthread_tryjoin_np(writer, NULL) != 0) {
    if (poll(&reader, 1, 10) == 1 && read(reader.fd, text, sizeof text) < 0) return 1;
  }
  return 0;
}
