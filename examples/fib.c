/* Exact call counts: fib is called 21,891 times.
 *
 *   cc -O2 -g -o fib fib.c $(pkg-config --cflags --libs pshwpc-calls)
 *   psrun -o fib.xml ./fib && psprocess fib.xml
 */
#include <stdio.h>

static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int main(void) {
  printf("%d\n", fib(20));
  return 0;
}
