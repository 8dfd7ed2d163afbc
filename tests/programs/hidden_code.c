/* Runs code that its path does not lead to. Each library is a build of plugin.c.
 * Usage: hidden_code plain LIBRARY | deleted LIBRARY | replaced LIBRARY OTHER | memfd LIBRARY |
 * chroot FOLDER LIBRARY | mounted LIBRARY OTHER | moved LIBRARY | unloaded LIBRARY | many COUNT */
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/sendfile.h>

#include "work.h"

typedef void (*Spinner)(double milliseconds);

__attribute__((section("copied"))) DISTINCT void plain_loop(long count) { LOOP(count); }
extern char __start_copied[], __stop_copied[];

static void* library;

static void require(int condition) {
  if (condition) return;
  perror("hidden_code");
  exit(1);
}

static Spinner load(const char* path) {
  library = dlopen(path, RTLD_NOW);
  require(library != NULL);
  return (Spinner)dlsym(library, "in_library");
}

/* Puts memory with no file in place of the page of `function`, holding `size` bytes of `code`. */
static void* replace_page(Spinner function, const void* code, size_t size) {
  const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
  char* page = (char*)((size_t)function / page_bytes * page_bytes);
  if (code == NULL) code = memcpy(malloc(page_bytes), page, size = page_bytes);
  require(mmap(page, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
               -1, 0) == page);
  memcpy(page, code, size);
  __builtin___clear_cache(page, page + size);
  require(mprotect(page, page_bytes, PROT_READ | PROT_EXEC) == 0);
  return page;
}

int main(int argc, char** argv) {
  require(argc > 2);
  const char* how = argv[1];
  char path[64];
  Spinner spin = NULL;
  if (strcmp(how, "memfd") == 0) {
    const int memory = memfd_create("plugin", 0);
    require(sendfile(memory, open(argv[2], O_RDONLY), NULL, 1 << 24) > 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
    spin = load(path);
  } else if (strcmp(how, "chroot") == 0) {
    require(chroot(argv[2]) == 0);
    spin = load(argv[3]);
  } else if (strcmp(how, "mounted") == 0) {
    require(unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0);
    require(mount(argv[2], argv[3], NULL, MS_BIND, NULL) == 0);
    spin = load(argv[3]);
  } else if (strcmp(how, "many") == 0) {
    for (int i = 0; i < atoi(argv[2]); ++i) {
      snprintf(path, sizeof path, "./lib%d.so", i);
      load(path)(5);
    }
    return 0;
  } else {
    spin = load(argv[2]);
  }
  if (strcmp(how, "deleted") == 0) require(unlink(argv[2]) == 0);
  if (strcmp(how, "replaced") == 0) require(rename(argv[3], argv[2]) == 0);
  if (strcmp(how, "moved") == 0) replace_page(spin, NULL, 0);
  if (strcmp(how, "unloaded") == 0) {
    dlclose(library);
    void* code = replace_page(spin, __start_copied, (size_t)(__stop_copied - __start_copied));
    while (thread_milliseconds() < 400) ((void (*)(long))code)(1000000);
    return 0;
  }
  spin(getenv("MILLISECONDS") != NULL ? atof(getenv("MILLISECONDS")) : 400);
  return 0;
}
