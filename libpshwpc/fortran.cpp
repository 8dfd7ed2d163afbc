// The calls as gfortran, flang and ifx name them: in lower case, with an underscore, and with the
// length of each string after all other arguments.
#include <algorithm>
#include <cstring>

#include "libpshwpc/codes.hpp"
#include "libpshwpc/marks.hpp"

namespace {

// Older compilers pass a length in 32 bits, and leave the rest of its register undefined.
using Length = unsigned;

std::string_view without_padding(const char* text, Length length) {
  while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\0')) --length;
  return {text, length};
}

void copy_padded(std::string_view text, char* to, Length length) {
  const size_t copied = text.copy(to, length);
  std::fill(to + copied, to + length, ' ');
}

// An optional argument that is left out is null.
void give(int* ierr, int code) {
  if (ierr != nullptr) *ierr = code;
}

int with_prefix(int (*call)(const char*), const char* prefix, Length length) {
  return pskit::api::code_of(
      [&] { return call(std::string(without_padding(prefix, length)).c_str()); });
}

}  // namespace

extern "C" {

void psf_hwpc_init_(int* ierr) { give(ierr, ps_hwpc_init()); }
void psf_hwpc_start_(int* ierr) { give(ierr, ps_hwpc_start()); }
void psf_hwpc_suspend_(int* ierr) { give(ierr, ps_hwpc_suspend()); }
void psf_hwpc_reset_(int* ierr) { give(ierr, ps_hwpc_reset()); }
void psf_hwpc_shutdown_(int* ierr) { give(ierr, ps_hwpc_shutdown()); }
void psf_hwpc_numevents_(int* count, int* ierr) { give(ierr, ps_hwpc_numevents(count)); }
void psf_hwpc_read_(long long* counts, int* ierr) { give(ierr, ps_hwpc_read(counts)); }
void psf_hwpc_coverage_(double* fractions, int* ierr) { give(ierr, ps_hwpc_coverage(fractions)); }

void psf_hwpc_xml_write_(const char* prefix, int* ierr, Length length) {
  give(ierr, with_prefix(ps_hwpc_xml_write, prefix, length));
}

void psf_hwpc_stop_(const char* prefix, int* ierr, Length length) {
  give(ierr, with_prefix(ps_hwpc_stop, prefix, length));
}

void psf_hwpc_eventnames_(char* names, int* ierr, Length length) {
  char** name = nullptr;
  give(ierr, ps_hwpc_eventnames(&name));
  for (; name != nullptr && *name != nullptr; names += length) copy_padded(*name++, names, length);
}

void psf_hwpc_region_begin_(const char* name, int* ierr, Length length) {
  give(ierr, pskit::api::begin_region(without_padding(name, length)));
}

void psf_hwpc_region_end_(const char* name, int* ierr, Length length) {
  give(ierr, pskit::api::end_region(without_padding(name, length)));
}

void psf_strerror_(const int* code, char* text, Length length) {
  copy_padded(ps_strerror(*code), text, length);
}

void psf_perror_(const int* code, const char* message, Length length) {
  pskit::api::print_code(*code, without_padding(message, length));
}

}  // extern "C"
