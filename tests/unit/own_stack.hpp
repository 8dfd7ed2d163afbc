// Snapshots of this very process, whose callers are known.
#pragma once

#include <fcntl.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/processes/module_table.hpp"
#include "libpsmeasure/record/records/snapshot.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

inline Registers registers_of(const ucontext_t& context) {
  Registers registers;
#if defined(__x86_64__)
  size_t number = 0;
  for (const int name : {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                         REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15}) {
    registers.values[number++] = static_cast<uint64_t>(context.uc_mcontext.gregs[name]);
  }
  registers.pc = static_cast<uint64_t>(context.uc_mcontext.gregs[REG_RIP]);
#else
  std::ranges::copy(context.uc_mcontext.regs, registers.values.begin());
  registers.values[kStackPointer] = context.uc_mcontext.sp;
  registers.pc = context.uc_mcontext.pc;
#endif
  return registers;
}

// Copies as much of the stack as `snapshot.stack` has room for. It allocates nothing, so a signal
// handler may call it. Unlike memcpy, a read stops at the stack's end, and no sanitizer objects.
inline void fill_snapshot(const ucontext_t& context, Snapshot& snapshot) {
  snapshot.registers = registers_of(context);
  const UniqueFd memory(::open("/proc/self/mem", O_RDONLY | O_CLOEXEC));
  const ssize_t bytes = ::pread(memory.get(), snapshot.stack.data(), snapshot.stack.size(),
                                static_cast<off_t>(snapshot.stack_start()));
  snapshot.stack.resize(static_cast<size_t>(std::max<ssize_t>(bytes, 0)));
}

inline AddressSpace own_address_space(ModuleTable& modules) {
  AddressSpace space;
  for (const Mapping& mapping : code_mappings_of(::getpid()))
    space.map(mapping.start, mapping.length, modules.first_byte_of(mapping));
  return space;
}

}  // namespace pskit
