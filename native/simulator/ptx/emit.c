// Turns operands into slots, and appends Instructions.
#include "decode.h"
#include "machine.h"

static Slot intern(Parser *parser, Constant constant) {
  PtxModule *module = parser->module;
  uint64_t hash = (constant.value ^ (uint64_t)constant.variable << 20) * 0x9e3779b97f4a7c15U;
  uint32_t *cached = &parser->constant_cache[(hash >> 40) % CONSTANT_CACHE_SIZE];
  const Constant *known = *cached ? &module->constants.items[*cached - 1] : NULL;
  if (!known || known->value != constant.value || known->variable != constant.variable) {
    if (module->constants.count == MAX_CONSTANTS) {
      INVALID(parser, "the module has more than %d immediate values", MAX_CONSTANTS);
    }
    *APPEND(parser, module->constants) = constant;
    *cached = module->constants.count;
  }
  return SLOT_CONSTANT | (*cached - 1);
}

Slot ptx_constant(Parser *parser, uint64_t value) {
  return intern(parser, (Constant){value, NO_INDEX});
}

Slot ptx_temporary(Parser *parser) { return parser->next_slot++; }

uint32_t ptx_append(Parser *parser, Instruction instruction) {
  PtxModule *module = parser->module;
  if (module->code.count == MAX_INSTRUCTIONS) {
    INVALID(parser, "the module has more than %d instructions", MAX_INSTRUCTIONS);
  }
  instruction.branch_target = parser->at_branch_target;
  parser->at_branch_target = false;
  instruction.ptx_line = parser->statement_line;
  instruction.source = parser->source;
  instruction.inlined_at = parser->outermost_source;
  *APPEND(parser, module->code) = instruction;
  return module->code.count - 1;
}

void ptx_emit(Statement *statement, Instruction instruction) {
  instruction.guard = statement->guard;
  instruction.guard_negated = statement->guard_negated;
  ptx_append(statement->parser, instruction);
}

void ptx_emit_control(Statement *statement, Instruction instruction) {
  Parser *parser = statement->parser;
  if (statement->guard == SLOT_NONE) {
    ptx_append(parser, instruction);
    return;
  }
  ptx_append(parser, (Instruction){.run = ptx_run_branch,
                                   .guard = statement->guard,
                                   .guard_negated = !statement->guard_negated,
                                   .detail = parser->module->code.count + 2});
  ptx_append(parser, instruction);
  parser->at_branch_target = true;
}

Slot ptx_compute(Statement *statement, LaneOperation operation, uint32_t detail, Slot a, Slot b,
                 Slot c) {
  Slot result = ptx_temporary(statement->parser);
  ptx_append(statement->parser, (Instruction){.run = ptx_run_operation,
                                              .operation = operation,
                                              .results = {result},
                                              .sources = {a, b, c},
                                              .detail = detail});
  return result;
}

void ptx_assign(Statement *statement, Slot target, Slot value) {
  ptx_emit(statement, (Instruction){.run = ptx_run_operation,
                                    .operation = ptx_copy,
                                    .results = {target},
                                    .sources = {value}});
}

void ptx_result(Statement *statement, Slot value) {
  Parser *parser = statement->parser;
  Slot target = ptx_written(statement, &statement->operands[0]);
  if (value < statement->first_temporary || (value & SLOT_CONSTANT)) {
    ptx_assign(statement, target, value);
    return;
  }
  // The instruction that made the temporary can write the target instead.
  Instruction *last = &parser->module->code.items[parser->module->code.count - 1];
  if (last->results[0] != value) {
    ptx_assign(statement, target, value);
    return;
  }
  last->results[0] = target;
  last->guard = statement->guard;
  last->guard_negated = statement->guard_negated;
}

void ptx_emit_simple(Statement *statement, LaneOperation operation, uint32_t detail,
                     uint32_t count) {
  Slot sources[3] = {SLOT_NONE};
  ptx_require_operands(statement, count + 1);
  for (uint32_t i = 0; i < count; i++) {
    sources[i] = ptx_source(statement, i + 1, detail_type(detail));
  }
  ptx_result(statement,
             ptx_compute(statement, operation, detail, sources[0], sources[1], sources[2]));
}

static Flow run_frame_address(Execution *execution, const Instruction *instruction, uint32_t mask) {
  ptx_write_uniform(execution, instruction->results[0], mask,
                    execution->strand->frame_offset + instruction->offset);
  return FLOW_NEXT;
}

static Flow run_shared_address(Execution *execution, const Instruction *instruction,
                               uint32_t mask) {
  ptx_write_uniform(execution, instruction->results[0], mask,
                    execution->grid->shared_offsets[instruction->detail] + instruction->offset);
  return FLOW_NEXT;
}

Slot ptx_frame_address(Parser *parser, uint64_t offset) {
  if (parser->in_kernel) return ptx_constant(parser, offset);
  Slot result = ptx_temporary(parser);
  ptx_append(parser,
             (Instruction){.run = run_frame_address, .results = {result}, .offset = offset});
  return result;
}

static Slot shared_address(Parser *parser, uint32_t variable, uint64_t offset) {
  Slot result = ptx_temporary(parser);
  *APPEND(parser, parser->module->shared_uses) = variable;
  Instruction instruction = {
      .run = run_shared_address, .results = {result}, .detail = variable, .offset = offset};
  ptx_append(parser, instruction);
  return result;
}

static Slot read_symbol(Statement *statement, const Operand *operand) {
  Parser *parser = statement->parser;
  const Symbol *symbol = &operand->symbol;
  if (operand->component.size > 0) ptx_lacks(statement);
  switch (symbol->kind) {
    case SYMBOL_REGISTER:
      if (operand->offset == 0) return symbol->index;
      return ptx_compute(statement, ptx_add, 0, symbol->index,
                         ptx_constant(parser, operand->offset), SLOT_NONE);
    case SYMBOL_VARIABLE:
      return intern(parser, (Constant){operand->offset, symbol->index});
    case SYMBOL_SHARED:
      return shared_address(parser, symbol->index, operand->offset);
    case SYMBOL_FRAME:
      return ptx_frame_address(parser, symbol->index + operand->offset);
    case SYMBOL_KERNEL_PARAMETER:
      return ptx_constant(parser, symbol->index + operand->offset);
    case SYMBOL_FUNCTION:
      return intern(parser, ptx_function_address(parser, symbol->index));
    default:
      INVALID(parser, "'%.*s' is a label, not a value", SHOWN(symbol->name));
  }
}

static void check_register_size(Statement *statement, const Operand *operand, Type type) {
  if (operand->kind != OPERAND_SYMBOL || operand->symbol.kind != SYMBOL_REGISTER) return;
  uint32_t bits = operand->symbol.size;
  if (type == TYPE_NONE || (type == TYPE_PRED ? bits == 1 : bits >= type_bits(type))) return;
  INVALID(statement->parser, "the register '%.*s' has the wrong size for '%.*s'",
          SHOWN(operand->symbol.name), SHOWN(statement->spelling));
}

Slot ptx_read(Statement *statement, const Operand *operand, Type type) {
  Parser *parser = statement->parser;
  if (operand->kind == OPERAND_LIST || operand->bracketed) {
    INVALID(parser, "'%.*s' needs a plain value here", SHOWN(statement->spelling));
  }
  check_register_size(statement, operand, type);
  Slot slot;
  if (operand->kind == OPERAND_LITERAL) {
    slot = ptx_constant(parser, ptx_literal_bits(operand->token, type));
  } else if (operand->kind == OPERAND_SYMBOL) {
    slot = read_symbol(statement, operand);
  } else {
    slot = ptx_read_special(statement, operand);
    if (slot == SLOT_NONE) INVALID(parser, "Unknown symbol '%.*s'", SHOWN(operand->token.text));
  }
  return operand->negated ? ptx_compute(statement, ptx_not, 0, slot, SLOT_NONE, SLOT_NONE) : slot;
}

Slot ptx_source(Statement *statement, uint32_t index, Type type) {
  if (index >= statement->operand_count) ptx_require_operands(statement, index + 1);
  return ptx_read(statement, &statement->operands[index], type);
}

Slot ptx_written(Statement *statement, const Operand *operand) {
  Parser *parser = statement->parser;
  if (operand->kind == OPERAND_UNKNOWN) {
    if (text_is(operand->token.text, "_")) return ptx_temporary(parser);
    INVALID(parser, "Unknown symbol '%.*s'", SHOWN(operand->token.text));
  }
  if (operand->kind != OPERAND_SYMBOL || operand->symbol.kind != SYMBOL_REGISTER ||
      operand->bracketed || operand->negated || operand->offset != 0) {
    INVALID(parser, "'%.*s' needs a register for its result", SHOWN(statement->spelling));
  }
  if (operand->component.size > 0) ptx_lacks(statement);
  return operand->symbol.index;
}
