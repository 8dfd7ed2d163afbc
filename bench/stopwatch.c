/* Runs a command, and appends its wall seconds, CPU seconds (with its children's) and own peak
 * memory in MB to a file. Usage: stopwatch FILE COMMAND... */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const double start = now();
  if (fork() == 0) {
    execvp(argv[2], argv + 2);
    _exit(127);
  }
  int status = 0;
  struct rusage usage;
  if (wait3(&status, 0, &usage) < 0) return 2;
  const double wall = now() - start;
  FILE* file = fopen(argv[1], "a");
  if (file == NULL) return 2;
  fprintf(file, "%.6f %.6f %.1f\n", wall, seconds(usage.ru_utime) + seconds(usage.ru_stime),
          (double)usage.ru_maxrss / 1024);
  return fclose(file) != 0 || status != 0;
}
