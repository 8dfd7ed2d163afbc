/* Functions whose work the compiler moves under other symbols. STEPS scales that work. */
#ifndef STEPS
#define STEPS 1
#define THREADS 1
#endif

enum { kSize = 100000 };
volatile long sink;

/* One conditional branch for each step and element. */
__attribute__((noinline)) void parallel(void) {
#pragma omp parallel for num_threads(THREADS)
  for (int i = 0; i < kSize; ++i) {
    for (long step = 0; step < STEPS; ++step) __asm__ volatile("" : "+r"(step));
  }
}

/* It never uses its second argument, so gcc calls a clone that has none. */
__attribute__((noinline)) static void cloned(long count, long unused) {
  (void)unused;
  for (long step = 0; step < count; ++step) __asm__ volatile("" : "+r"(step));
}

int main(void) {
  parallel();
  cloned(1000L * STEPS, sink);
  return 0;
}
