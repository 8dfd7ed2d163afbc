/* Between libpshwpc_calls and libpshwpc. No program should call these. */
#ifndef PSKIT_CALL_HOOKS_H
#define PSKIT_CALL_HOOKS_H

#ifdef __cplusplus
extern "C" {
#endif

void ps_hwpc_private_enter(void* function, void* return_address, void* stack_pointer,
                           void* hook_site);
void ps_hwpc_private_leave(void* function, void* return_address);

#ifdef __cplusplus
}
#endif

#endif
