/* Finds the real allocator, which is glibc's unless the program brings another. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>

#include "agent/heap/heap.h"

struct Allocator allocator;

void* next_heap_function(const char* name, void** cache) {
  void* function = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (function == NULL) {
    function = dlsym(RTLD_NEXT, name);
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
  }
  return function;
}

static int find_allocators_code(struct dl_phdr_info* module, size_t size, void* function) {
  (void)size;
  for (const ElfW(Phdr)* segment = module->dlpi_phdr;
       segment < module->dlpi_phdr + module->dlpi_phnum; ++segment) {
    const uint64_t start = module->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD || (uint64_t)function - start >= segment->p_memsz) continue;
    allocator.code_start = start;
    allocator.code_bytes = segment->p_memsz;
    return 1;
  }
  return 0;
}

static bool is_the_allocators(const void* function) {
  return (uint64_t)function - allocator.code_start < allocator.code_bytes;
}

extern void bound_asan(void) __asm__("__asan_init") __attribute__((weak));
extern void bound_tsan(void) __asm__("__tsan_init") __attribute__((weak));

bool has_sanitizer(void) { return bound_asan != NULL || bound_tsan != NULL; }

/* The first allocation comes before any thread. */
bool find_allocator(void) {
  static bool is_finding;
  if (allocator.malloc != NULL) return true;
  if (is_finding) return false;
  is_finding = true;
  void* real_malloc = dlsym(RTLD_NEXT, "malloc");
  void* usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
  if (!has_sanitizer()) dl_iterate_phdr(find_allocators_code, real_malloc);
  allocator.is_glibc = is_the_allocators((void*)gnu_get_libc_version);
  allocator.usable_size = is_the_allocators(usable_size) ? usable_size : NULL;
  allocator.free = dlsym(RTLD_NEXT, "free");
  allocator.calloc = dlsym(RTLD_NEXT, "calloc");
  allocator.realloc = dlsym(RTLD_NEXT, "realloc");
  allocator.malloc = real_malloc;
  return true;
}

/* As the program's own calls are bound. */
extern void* bound_malloc(size_t) __asm__("malloc");
extern void* bound_new(size_t) __asm__("_Znwm") __attribute__((weak));

bool check_allocator(void) {
  Dl_info own = {0};
  Dl_info bound = {0};
  const ElfW(Sym)* symbol = NULL;
  dladdr((void*)check_allocator, &own);
  dladdr1((void*)bound_malloc, &bound, (void**)&symbol, RTLD_DL_SYMENT);
  /* A program that takes malloc's address may have a stub that stands for it. */
  const bool is_stub = symbol == NULL || symbol->st_shndx == SHN_UNDEF;
  if ((bound.dli_fbase != own.dli_fbase && !is_stub) || has_sanitizer()) {
    report_gap(kGapOfOwnMalloc);
    return false;
  }
  if (is_the_allocators((void*)bound_new)) report_gap(kGapOfOwnNew);
  if (allocator.usable_size == NULL) report_gap(kGapOfSizes);
  return true;
}
