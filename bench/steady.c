/* Steady, CPU-bound work, some calls deep. Usage: steady THREADS MILLIONS-OF-STEPS */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static long millions;

__attribute__((noinline)) static uint64_t descend(int depth, uint64_t value) {
  if (depth > 0) return descend(depth - 1, value) ^ (value >> depth);
  for (int step = 0; step < 1000000; ++step) value = value * 6364136223846793005U + (value >> 29);
  return value;
}

static void* work(void* unused) {
  volatile uint64_t value = 1;
  for (long i = 0; i < millions; ++i) value = descend((int)(i % 16), value);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  millions = strtol(argv[2], NULL, 10);
  pthread_t other;
  const int has_other = argv[1][0] == '2' && pthread_create(&other, NULL, work, NULL) == 0;
  work(NULL);
  return has_other ? pthread_join(other, NULL) : 0;
}
