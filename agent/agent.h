/* The timer engine's agent, preloaded into the measured program. It depends on libc alone, never
 * allocates in a signal handler, and never ends the program: what fails is reported to psrun. */
#ifndef PSKIT_AGENT_H
#define PSKIT_AGENT_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libpsmeasure/record/sources/timer/channel.h"

/* Its default action is to do nothing, so one that arrives across an exec, or after the program
 * has reset its handlers, is harmless. It also leaves SIGPROF to gprof. */
#define AGENT_SIGNAL SIGURG

#define AGENT_EXPORT __attribute__((visibility("default")))
/* This model of thread-local storage never allocates, so a signal handler may use it. */
#define AGENT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* queue.c. All are async-signal-safe, and do nothing where there is no channel. */
bool connect_to_psrun(void);
/* Null unless this very process is measured; a vfork child shares the memory, but is not. */
struct Channel* current_channel(void);
void adopt_channel_after_fork(void);
/* As psrun knows the calling thread. Only its first call in a thread reads /proc. */
struct TaskIds task_ids(void);
bool send_values(enum SlotKind kind, const uint64_t* values, size_t count);
/* For what is never sent again: it is counted where it does not fit. */
void send_once(enum SlotKind kind, const uint64_t* values, size_t count);
/* At most kSlotTextBytes. */
bool send_text(const char* text, size_t length, bool is_first_part);

/* mappings.c. Async-signal-safe. */
void announce_mapping_of(uint64_t address);
void announce_all_code(void);
void forget_mappings(void);

/* stacks.c. Async-signal-safe. Returns 1 + the index of the copy, or 0 where none is free. */
uint64_t capture_stack(struct Channel* channel, const void* context);

/* alternate_stack.c. For the calling thread. False, with errno set, where there is no memory. */
bool provide_signal_stack(void);
void release_signal_stack(void);

/* timers.c */
void install_handler(void);
void start_thread_timer(void);
void stop_thread_timer(void);
void stop_all_timers(void);
void forget_timers_after_fork(void);

/* signals.c: the program sees the mask and the action that it set, while the agent's signal stays
 * deliverable. */
bool signal_is_taken(void);
void claim_signal(void (*handler)(int, siginfo_t*, void*));
bool program_blocks_signal(void);
void unblock_signal_behind_program(bool program_blocks_it);

/* agent.c */
void start_agent(void);
/* Async-signal-safe. A thread that is still running at the exit has no other chance to tell. */
void announce_new_thread_name(void);
/* libc's own version of a function that the agent wraps. */
void* next_function(const char* name, void** cache);
#define NEXT(function, cache) ((__typeof__(function)*)next_function(#function, &(cache)))

#endif
