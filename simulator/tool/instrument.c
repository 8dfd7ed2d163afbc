/* Adds to each block of the program what the wanted counters need, and no more. */
#include "simulator/model/instruction.h"
#include "simulator/tool/tool.h"
/* After the basics. */
#include <pub_tool_guest.h>
#include <pub_tool_transtab.h>

uint64_t rounding_modes;
static bool has_regions;

/* A block as it is being rewritten. A run is a stretch of it with no way out. */
struct Block {
  IRSB* out;
  const VexGuestLayout* layout;
  IRExpr* trace_end; /* as the block found it; null if nothing is traced */
  unsigned entries;
  unsigned stored_entries; /* that the thread's own end of the trace takes in */

  Addr address; /* of the instruction */
  unsigned length;
  struct InstructionKind kind;
  unsigned accesses;
  Addr fetched_line;

  /* The instruction's latest access, if that is a read. A write to the same place joins it. */
  IRExpr* read_address;
  unsigned read_size;
  IRConst* read_tag;

  IRConst* run; /* to be set at its end: its tag, or the address of its counter. Null outside one */
  uint32_t first_piece;
};

static bool are_runs_in_trace(void) { return options.by_stack || has_regions; }

void count_runs_in_trace(void) {
  if (options.counts_runs && !are_runs_in_trace()) {
    stop_counting_in_place();
    VG_(discard_translations_safely)(0x1000, ~(SizeT)0xfff, "pskit");
  }
  has_regions = true;
}

static IRExpr* word(uint64_t value) { return IRExpr_Const(IRConst_U64(value)); }

static IRExpr* compute(struct Block* block, IRExpr* expression) {
  const IRTemp result = newIRTemp(block->out->tyenv, typeOfIRExpr(block->out->tyenv, expression));
  addStmtToIRSB(block->out, IRStmt_WrTmp(result, expression));
  return IRExpr_RdTmp(result);
}

static IRExpr* plus(struct Block* block, IRExpr* base, uint64_t offset) {
  return offset != 0 ? compute(block, IRExpr_Binop(Iop_Add64, base, word(offset))) : base;
}

static void store(struct Block* block, IRExpr* address, IRExpr* value) {
  addStmtToIRSB(block->out, IRStmt_Store(Iend_LE, address, value));
}

static void update(struct Block* block, IRExpr* address, IROp operation, IRExpr* operand) {
  IRExpr* old = compute(block, IRExpr_Load(Iend_LE, Ity_I64, address));
  store(block, address, compute(block, IRExpr_Binop(operation, old, operand)));
}

static void open_trace(struct Block* block) {
  const Int shadow = block->layout->total_sizeB;
  IRExpr* end = compute(block, IRExpr_Get(shadow, Ity_I64));
  IRDirty* call =
      unsafeIRDirty_0_N(0, "replay_trace", VG_(fnptr_to_fnentry)(replay_trace), mkIRExprVec_0());
  call->guard = compute(block, IRExpr_Binop(Iop_CmpLT64U, word((Addr)&trace[kTraceEntries]), end));
  call->nFxState = 1;
  call->fxState[0].fx = Ifx_Modify;
  call->fxState[0].offset = (UShort)shadow;
  call->fxState[0].size = sizeof(Addr);
  call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
  addStmtToIRSB(block->out, IRStmt_Dirty(call));
  block->trace_end = compute(block, IRExpr_Get(shadow, Ity_I64));
}

static void store_trace_end(struct Block* block) {
  if (block->entries == block->stored_entries) return;
  IRExpr* end = plus(block, block->trace_end, block->entries * sizeof(struct Entry));
  addStmtToIRSB(block->out, IRStmt_Put(block->layout->total_sizeB, end));
  block->stored_entries = block->entries;
}

static uint32_t tag_of(uint32_t site, unsigned reach) { return site << kTagBits | reach; }

/* Returns the tag, which may still be changed. */
static IRConst* add_entry(struct Block* block, IRExpr* value, uint32_t tag) {
  tl_assert(block->entries < kMostEntriesInBlock - 1);
  const size_t offset = block->entries++ * sizeof(struct Entry);
  IRExpr* constant = word(tag);
  store(block, plus(block, block->trace_end, offset), value);
  store(block, plus(block, block->trace_end, offset + offsetof(struct Entry, tag)), constant);
  return constant->Iex.Const.con;
}

static void add_control(struct Block* block, enum SiteKind kind, IRExpr* value) {
  add_entry(block, value, tag_of(site_at(block->address, kind, block->length, 0), kNoAccess));
}

static void open_run(struct Block* block, IRExpr* times) {
  block->first_piece = pieces.count;
  if (are_runs_in_trace()) {
    block->run = add_entry(block, times, 0);
    return;
  }
  IRExpr* counter = word(0);
  update(block, counter, Iop_Add64, times);
  block->run = counter->Iex.Const.con;
}

static void close_run(struct Block* block) {
  if (block->run == NULL) return;
  const uint32_t site = site_of_run(block->first_piece);
  block->run->Ico.U64 = are_runs_in_trace() ? tag_of(site, kNoAccess) : (Addr)counter_of_run(site);
  block->run = NULL;
}

static void count(struct Block* block, unsigned counter, int amount) {
  if (amount == 0 || !wants(counter) || is_in_agent) return;
  if (block->run == NULL) open_run(block, word(1));
  if (pieces.count == block->first_piece ||
      pieces.items[pieces.count - 1].address != block->address)
    *APPEND(pieces) = (struct Piece){.address = block->address};
  pieces.items[pieces.count - 1].counts[counter] += (uint8_t)amount;
}

/* Only an instruction that reaches a new line can miss. */
static void add_fetch(struct Block* block) {
  const Addr first = block->address >> options.line_bits;
  const Addr last = (block->address + block->length - 1) >> options.line_bits;
  if (first != block->fetched_line) {
    const uint32_t site = site_at(block->address, kSiteFetch, 0, 0);
    add_entry(block, word(block->address | kFetchMark), tag_of(site, block->length - 1));
  } else if (last != first) {
    const uint32_t site = site_at(block->address, kSiteFetchRest, 0, 0);
    add_entry(block, word(last << options.line_bits | kFetchMark), tag_of(site, 0));
  }
  block->fetched_line = last;
}

static struct InstructionKind kind_of_instruction(Addr address, unsigned length) {
#ifdef VGA_amd64
  return classify_x86((const uint8_t*)address, length);
#else
  return classify_aarch64(length == sizeof(uint32_t) ? *(const uint32_t*)address : 0);
#endif
}

static void add_instruction(struct Block* block, Addr address, unsigned length) {
  static bool has_met_x87;
  block->address = address;
  block->length = length > 0 ? length : VG_MIN_INSTR_SZB; /* 0 if it could not be decoded */
  block->kind = kind_of_instruction(address, block->length);
  block->accesses = 0;
  block->read_address = NULL;
  if (block->kind.is_x87 && !has_met_x87) VG_(umsg)(PSKIT_LOG_LONG_DOUBLE "\n");
  has_met_x87 |= block->kind.is_x87;
  count(block, kCounterInstructions, 1);
  count(block, kCounterConditional, block->kind.is_conditional);
  count(block, kCounterUnconditional, block->kind.is_unconditional);
  count(block, kCounterDoubleOps, block->kind.double_ops);
  count(block, kCounterSingleOps, block->kind.single_ops);
  if (options.levels > 0 && !is_in_agent) add_fetch(block);
}

static uint32_t tag_of_access(struct Block* block, enum SiteKind kind, unsigned size) {
  if (size > kLongestAccess) size = kLongestAccess;
  if (size > 1U << options.line_bits) size = 1U << options.line_bits;
  return tag_of(site_at(block->address, kind, 0, block->accesses++), size - 1);
}

static void add_read(struct Block* block, IRExpr* address, unsigned size) {
  count(block, kCounterReads, 1);
  block->read_address = address;
  block->read_size = size;
  if (options.levels > 0)
    block->read_tag = add_entry(block, address, tag_of_access(block, kSiteRead, size));
}

static void add_write(struct Block* block, IRExpr* address, unsigned size) {
  const bool modifies = block->read_address != NULL && block->read_size == size &&
                        eqIRAtom(block->read_address, address);
  block->read_address = NULL;
  count(block, kCounterWrites, 1);
  if (modifies) count(block, kCounterReads, -1);
  if (options.levels == 0) return;
  if (modifies) {
    block->read_tag->Ico.U64 = tag_of_access(block, kSiteModify, size);
  } else {
    add_entry(block, address, tag_of_access(block, kSiteWrite, size));
  }
}

/* An element of a masked load or store. */
static void add_guarded(struct Block* block, enum SiteKind kind, IRExpr* address, IRType type,
                        IRExpr* guard) {
  const unsigned counter = kind == kSiteRead ? kCounterReads : kCounterWrites;
  block->read_address = NULL;
  if (wants(counter)) {
    close_run(block);
    open_run(block, compute(block, IRExpr_Unop(Iop_1Uto64, guard)));
    count(block, counter, 1);
    close_run(block);
  }
  if (options.levels == 0) return;
  add_entry(block, address, tag_of_access(block, kind, (unsigned)sizeofIRType(type)));
  /* Where it is skipped, the next entry overwrites it. */
  IRExpr* back = plus(block, block->trace_end, -sizeof(struct Entry));
  block->trace_end = compute(block, IRExpr_ITE(guard, block->trace_end, back));
}

static unsigned size_of(const struct Block* block, const IRExpr* value) {
  return (unsigned)sizeofIRType(typeOfIRExpr(block->out->tyenv, value));
}

static void add_accesses(struct Block* block, const IRStmt* statement) {
  if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load) {
    const IRExpr* load = statement->Ist.WrTmp.data;
    add_read(block, load->Iex.Load.addr, size_of(block, load));
  } else if (statement->tag == Ist_Store) {
    add_write(block, statement->Ist.Store.addr, size_of(block, statement->Ist.Store.data));
  } else if (statement->tag == Ist_LoadG) {
    const IRLoadG* load = statement->Ist.LoadG.details;
    IRType result = Ity_INVALID;
    IRType loaded = Ity_INVALID;
    typeOfIRLoadGOp(load->cvt, &result, &loaded);
    add_guarded(block, kSiteRead, load->addr, loaded, load->guard);
  } else if (statement->tag == Ist_StoreG) {
    const IRStoreG* write = statement->Ist.StoreG.details;
    add_guarded(block, kSiteWrite, write->addr, typeOfIRExpr(block->out->tyenv, write->data),
                write->guard);
  } else if (statement->tag == Ist_CAS) {
    const IRCAS* swap = statement->Ist.CAS.details;
    const unsigned size = size_of(block, swap->dataLo) * (swap->dataHi != NULL ? 2 : 1);
    add_read(block, swap->addr, size);
    add_write(block, swap->addr, size);
  } else if (statement->tag == Ist_LLSC && statement->Ist.LLSC.storedata != NULL) {
    add_write(block, statement->Ist.LLSC.addr, size_of(block, statement->Ist.LLSC.storedata));
  } else if (statement->tag == Ist_LLSC) {
    add_read(block, statement->Ist.LLSC.addr,
             size_of(block, IRExpr_RdTmp(statement->Ist.LLSC.result)));
  } else if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->mFx != Ifx_None) {
    const IRDirty* call = statement->Ist.Dirty.details;
    if (call->mFx != Ifx_Write) add_read(block, call->mAddr, (unsigned)call->mSize);
    if (call->mFx != Ifx_Read) add_write(block, call->mAddr, (unsigned)call->mSize);
  }
}

static void add_exit(struct Block* block, const IRStmt* exit) {
  /* Aligned vector moves each have one, for a fault. */
  if (exit->Ist.Exit.jk == Ijk_SigSEGV || exit->Ist.Exit.jk == Ijk_SigBUS) return;
  if (options.predicts_branches && block->kind.is_conditional) {
    IRExpr* guard = exit->Ist.Exit.guard;
    const bool falls_through = exit->Ist.Exit.dst->Ico.U64 == block->address + block->length;
    if (falls_through) guard = compute(block, IRExpr_Unop(Iop_Not1, guard));
    add_control(block, kSiteBranch, compute(block, IRExpr_Unop(Iop_1Uto64, guard)));
  }
  block->read_address = NULL;
  close_run(block);
  store_trace_end(block);
}

static void add_last_jump(struct Block* block) {
#ifdef VGA_amd64
  enum { kPushedByCall = 8 };
#else
  enum { kPushedByCall = 0 };
#endif
  const IRJumpKind jump = block->out->jumpkind;
  const bool is_indirect =
      block->out->next->tag != Iex_Const && (jump == Ijk_Boring || jump == Ijk_Call);
  if (options.predicts_branches && is_indirect) add_control(block, kSiteIndirect, block->out->next);
  if (options.by_stack && (is_indirect || jump == Ijk_Call || jump == Ijk_Ret)) {
    IRExpr* pointer = compute(block, IRExpr_Get(block->layout->offset_SP, Ity_I64));
    if (jump == Ijk_Call) {
      add_control(block, kSiteCall, plus(block, pointer, kPushedByCall));
    } else {
      add_control(block, jump == Ijk_Ret ? kSiteReturn : kSiteJump, pointer);
    }
  }
  close_run(block);
  store_trace_end(block);
}

/* Valgrind's arithmetic on x86-64 always rounds to the nearest. */
static void watch_rounding(UNUSED struct Block* block, UNUSED const IRStmt* statement) {
#ifdef VGA_amd64
  if (statement->tag == Ist_Put &&
      statement->Ist.Put.offset == offsetof(VexGuestAMD64State, guest_SSEROUND))
    update(block, word((Addr)&rounding_modes), Iop_Or64, statement->Ist.Put.data);
#endif
}

IRSB* instrument(UNUSED VgCallbackClosure* closure, IRSB* original, const VexGuestLayout* layout,
                 const VexGuestExtents* extents, UNUSED const VexArchInfo* host,
                 UNUSED IRType guest_word, UNUSED IRType host_word) {
  struct Block block = {.out = deepCopyIRSBExceptStmts(original), .layout = layout};
  enter_code_at(extents->base[0]);
  Int next = 0;
  while (next < original->stmts_used && original->stmts[next]->tag != Ist_IMark)
    addStmtToIRSB(block.out, original->stmts[next++]);
  if (options.levels > 0 || options.predicts_branches || are_runs_in_trace()) open_trace(&block);
  for (; next < original->stmts_used; ++next) {
    IRStmt* statement = original->stmts[next];
    if (statement->tag == Ist_IMark)
      add_instruction(&block, statement->Ist.IMark.addr, statement->Ist.IMark.len);
    if (statement->tag == Ist_Exit) add_exit(&block, statement);
    if (!is_in_agent) add_accesses(&block, statement);
    watch_rounding(&block, statement);
    addStmtToIRSB(block.out, statement);
  }
  add_last_jump(&block);
  return block.out;
}
