/* Loads, runs and unloads libraries in turn, and prints where each function was.
 * Usage: loader [LIBRARY FUNCTION MILLISECONDS]... */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  for (int i = 1; i + 2 < argc; i += 3) {
    void* library = dlopen(argv[i], RTLD_NOW);
    void* function = library != NULL ? dlsym(library, argv[i + 1]) : NULL;
    if (function == NULL) return 1;
    ((void (*)(double))function)(strtod(argv[i + 2], NULL));
    fprintf(stderr, "at %p\n", function);
    dlclose(library);
  }
  return 0;
}
