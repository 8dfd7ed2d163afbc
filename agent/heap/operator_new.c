/* jemalloc and tcmalloc have an operator new that passes by malloc. Preloaded before them, this
 * sends it through malloc, where the heap agent sees it. Theirs is called only when memory runs
 * out, to call the handler or to throw. The names are those that C++ gives the linker. */
#include <dlfcn.h>
#include <stdlib.h>

#define EXPORTED_AS(name) __asm__(name) __attribute__((visibility("default")))

static void* theirs(const char* name, size_t bytes, size_t second, size_t third) {
  void* (*function)(size_t, size_t, size_t) = dlsym(RTLD_NEXT, name);
  if (function == NULL) abort();
  return function(bytes, second, third);
}

static void* aligned(size_t alignment, size_t bytes) {
  void* block = NULL;
  if (alignment < sizeof block) alignment = sizeof block;
  return posix_memalign(&block, alignment, bytes) == 0 ? block : NULL;
}

/* The further arguments are an alignment, std::nothrow, both or neither. */
#define DEFINE_NEW(suffix, allocation)                                          \
  void* new_##suffix(size_t, size_t, size_t) EXPORTED_AS("_Zn" #suffix);        \
  void* new_##suffix(size_t bytes, size_t second, size_t third) {               \
    void* block = allocation;                                                   \
    return block != NULL ? block : theirs("_Zn" #suffix, bytes, second, third); \
  }

#define DEFINE_DELETE(suffix)                             \
  void delete_##suffix(void*) EXPORTED_AS("_Zd" #suffix); \
  void delete_##suffix(void* block) { free(block); }

DEFINE_NEW(wm, malloc(bytes))
DEFINE_NEW(am, malloc(bytes))
DEFINE_NEW(wmRKSt9nothrow_t, malloc(bytes))
DEFINE_NEW(amRKSt9nothrow_t, malloc(bytes))
DEFINE_NEW(wmSt11align_val_t, aligned(second, bytes))
DEFINE_NEW(amSt11align_val_t, aligned(second, bytes))
DEFINE_NEW(wmSt11align_val_tRKSt9nothrow_t, aligned(second, bytes))
DEFINE_NEW(amSt11align_val_tRKSt9nothrow_t, aligned(second, bytes))

DEFINE_DELETE(lPv)
DEFINE_DELETE(aPv)
DEFINE_DELETE(lPvm)
DEFINE_DELETE(aPvm)
DEFINE_DELETE(lPvSt11align_val_t)
DEFINE_DELETE(aPvSt11align_val_t)
DEFINE_DELETE(lPvmSt11align_val_t)
DEFINE_DELETE(aPvmSt11align_val_t)
