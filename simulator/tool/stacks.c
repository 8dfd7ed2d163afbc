/* Call stacks, from following each call and return. The stack pointer tells which frames have been
 * left, so longjmp and exceptions need nothing of their own. */
#include "simulator/tool/tool.h"

/* Beyond either, a stack keeps only its innermost caller. The rest of the numbers are for those. */
enum { kMostWholeStacks = 1 << (kStackBits - 1), kMostDepth = 1000 };

struct Stack {
  uint32_t caller;
  uint32_t site : 24;
  uint32_t is_announced : 1;
};

static ARRAY(struct Stack) stacks; /* from kFirstStack on */
static struct Table stack_numbers;

/* Any other stack, such as a signal's or a coroutine's, counts as lying below the thread's own. */
static uint64_t height_of(Addr stack_pointer) {
  const bool is_own = stack_pointer - running->stack_bottom <= running->stack_bytes;
  return stack_pointer + ((uint64_t)is_own << 62);
}

static uint32_t stack_after(uint32_t caller, uint32_t site) {
  const uint32_t known = table_find(&stack_numbers, (uint64_t)caller << 32 | site);
  if (known != 0) return known;
  if (stacks.count >= kMostWholeStacks && caller != kTruncatedStack)
    return stack_after(kTruncatedStack, site);
  const uint32_t number = kFirstStack + stacks.count;
  if (number == 1 << kStackBits) return kTruncatedStack;
  *APPEND(stacks) = (struct Stack){caller, site & 0xffffff, false};
  return *table_entry(&stack_numbers, (uint64_t)caller << 32 | site) = number;
}

static void leave_frames_below(uint64_t height) {
  struct SimulatedThread* thread = running;
  while (thread->frames.count > 0 && thread->frames.items[thread->frames.count - 1].height < height)
    thread->stack = thread->frames.items[--thread->frames.count].stack;
}

static void push_frame(uint32_t site, uint64_t height, bool is_signal) {
  struct SimulatedThread* thread = running;
  *APPEND(thread->frames) = (struct Frame){height, thread->stack, is_signal};
  const uint32_t caller = thread->frames.count > kMostDepth ? kTruncatedStack : thread->stack;
  struct Site* call = &sites.items[site];
  if (call->context != caller + 1) {
    call->context = caller + 1;
    call->latest = stack_after(caller, site);
  }
  thread->stack = call->latest;
}

void follow_call(uint32_t site, Addr stack_pointer) {
  leave_frames_below(height_of(stack_pointer) + 1);
  push_frame(site, height_of(stack_pointer), false);
}

void follow_return(Addr stack_pointer) { leave_frames_below(height_of(stack_pointer) + 1); }

/* On AArch64, a function that has no frame shares its caller's stack pointer. */
void follow_jump(Addr stack_pointer) {
#ifdef VGA_amd64
  follow_return(stack_pointer);
#else
  leave_frames_below(height_of(stack_pointer));
#endif
}

void enter_signal_handler(uint32_t site, Addr stack_pointer) {
  push_frame(site, height_of(stack_pointer) - 1, true);
}

void leave_signal_handler(void) {
  for (uint32_t depth = running->frames.count; depth-- > 0;) {
    if (!running->frames.items[depth].is_signal) continue;
    running->stack = running->frames.items[depth].stack;
    running->frames.count = depth;
    return;
  }
}

/* Innermost first, so a record may name a caller whose own is yet to come. */
void announce_stack(uint32_t number) {
  while (number >= kFirstStack && !stacks.items[number - kFirstStack].is_announced) {
    struct Stack* stack = &stacks.items[number - kFirstStack];
    const struct Site* call = &sites.items[stack->site];
    struct CallRecord* record = add_record(kRecordCall, sizeof *record, NULL, 0);
    *record = (struct CallRecord){number, stack->caller, call->address + call->size - 1};
    stack->is_announced = true;
    number = stack->caller;
  }
}

void forget_announced_stacks(void) {
  for (uint32_t i = 0; i < stacks.count; ++i) stacks.items[i].is_announced = false;
}
