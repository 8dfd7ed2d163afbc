/* Ever new stacks: pseudo-random calls among 64 functions.
 *   new_stacks time SECONDS   30 to 60 deep, with some work at the end of each
 *   new_stacks faults COUNT   120 to 150 deep, with one page fault at the end of each */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

typedef void Step(int depth);
extern Step* const steps[64];

static unsigned long long state = 1;
static volatile char* next_page;
static long page_bytes;

static unsigned next_random(void) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(state >> 33);
}

DISTINCT void leaf(void) {
  if (next_page == NULL) {
    LOOP(20000);
  } else {
    *next_page = 1;
    next_page += page_bytes;
  }
}

/* The empty statement at the end keeps the calls from becoming jumps. */
#define DEFINE(name)                                           \
  DISTINCT void name(int depth) {                              \
    depth > 0 ? steps[next_random() % 64](depth - 1) : leaf(); \
    __asm__ volatile("");                                      \
  }
#define LIST(name) name,
#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define SIXTEEN(each, name) \
  FOUR(each, name##0) FOUR(each, name##1) FOUR(each, name##2) FOUR(each, name##3)
#define ALL(each) \
  SIXTEEN(each, step0) SIXTEEN(each, step1) SIXTEEN(each, step2) SIXTEEN(each, step3)

ALL(DEFINE)
Step* const steps[64] = {ALL(LIST)};

/* So that psrun keeps up, however busy the machine is. */
static void wait_until_parent_sleeps(void) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%d/stat", getppid());
  const int file = open(text, O_RDONLY);
  for (ssize_t size = 0; (size = pread(file, text, sizeof text - 1, 0)) > 0; usleep(200)) {
    text[size] = '\0';
    if (strstr(text, ") S ") != NULL) break;
  }
  close(file);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long amount = atol(argv[2]);
  if (strcmp(argv[1], "time") == 0) {
    while (thread_milliseconds() < 1000.0 * (double)amount) {
      for (int i = 0; i < 100; ++i) steps[0](30 + (int)(next_random() % 31));
    }
    return 0;
  }
  page_bytes = sysconf(_SC_PAGESIZE);
  next_page = fresh_pages(amount);
  for (long i = 0; i < amount; ++i) {
    wait_until_parent_sleeps();
    steps[0](120 + (int)(next_random() % 31));
  }
  return 0;
}
