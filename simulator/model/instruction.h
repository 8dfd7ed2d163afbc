/* What one machine instruction does, read from its bytes. Valgrind's own form of it will not do:
 * that drops unused results, computes lanes that it then discards, and has branches of its own. */
#ifndef PSKIT_SIMULATOR_INSTRUCTION_H
#define PSKIT_SIMULATOR_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

struct InstructionKind {
  uint8_t double_ops;
  uint8_t single_ops;
  bool is_conditional;   /* a branch */
  bool is_unconditional; /* a jump, call or return */
  bool is_x87;           /* arithmetic, which Valgrind does in 64 bits */
};

static inline void set_operations(struct InstructionKind* kind, bool is_double, unsigned count) {
  *(is_double ? &kind->double_ops : &kind->single_ops) = (uint8_t)count;
}

/* In the order of VEX's field for it. */
enum X86Prefix { kNoPrefix, kPrefix66, kPrefixF3, kPrefixF2 };

struct X86Opcode {
  unsigned map; /* 0, or 1 after 0F, 2 after 0F 38, 3 after 0F 3A */
  unsigned code;
  unsigned operands; /* the ModRM byte */
  unsigned prefix;
  unsigned vector_bytes;
  bool is_wide; /* VEX.W */
};

static inline bool is_x86_prefix(unsigned byte) {
  return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 ||
         byte == 0xf2 || byte == 0xf3;
}

static inline struct X86Opcode read_x86_opcode(const uint8_t* at, const uint8_t* end) {
  struct X86Opcode opcode = {0, 0, 0, kNoPrefix, 16, false};
  for (; end - at > 1 && is_x86_prefix(*at); ++at) {
    if (*at == 0x66 && opcode.prefix == kNoPrefix) opcode.prefix = kPrefix66;
    if (*at == 0xf3) opcode.prefix = kPrefixF3;
    if (*at == 0xf2) opcode.prefix = kPrefixF2;
  }
  if ((*at == 0xc5 && end - at > 2) || (*at == 0xc4 && end - at > 3)) {
    const bool is_long = *at == 0xc4;
    const unsigned last = at[is_long ? 2 : 1];
    opcode.map = is_long ? at[1] & 0x1fU : 1;
    opcode.prefix = last & 3;
    opcode.vector_bytes = (last & 4) != 0 ? 32 : 16;
    opcode.is_wide = is_long && (last & 0x80) != 0;
    at += is_long ? 3 : 2;
  } else if (*at == 0x0f && end - at > 1) {
    opcode.map = 1;
    ++at;
    if ((*at == 0x38 || *at == 0x3a) && end - at > 1) opcode.map = *at++ == 0x38 ? 2 : 3;
  }
  opcode.code = *at;
  if (end - at > 1) opcode.operands = at[1];
  return opcode;
}

static inline void classify_one_byte(const struct X86Opcode* opcode, struct InstructionKind* kind) {
  const unsigned code = opcode->code;
  const unsigned operation = opcode->operands >> 3 & 7;
  kind->is_conditional = (code & 0xf0) == 0x70 || (code & 0xfc) == 0xe0;
  kind->is_unconditional = code == 0xe8 || code == 0xe9 || code == 0xeb || code == 0xc2 ||
                           code == 0xc3 || (code == 0xff && operation >= 2 && operation <= 5);
  const bool has_two_operands =
      code == 0xd8 || code == 0xdc || code == 0xde || (code == 0xda && opcode->operands < 0xc0);
  const bool is_comparison = operation == 2 || operation == 3;
  const bool is_square_root = code == 0xd9 && opcode->operands == 0xfa;
  kind->is_x87 = (has_two_operands && !is_comparison) || is_square_root;
  kind->double_ops = kind->is_x87;
}

static inline void classify_two_bytes(const struct X86Opcode* opcode,
                                      struct InstructionKind* kind) {
  const unsigned code = opcode->code;
  kind->is_conditional = (code & 0xf0) == 0x80;
  /* sqrt, rsqrt, rcp; add, mul; sub, min, div, max */
  if ((code >= 0x51 && code <= 0x53) || code == 0x58 || code == 0x59 || (code & 0xfc) == 0x5c) {
    const bool is_double = opcode->prefix == kPrefix66 || opcode->prefix == kPrefixF2;
    const bool is_scalar = opcode->prefix >= kPrefixF3;
    set_operations(kind, is_double, is_scalar ? 1 : opcode->vector_bytes / (is_double ? 8 : 4));
  } else if (code == 0x7c || code == 0x7d || code == 0xd0) { /* hadd, hsub, addsub */
    const bool is_double = opcode->prefix == kPrefix66;
    set_operations(kind, is_double, opcode->vector_bytes / (is_double ? 8 : 4));
  }
}

static inline struct InstructionKind classify_x86(const uint8_t* bytes, unsigned length) {
  struct InstructionKind kind = {0, 0, false, false, false};
  const struct X86Opcode opcode = read_x86_opcode(bytes, bytes + length);
  const unsigned row = opcode.code >> 4;
  const unsigned column = opcode.code & 15;
  if (opcode.map == 0) classify_one_byte(&opcode, &kind);
  if (opcode.map == 1) classify_two_bytes(&opcode, &kind);
  if (opcode.map == 2 && row >= 9 && row <= 11 && column >= 6) { /* fused multiply-add */
    const bool is_scalar = column >= 9 && column % 2 == 1;
    const unsigned elements = is_scalar ? 1 : opcode.vector_bytes / (opcode.is_wide ? 8 : 4);
    set_operations(&kind, opcode.is_wide, 2 * elements);
  }
  if (opcode.map == 3 && row == 4 && column <= 1) /* dot product */
    set_operations(&kind, column == 1, 2 * opcode.vector_bytes / (column == 1 ? 8 : 4));
  return kind;
}

/* For each element, of an Advanced SIMD instruction. */
static inline unsigned arm_simd_operations(uint32_t word) {
  const bool is_unsigned = (word >> 29 & 1) != 0;
  if ((word & 0x8f200400) == 0x0e200400) { /* three registers */
    const unsigned opcode = word >> 11 & 31;
    if (opcode == 0x19) return is_unsigned ? 0 : 2; /* fmla, fmls */
    if (opcode == 0x1f) return is_unsigned ? 1 : 2; /* fdiv; frecps, frsqrts */
    return opcode == 0x18 || opcode == 0x1a || opcode == 0x1b || opcode == 0x1e;
  }
  if ((word & 0x8f800400) == 0x0f800000) { /* by element */
    const unsigned opcode = word >> 12 & 15;
    return (opcode == 1 || opcode == 5) && !is_unsigned ? 2 : opcode == 9;
  }
  return (word & 0xbfbffc00) == 0x2ea1f800 || (word & 0xffbffc00) == 0x7e30d800; /* fsqrt, faddp */
}

static inline struct InstructionKind classify_aarch64(uint32_t word) {
  struct InstructionKind kind = {0, 0, false, false, false};
  kind.is_conditional = (word & 0xff000000) == 0x54000000 || (word & 0x7c000000) == 0x34000000;
  kind.is_unconditional = (word & 0x7c000000) == 0x14000000 || (word & 0xfe000000) == 0xd6000000;
  const bool is_double = (word >> 22 & 1) != 0;
  if ((word & 0xff800000) == 0x1f000000) { /* fmadd and its kin */
    set_operations(&kind, is_double, 2);
  } else if ((word & 0xffa00c00) == 0x1e200800 || (word & 0xffbffc00) == 0x1e21c000) {
    set_operations(&kind, is_double, 1); /* two operands; fsqrt */
  } else if ((word & 0xde000000) == 0x5e000000) {
    set_operations(&kind, is_double, arm_simd_operations(word));
  } else if ((word & 0x9e000000) == 0x0e000000) {
    const unsigned bytes = (word >> 30 & 1) != 0 ? 16 : 8;
    set_operations(&kind, is_double, arm_simd_operations(word) * bytes / (is_double ? 8 : 4));
  }
  return kind;
}

#endif
