// Branches, and the instructions that stop a thread.
#include "decode.h"
#include "machine.h"

static Flow jump(Execution *execution, uint32_t lanes, uint32_t target) {
  Strand *strand = ptx_split(execution->warp, execution->strand, lanes);
  uint32_t from = strand->pc;
  strand->pc = target;
  return target < from ? spend_patience(execution, strand, from - target) : FLOW_RESCHEDULE;
}

Flow ptx_run_branch(Execution *execution, const Instruction *instruction, uint32_t mask) {
  return jump(execution, mask, instruction->detail);
}

static Flow run_table_branch(Execution *execution, const Instruction *instruction, uint32_t mask) {
  const uint32_t *table = &execution->grid->module->branch_tables.items[instruction->detail];
  const Lanes *indices = source_of(execution, instruction, 0);
  Flow flow = FLOW_RESCHEDULE;
  while (mask != 0) {
    uint32_t index = (uint32_t)indices->lane[first_lane(mask)];
    if (index >= instruction->offset) {
      return ptx_fault(execution,
                       (FaultSite){PTX_ILLEGAL_INSTRUCTION, instruction, first_lane(mask), 0},
                       "takes entry %u of a branch table that has %u", (unsigned)index,
                       (unsigned)instruction->offset);
    }
    uint32_t lanes = ptx_lanes_like_first(indices, mask, UINT32_MAX);
    if (jump(execution, lanes, table[index]) == FLOW_GIVE_WAY) flow = FLOW_GIVE_WAY;
    mask &= ~lanes;
  }
  return flow;
}

Flow ptx_run_exit(Execution *execution, const Instruction *instruction, uint32_t mask) {
  (void)instruction;
  Warp *warp = execution->warp;
  Strand *leaving = ptx_split(warp, execution->strand, mask);
  *leaving = warp->strands[--warp->strand_count];
  warp->live &= ~mask;
  if (warp->live == 0) execution->block->live_warps--;
  ptx_settle_collectives(execution);
  return FLOW_RESCHEDULE;
}

static Flow run_trap(Execution *execution, const Instruction *instruction, uint32_t mask) {
  return ptx_fault(execution, (FaultSite){PTX_TRAPPED, instruction, first_lane(mask), 0},
                   "executes a trap");
}

static Flow run_sleep(Execution *execution, const Instruction *instruction, uint32_t mask) {
  enum { LONGEST_NANOSECONDS = 1000000 };  // as on a GPU
  uint32_t duration = (uint32_t)source_of(execution, instruction, 0)->lane[first_lane(mask)];
  execution->strand->state = STRAND_ASLEEP;
  execution->strand->wake_time =
      os_nanoseconds() + (duration < LONGEST_NANOSECONDS ? duration : LONGEST_NANOSECONDS);
  note_poll(execution);
  return FLOW_RESCHEDULE;
}

static void decode_branch(Statement *statement, uint32_t variant) {
  (void)variant;
  Parser *parser = statement->parser;
  ptx_take(statement, "uni");
  ptx_require_operands(statement, 1);
  Token label = statement->operands[0].token;
  if (label.kind != TOKEN_WORD) INVALID(parser, "bra needs a label");
  *APPEND(parser, parser->label_uses) =
      (LabelUse){label.text, parser->scope, label.line, parser->module->code.count, false};
  ptx_emit(statement, (Instruction){.run = ptx_run_branch});
}

static void decode_table_branch(Statement *statement, uint32_t variant) {
  (void)variant;
  ptx_take(statement, "uni");
  ptx_require_one_of(statement, "idx");
  ptx_require_operands(statement, 2);
  const Operand *table = &statement->operands[1];
  if (table->kind != OPERAND_SYMBOL || table->symbol.kind != SYMBOL_BRANCH_TABLE) {
    INVALID(statement->parser, "brx.idx needs a .branchtargets list that comes before it");
  }
  ptx_emit(statement, (Instruction){.run = run_table_branch,
                                    .sources = {ptx_source(statement, 0, TYPE_U32)},
                                    .detail = table->symbol.index,
                                    .offset = table->symbol.size});
}

static void decode_stop(Statement *statement, uint32_t traps) {
  ptx_require_operands(statement, 0);
  ptx_emit(statement, (Instruction){.run = traps ? run_trap : ptx_run_exit});
}

static void decode_sleep(Statement *statement, uint32_t variant) {
  (void)variant;
  ptx_require_operands(statement, 1);
  ptx_emit_control(
      statement, (Instruction){.run = run_sleep, .sources = {ptx_source(statement, 0, TYPE_U32)}});
}

// No profiler is there to count it.
static void decode_profiler_event(Statement *statement, uint32_t variant) {
  (void)variant;
  ptx_take(statement, "mask");
  ptx_require_operands(statement, 1);
}

const Opcode PTX_CONTROL_OPCODES[] = {
    {"bra", decode_branch, 0},
    {"brx", decode_table_branch, 0},
    {"exit", decode_stop, false},
    {"trap", decode_stop, true},
    {"brkpt", decode_stop, true},
    {"nanosleep", decode_sleep, 0},
    {"pmevent", decode_profiler_event, 0},
    {0},
};
