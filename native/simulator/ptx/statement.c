// Parses one instruction into modifiers and operands, and hands it to its family's decoder.
#include "decode.h"

void ptx_lacks(Statement *statement) {
  UNSUPPORTED(statement->parser, "the simulator does not support the instruction '%.*s'",
              SHOWN(statement->spelling));
}

int32_t ptx_take_one_of(Statement *statement, const char *choices) {
  for (int32_t position = 0; *choices; position++) {
    size_t size = strcspn(choices, " ");
    for (uint32_t i = 0; i < statement->modifier_count; i++) {
      Text *modifier = &statement->modifiers[i];
      if (modifier->size == size && memcmp(modifier->start, choices, size) == 0) {
        *modifier = statement->modifiers[--statement->modifier_count];
        return position;
      }
    }
    choices += size + (choices[size] == ' ');
  }
  return -1;
}

bool ptx_take(Statement *statement, const char *modifier) {
  return ptx_take_one_of(statement, modifier) >= 0;
}

uint32_t ptx_require_one_of(Statement *statement, const char *choices) {
  int32_t position = ptx_take_one_of(statement, choices);
  if (position < 0) ptx_lacks(statement);
  return (uint32_t)position;
}

Type ptx_only_type(Statement *statement) {
  if (statement->type_count != 1) ptx_lacks(statement);
  return statement->types[0];
}

Type ptx_integer_type(Statement *statement) {
  Type type = ptx_only_type(statement);
  if (!type_is_integer(type) || type_bits(type) < 16) ptx_lacks(statement);
  return type;
}

void ptx_require_operands(Statement *statement, uint32_t count) {
  if (statement->operand_count == count) return;
  INVALID(statement->parser, "'%.*s' takes %u operands, not %u", SHOWN(statement->spelling),
          (unsigned)count, (unsigned)statement->operand_count);
}

uint32_t ptx_element_count(const Operand *operand) {
  return operand->kind == OPERAND_LIST ? operand->elements.count : 1;
}

const Operand *ptx_element(const Statement *statement, const Operand *operand, uint32_t index) {
  if (operand->kind != OPERAND_LIST || index >= operand->elements.count) return operand;
  return &statement->elements[operand->elements.first + index];
}

static Operand parse_scalar(Parser *parser) {
  Operand operand = {.negated = ptx_accept(parser, '!')};
  if (parser->token.kind != TOKEN_WORD || text_is(parser->token.text, "WARP_SZ")) {
    operand.kind = OPERAND_LITERAL;
    operand.token = ptx_parse_literal(parser);
    return operand;
  }
  operand.token = ptx_expect_token(parser, TOKEN_WORD, "an operand");
  const Symbol *symbol = ptx_find_symbol(parser, parser->scope, operand.token.text);
  operand.kind = symbol ? OPERAND_SYMBOL : OPERAND_UNKNOWN;
  if (symbol) operand.symbol = *symbol;
  if (parser->token.kind == TOKEN_DIRECTIVE) {
    operand.component = ptx_expect_token(parser, TOKEN_DIRECTIVE, "a component").text;
  }
  if (ptx_at(parser, '+') || ptx_at(parser, '-')) operand.offset = ptx_parse_integer(parser);
  return operand;
}

static void add_element(Statement *statement, Operand *list, Operand element) {
  if (statement->element_count == MAX_LIST_ELEMENTS) {
    INVALID(statement->parser, "an instruction lists more than %d operands", MAX_LIST_ELEMENTS);
  }
  statement->elements[statement->element_count++] = element;
  list->elements.count++;
}

static Operand parse_operand(Statement *statement) {
  Parser *parser = statement->parser;
  Operand list = {.kind = OPERAND_LIST, .elements = {statement->element_count, 0}};
  // Only a call has lists in parentheses; elsewhere they group an expression.
  bool parentheses = text_is(statement->opcode, "call") && ptx_accept(parser, '(');
  if (parentheses || ptx_accept(parser, '{')) {
    char closer = parentheses ? ')' : '}';
    if (ptx_accept(parser, closer)) return list;
    do {
      add_element(statement, &list, parse_scalar(parser));
    } while (ptx_accept(parser, ','));
    ptx_expect(parser, closer);
    return list;
  }
  bool bracketed = ptx_accept(parser, '[');
  Operand operand = parse_scalar(parser);
  operand.bracketed = bracketed;
  if (bracketed) ptx_expect(parser, ']');
  if (!ptx_accept(parser, '|')) return operand;
  add_element(statement, &list, operand);
  add_element(statement, &list, parse_scalar(parser));
  return list;
}

static void parse_modifiers(Statement *statement) {
  Parser *parser = statement->parser;
  bool too_many = false;
  while (parser->token.kind == TOKEN_DIRECTIVE) {
    Text word = ptx_expect_token(parser, TOKEN_DIRECTIVE, "a modifier").text;
    statement->spelling.size = (uint32_t)(word.start + word.size - statement->spelling.start);
    Type type = ptx_type_named(word);
    if (type != TYPE_NONE && statement->type_count < COUNT_OF(statement->types)) {
      statement->types[statement->type_count++] = type;
    } else if (statement->modifier_count < MAX_MODIFIERS) {
      statement->modifiers[statement->modifier_count++] = word;
    } else {
      too_many = true;
    }
  }
  if (too_many) ptx_lacks(statement);
}

// PTX's instructions that no family decodes, or only the floating-point one.
static bool is_instruction(Text opcode) {
  static const char OTHERS[] =
      "alloca clusterlaunchcontrol copysign cos elect ex2 fma getctarank griddepcontrol istypep "
      "ldmatrix lg2 mapa mbarrier mma movmatrix multimem rcp rsqrt setmaxnreg sin sqrt "
      "stackrestore stacksave stmatrix suld suq sured sust tanh tcgen05 tensormap testp tex tld4 "
      "txq vmad vshl vshr wgmma wmma ";
  for (const char *name = OTHERS; *name; name += strcspn(name, " ") + 1) {
    if (strcspn(name, " ") == opcode.size && memcmp(name, opcode.start, opcode.size) == 0) {
      return true;
    }
  }
  return false;
}

static const Opcode *find_opcode(Statement *statement) {
  static const Opcode *const FAMILIES[] = {
      PTX_FLOAT_OPCODES,   PTX_MEMORY_OPCODES,     PTX_INTEGER_OPCODES, PTX_BIT_OPCODES,
      PTX_COMPARE_OPCODES, PTX_CONVERT_OPCODES,    PTX_CONTROL_OPCODES, PTX_CALL_OPCODES,
      PTX_ATOMIC_OPCODES,  PTX_COLLECTIVE_OPCODES, PTX_BARRIER_OPCODES, PTX_VIDEO_OPCODES};
  bool floating = statement->type_count > 0 && type_is_float(statement->types[0]);
  for (size_t family = floating ? 0 : 1; family < COUNT_OF(FAMILIES); family++) {
    for (const Opcode *opcode = FAMILIES[family]; opcode->name; opcode++) {
      if (text_is(statement->opcode, opcode->name)) return opcode;
    }
  }
  if (is_instruction(statement->opcode)) ptx_lacks(statement);
  INVALID(statement->parser, "'%.*s' is not a PTX instruction", SHOWN(statement->opcode));
}

static void parse_guard(Statement *statement) {
  Parser *parser = statement->parser;
  ptx_expect(parser, '@');
  statement->guard_negated = ptx_accept(parser, '!');
  Text name = ptx_expect_token(parser, TOKEN_WORD, "a predicate").text;
  const Symbol *symbol = ptx_find_symbol(parser, parser->scope, name);
  if (!symbol || symbol->kind != SYMBOL_REGISTER || symbol->type != TYPE_PRED) {
    INVALID(parser, "'%.*s' is not a predicate register", SHOWN(name));
  }
  statement->guard = symbol->index;
}

void ptx_parse_instruction(Parser *parser, Text opcode) {
  Statement statement;  // too large to clear for every instruction
  statement.parser = parser;
  statement.modifier_count = statement.type_count = 0;
  statement.operand_count = statement.element_count = 0;
  statement.guard = SLOT_NONE;
  statement.guard_negated = false;
  if (opcode.size == 0) {
    parse_guard(&statement);
    opcode = ptx_expect_token(parser, TOKEN_WORD, "an instruction").text;
  }
  statement.opcode = statement.spelling = opcode;
  parse_modifiers(&statement);
  const Opcode *found = find_opcode(&statement);
  if (!ptx_at(parser, ';')) {
    do {
      if (statement.operand_count == MAX_OPERANDS) ptx_unexpected(parser, "';'");
      statement.operands[statement.operand_count++] = parse_operand(&statement);
    } while (ptx_accept(parser, ','));
  }
  if (!ptx_at(parser, ';')) ptx_unexpected(parser, "';'");
  statement.first_temporary = parser->next_slot;
  found->decode(&statement, found->variant);
  if (statement.modifier_count > 0) ptx_lacks(&statement);
  ptx_advance(parser);
}
