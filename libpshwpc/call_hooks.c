/* libpshwpc_calls: the hooks of -finstrument-functions. They are apart from libpshwpc so that a
 * program with hooks of its own, or another tool's, can still mark regions. */
#include "libpshwpc/call_hooks.h"

__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void* function,
                                                                      void* return_address) {
  ps_hwpc_private_enter(function, return_address, __builtin_dwarf_cfa(),
                        __builtin_return_address(0));
}

__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void* function,
                                                                     void* return_address) {
  ps_hwpc_private_leave(function, return_address);
}
