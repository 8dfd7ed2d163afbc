// Known numbers of calls, for -finstrument-functions. Usage: calls [kill]
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>

extern "C" {

static std::jmp_buf escape;
thread_local volatile int sink;

int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

[[gnu::noinline]] void leaf() { sink = 1; }
[[gnu::always_inline]] inline void inlined() { leaf(); }

[[gnu::noinline]] void jumper() { std::longjmp(escape, 1); }
[[gnu::noinline]] void thrower() { throw 1; }

// Its frame reaches below those that a jump has left.
[[gnu::noinline]] void roomy() {
  volatile unsigned char room[4096];
  room[0] = 1;
  sink = room[0];
}

[[gnu::noinline]] void jumps() {
  for (volatile int i = 0; i < 6; i = i + 1) {
    if (setjmp(escape) == 0) jumper();
    if (i % 2 == 0) roomy();
  }
}

[[gnu::noinline]] void throws() {
  for (int i = 0; i < 4; ++i) {
    try {
      thrower();
    } catch (int) {
      roomy();
    }
  }
}

[[gnu::noinline]] void descend(int depth) {
  if (depth > 1) descend(depth - 1);
  sink = 1;
}

void* worker(void* /*unused*/) {
  for (int i = 0; i < 100; ++i) inlined();
  return nullptr;
}

[[gnu::noinline]] void in_child() { sink = 1; }
}

int main(int argc, char** /*argv*/) {
  sink = fib(20);
  jumps();
  throws();
  descend(2000);
  pthread_t threads[2];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, worker, nullptr);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  wait(nullptr);
  if (argc > 1) raise(SIGKILL);
}
