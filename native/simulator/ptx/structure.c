// The grammar of a module and its functions, down to single statements.
#include "numbers.h"
#include "parser.h"

// Ahead of the headers, so that a newer NVRTC works: whatever it adds is refused by name.
#define NEWEST_VERSION 9.8

static void skip_past(Parser *parser, char punctuation) {
  while (!ptx_accept(parser, punctuation)) {
    if (parser->token.kind == TOKEN_END) ptx_expect(parser, punctuation);
    ptx_advance(parser);
  }
}

static void parse_version(Parser *parser) {
  if (!ptx_accept_directive(parser, "version")) {
    ptx_unexpected(parser, ".version, with which PTX starts");
  }
  Token number = ptx_expect_token(parser, TOKEN_DOUBLE, "a version such as 8.0");
  double version = as_double(number.value);
  if (!(version >= 1)) INVALID(parser, "there is no PTX version %.*s", SHOWN(number.text));
  if (version > NEWEST_VERSION) {
    ptx_refuse(parser, PTX_LOAD_TOO_NEW, "Unsupported .version %.*s; current version is '9.8'",
               SHOWN(number.text));
  }
  parser->module->version = (uint32_t)(version * 10 + 0.5);
}

static void parse_target(Parser *parser) {
  if (!ptx_accept_directive(parser, "target")) ptx_unexpected(parser, ".target");
  do {
    Text word = ptx_expect_token(parser, TOKEN_WORD, "a target such as sm_80").text;
    if (word.size < 4 || memcmp(word.start, "sm_", 3) != 0) continue;
    uint32_t target = 0;
    for (uint32_t i = 3; i < word.size && i < 7; i++) {
      if (word.start[i] < '0' || word.start[i] > '9') break;
      target = target * 10 + (uint32_t)(word.start[i] - '0');
    }
    parser->module->target = target;
  } while (ptx_accept(parser, ','));
  if (parser->module->target == 0) INVALID(parser, ".target names no architecture such as sm_80");
}

static void parse_file(Parser *parser) {
  uint32_t number = ptx_expect_count(parser, "a file number");
  Text quoted = ptx_expect_token(parser, TOKEN_STRING, "a file name").text;
  SourceFile file = {number, ptx_keep_text(parser, (Text){quoted.start + 1, quoted.size - 2})};
  *APPEND(parser, parser->module->files) = file;
  while (ptx_accept(parser, ',')) ptx_expect_token(parser, TOKEN_INTEGER, "a number");
}

static SourceLine parse_source_line(Parser *parser) {
  SourceLine source;
  source.file = ptx_expect_count(parser, "a file number");
  source.line = ptx_expect_count(parser, "a line number");
  ptx_expect_count(parser, "a column");
  return source;
}

// Code inlined from a header follows the .loc of the line that called it.
static void parse_location(Parser *parser) {
  parser->source = parse_source_line(parser);
  if (!ptx_at(parser, ',')) parser->outermost_source = parser->source;
  while (ptx_accept(parser, ',')) {
    if (text_is(ptx_expect_token(parser, TOKEN_WORD, "inlined_at").text, "inlined_at")) {
      parse_source_line(parser);
    } else {
      ptx_advance(parser);
      if (ptx_accept(parser, '+')) ptx_expect_count(parser, "an offset");
    }
  }
}

static void parse_branch_table(Parser *parser, Text name) {
  PtxModule *module = parser->module;
  uint32_t first = module->branch_tables.count;
  do {
    Token label = ptx_expect_token(parser, TOKEN_WORD, "a label");
    *APPEND(parser, parser->label_uses) =
        (LabelUse){label.text, parser->scope, label.line, module->branch_tables.count, true};
    *APPEND(parser, module->branch_tables) = 0;
  } while (ptx_accept(parser, ','));
  ptx_expect(parser, ';');
  ptx_define(parser, (Symbol){.name = name,
                              .kind = SYMBOL_BRANCH_TABLE,
                              .index = first,
                              .size = module->branch_tables.count - first});
}

static void parse_label(Parser *parser, Text name) {
  if (ptx_accept_directive(parser, "branchtargets")) {
    parse_branch_table(parser, name);
  } else if (ptx_accept_directive(parser, "callprototype") ||
             ptx_accept_directive(parser, "calltargets")) {
    skip_past(parser, ';');  // a call through a pointer is checked against its real target
  } else {
    ptx_define(parser,
               (Symbol){.name = name, .kind = SYMBOL_LABEL, .index = parser->module->code.count});
  }
}

static void parse_statement(Parser *parser) {
  if (ptx_accept_directive(parser, "loc")) {
    parse_location(parser);
  } else if (ptx_accept_directive(parser, "pragma")) {
    skip_past(parser, ';');
  } else if (ptx_at(parser, '@')) {
    ptx_parse_instruction(parser, (Text){"", 0});
  } else if (!ptx_accept(parser, ';') && !ptx_accept_variables(parser, false)) {
    Text word = ptx_expect_token(parser, TOKEN_WORD, "an instruction").text;
    if (ptx_accept(parser, ':')) {
      parse_label(parser, word);
    } else {
      ptx_parse_instruction(parser, word);
    }
  }
}

static void parse_block(Parser *parser, uint32_t depth) {
  if (depth == MAX_NESTING) INVALID(parser, "blocks nest deeper than %d", MAX_NESTING);
  uint32_t frame_top = parser->frame_top;
  ptx_expect(parser, '{');
  ptx_enter_scope(parser);
  while (!ptx_accept(parser, '}')) {
    parser->statement_line = parser->token.line;
    if (ptx_at(parser, '{')) {
      parse_block(parser, depth + 1);
    } else {
      parse_statement(parser);
    }
  }
  ptx_leave_scope(parser);
  parser->frame_top = frame_top;
}

static PtxParameter define_kernel_parameter(Parser *parser, const Declaration *declaration,
                                            PtxKernel *kernel) {
  uint64_t offset = align_up(kernel->parameter_bytes, declaration->alignment);
  if (offset + declaration->size > PTX_MAX_PARAMETER_BYTES) {
    INVALID(parser, "a kernel's parameters take more than %d bytes", PTX_MAX_PARAMETER_BYTES);
  }
  PtxParameter place = {(uint32_t)offset, (uint32_t)declaration->size};
  kernel->parameter_bytes = place.offset + place.size;
  ptx_define(parser, (Symbol){declaration->name, 0, SYMBOL_KERNEL_PARAMETER, place.offset,
                              place.size, declaration->type});
  return place;
}

static PtxParameter parse_parameter(Parser *parser, PtxKernel *kernel, bool is_result) {
  bool in_register = !kernel && ptx_accept_directive(parser, "reg");
  if (!in_register && !ptx_accept_directive(parser, "param")) ptx_unexpected(parser, ".param");
  Declaration declaration = ptx_parse_declaration(parser);
  if (kernel) return define_kernel_parameter(parser, &declaration, kernel);
  PtxParameter place = ptx_reserve_frame(parser, declaration.size, declaration.alignment);
  Symbol symbol = {declaration.name, 0, SYMBOL_FRAME, place.offset, place.size, declaration.type};
  if (in_register) {
    if (declaration.dimension_count > 0) INVALID(parser, "a .reg parameter cannot be an array");
    symbol.kind = SYMBOL_REGISTER;
    symbol.index = parser->next_slot++;
    symbol.size = type_bits(declaration.type);
    *APPEND(parser, parser->register_parameters) =
        (RegisterParameter){symbol.index, place, is_result};
  }
  ptx_define(parser, symbol);
  return place;
}

// `kernel` is NULL for a device function.
static Span parse_parameters(Parser *parser, PtxKernel *kernel, bool are_results) {
  Span span = {parser->module->parameters.count, 0};
  if (!ptx_accept(parser, '(') || ptx_accept(parser, ')')) return span;
  do {
    PtxParameter place = parse_parameter(parser, kernel, are_results);
    *APPEND(parser, parser->module->parameters) = place;
    span.count++;
  } while (ptx_accept(parser, ','));
  ptx_expect(parser, ')');
  return span;
}

// Returns the number of threads, or more than a block can have.
static uint32_t parse_block_shape(Parser *parser, uint32_t shape[3]) {
  uint64_t threads = 1;
  for (uint32_t axis = 0; axis < 3; axis++) {
    bool given = axis == 0 || ptx_accept(parser, ',');
    shape[axis] = given ? ptx_expect_count(parser, "a number of threads") : 1;
    threads *= shape[axis];
    if (threads > PTX_MAX_BLOCK_THREADS) threads = PTX_MAX_BLOCK_THREADS;
  }
  if (threads == 0) INVALID(parser, "a block cannot have 0 threads");
  return (uint32_t)threads;
}

static void parse_function_directives(Parser *parser, PtxKernel *kernel) {
  while (parser->token.kind == TOKEN_DIRECTIVE) {
    parser->statement_line = parser->token.line;
    Text word = ptx_expect_token(parser, TOKEN_DIRECTIVE, "a directive").text;
    uint32_t shape[3];
    if (text_is(word, "maxntid")) {
      kernel->max_threads = parse_block_shape(parser, shape);
    } else if (text_is(word, "reqntid")) {
      kernel->max_threads = parse_block_shape(parser, kernel->required_block);
    } else if (text_is(word, "minnctapersm") || text_is(word, "maxnctapersm") ||
               text_is(word, "maxnreg")) {
      ptx_expect_count(parser, "a number");
    } else if (text_is(word, "pragma")) {
      skip_past(parser, ';');
    } else if (!text_is(word, "noreturn")) {
      UNSUPPORTED(parser, "the simulator does not support the directive '.%.*s'", SHOWN(word));
    }
  }
}

// Finds the function that an earlier declaration made, or makes it.
static uint32_t declare_function(Parser *parser, Text name, bool is_kernel) {
  PtxModule *module = parser->module;
  uint32_t own_scope = parser->scope;
  parser->scope = 0;
  const Symbol *earlier = ptx_find_symbol_here(parser, name);
  uint32_t index = module->functions.count;
  if (earlier && earlier->kind == SYMBOL_FUNCTION &&
      module->functions.items[earlier->index].is_kernel == is_kernel) {
    index = earlier->index;
  } else {
    ptx_define(parser, (Symbol){.name = name, .kind = SYMBOL_FUNCTION, .index = index});
    Function function = {
        .module = module, .name = ptx_keep_text(parser, name), .is_kernel = is_kernel};
    *APPEND(parser, module->functions) = function;
  }
  parser->scope = own_scope;
  return index;
}

static void resolve_labels(Parser *parser) {
  PtxModule *module = parser->module;
  for (uint32_t i = 0; i < parser->label_uses.count; i++) {
    LabelUse use = parser->label_uses.items[i];
    const Symbol *label = ptx_find_symbol(parser, use.scope, use.name);
    if (!label || label->kind != SYMBOL_LABEL) {
      parser->statement_line = use.line;
      INVALID(parser, "there is no label '%.*s'", SHOWN(use.name));
    }
    module->code.items[label->index].branch_target = true;
    if (use.in_table) {
      module->branch_tables.items[use.place] = label->index;
    } else {
      module->code.items[use.place].detail = label->index;
    }
  }
  parser->label_uses.count = 0;
}

static void parse_body(Parser *parser, Function *function) {
  PtxModule *module = parser->module;
  function->defined = true;
  function->code.first = module->code.count;
  function->calls.first = module->calls.count;
  function->shared_uses.first = module->shared_uses.count;
  ptx_begin_function(parser);
  parse_block(parser, 0);
  ptx_end_function(parser);
  function->code.count = module->code.count - function->code.first;
  function->calls.count = module->calls.count - function->calls.first;
  function->shared_uses.count = module->shared_uses.count - function->shared_uses.first;
  function->frame_bytes = parser->frame_bytes;
  resolve_labels(parser);
  function->register_count = ptx_pack_registers(parser, function->code);
}

static void parse_function(Parser *parser, bool is_kernel) {
  uint32_t line = parser->statement_line;
  parser->in_kernel = is_kernel;
  parser->next_slot = FIRST_FREE_SLOT;
  parser->frame_top = parser->frame_bytes = 0;
  parser->register_parameters.count = 0;
  parser->source = parser->outermost_source = (SourceLine){0, 0};
  ptx_enter_scope(parser);
  PtxKernel kernel = {.max_threads = PTX_MAX_BLOCK_THREADS};
  Span results = is_kernel ? (Span){0, 0} : parse_parameters(parser, NULL, true);
  Text name = ptx_expect_token(parser, TOKEN_WORD, "a function's name").text;
  Span arguments = parse_parameters(parser, is_kernel ? &kernel : NULL, false);
  parse_function_directives(parser, &kernel);
  parser->function = declare_function(parser, name, is_kernel);
  // No function is added while a body is parsed, so this pointer holds.
  Function *function = &parser->module->functions.items[parser->function];
  if (!function->defined) {
    function->line = line;
    function->results = results;
    function->arguments = arguments;
  }
  if (!ptx_accept(parser, ';')) {
    if (function->defined) INVALID(parser, "'%.*s' is defined twice", SHOWN(name));
    parse_body(parser, function);
    kernel.name = function->name;
    if (is_kernel) *APPEND(parser, parser->module->kernels) = kernel;
  }
  ptx_leave_scope(parser);
}

static void parse_definition(Parser *parser) {
  bool external = ptx_accept_directive(parser, "extern");
  if (!ptx_accept_directive(parser, "visible") && !ptx_accept_directive(parser, "weak")) {
    ptx_accept_directive(parser, "common");
  }
  if (ptx_accept_directive(parser, "entry")) {
    parse_function(parser, true);
  } else if (ptx_accept_directive(parser, "func")) {
    parse_function(parser, false);
  } else if (!ptx_accept_variables(parser, external)) {
    if (text_is(parser->token.text, "alias") || text_is(parser->token.text, "tex")) {
      UNSUPPORTED(parser, "the simulator does not support the directive '.%.*s'",
                  SHOWN(parser->token.text));
    }
    ptx_unexpected(parser, "a kernel, a function or a variable");
  }
}

void ptx_parse_module(Parser *parser) {
  ptx_advance(parser);
  parser->statement_line = parser->token.line;
  parse_version(parser);
  parser->statement_line = parser->token.line;
  parse_target(parser);
  parser->statement_line = parser->token.line;
  if (!ptx_accept_directive(parser, "address_size") || ptx_expect_count(parser, "64") != 64) {
    UNSUPPORTED(parser, "the simulator needs .address_size 64 here");
  }
  while (parser->token.kind != TOKEN_END) {
    parser->statement_line = parser->token.line;
    if (ptx_accept_directive(parser, "file")) {
      parse_file(parser);
    } else if (ptx_accept_directive(parser, "section")) {
      skip_past(parser, '}');
    } else if (ptx_accept_directive(parser, "pragma")) {
      skip_past(parser, ';');
    } else {
      parse_definition(parser);
    }
  }
}
