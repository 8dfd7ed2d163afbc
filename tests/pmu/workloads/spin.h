// A loop whose instruction count does not depend on the compiler.
#pragma once

// Executes `instructions` instructions, two in each turn. As a macro, it gives them all the line
// on which it is used.
#define SPIN(instructions)                                                    \
  do {                                                                        \
    unsigned long turns = (instructions) / 2;                                 \
    __asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(turns) : : "cc"); \
  } while (0)
