// Special registers, such as %tid.x and %clock64.
#include "decode.h"
#include "machine.h"

typedef enum {
  THREAD_INDEX,
  BLOCK_SHAPE,
  BLOCK_INDEX,
  GRID_SHAPE,
  LANE_INDEX,
  LANES_EQUAL,
  LANES_BELOW,
  LANES_UP_TO,
  LANES_ABOVE,
  LANES_FROM,
  WARP_INDEX,
  MULTIPROCESSOR,
  DYNAMIC_SHARED_BYTES,
  TOTAL_SHARED_BYTES,
  RESERVED_SHARED_OFFSET,
  TIME,
  WORKSPACE,  // of a cooperative launch, which grid.sync() finds in %envreg1 and %envreg2
  FIXED,
} Special;

// `argument` is a shift for TIME and WORKSPACE, and the value for FIXED.
static const struct {
  const char *name;
  Special special;
  uint32_t argument;
} SPECIALS[] = {
    {"%tid", THREAD_INDEX, 0},
    {"%ntid", BLOCK_SHAPE, 0},
    {"%ctaid", BLOCK_INDEX, 0},
    {"%nctaid", GRID_SHAPE, 0},
    {"%laneid", LANE_INDEX, 0},
    {"%lanemask_eq", LANES_EQUAL, 0},
    {"%lanemask_lt", LANES_BELOW, 0},
    {"%lanemask_le", LANES_UP_TO, 0},
    {"%lanemask_gt", LANES_ABOVE, 0},
    {"%lanemask_ge", LANES_FROM, 0},
    {"%warpid", WARP_INDEX, 0},
    {"%nwarpid", FIXED, 64},
    {"%smid", MULTIPROCESSOR, 0},
    {"%nsmid", FIXED, PTX_DEVICE_MULTIPROCESSORS},
    {"%dynamic_smem_size", DYNAMIC_SHARED_BYTES, 0},
    {"%total_smem_size", TOTAL_SHARED_BYTES, 0},
    {"%reserved_smem_offset_1", RESERVED_SHARED_OFFSET, 0},
    {"%clock", TIME, 0},
    {"%clock_hi", TIME, 32},
    {"%clock64", TIME, 0},
    {"%globaltimer", TIME, 0},
    {"%globaltimer_lo", TIME, 0},
    {"%globaltimer_hi", TIME, 32},
    {"%envreg1", WORKSPACE, 32},
    {"%envreg2", WORKSPACE, 0},
};

static uint64_t lane_value(Special special, uint32_t lane) {
  uint32_t below = lane_bit(lane) - 1;
  switch (special) {
    case LANES_EQUAL:
      return lane_bit(lane);
    case LANES_BELOW:
      return below;
    case LANES_UP_TO:
      return below | lane_bit(lane);
    case LANES_ABOVE:
      return ~(below | lane_bit(lane));
    case LANES_FROM:
      return ~below;
    default:
      return lane;
  }
}

static uint64_t warp_value(Execution *execution, Special special, uint64_t argument) {
  const Grid *grid = execution->grid;
  switch (special) {
    case BLOCK_SHAPE:
      return grid->launch->block[argument];
    case BLOCK_INDEX:
      return execution->block->index[argument];
    case GRID_SHAPE:
      return grid->launch->grid[argument];
    case WARP_INDEX:
      return execution->warp->index;
    case MULTIPROCESSOR:
      return execution->block->index[0] % PTX_DEVICE_MULTIPROCESSORS;
    case DYNAMIC_SHARED_BYTES:
      return grid->launch->dynamic_shared_bytes;
    case TOTAL_SHARED_BYTES:
      return grid->shared_bytes;
    case RESERVED_SHARED_OFFSET:
      return grid->reserved_shared_offset;
    case TIME:
      note_poll(execution);
      return os_nanoseconds() >> argument;
    case WORKSPACE:
      return grid->launch->cooperative ? (uintptr_t)grid->cooperative_workspace >> argument : 0;
    default:
      return argument;
  }
}

static Flow run_special(Execution *execution, const Instruction *instruction, uint32_t mask) {
  Special special = (Special)instruction->detail;
  Slot result = instruction->results[0];
  if (special == THREAD_INDEX) {
    ptx_write(execution, result, mask,
              &execution->grid->thread_indices[execution->warp->index][instruction->offset]);
  } else if (special >= LANE_INDEX && special <= LANES_FROM) {
    EACH_LANE(lane, mask) execution->frame[result].lane[lane] = lane_value(special, lane);
  } else {
    ptx_write_uniform(execution, result, mask, warp_value(execution, special, instruction->offset));
  }
  return FLOW_NEXT;
}

static uint32_t axis_of(Statement *statement, const Operand *operand) {
  Text axis = operand->component;
  if (axis.size != 1 || axis.start[0] < 'x' || axis.start[0] > 'z') {
    INVALID(statement->parser, "'%.*s' needs .x, .y or .z", SHOWN(operand->token.text));
  }
  return (uint32_t)(axis.start[0] - 'x');
}

static bool is_lacking(Text name) {
  static const char *const PREFIXES[] = {"%cluster",       "%ncluster",  "%is_explicit",
                                         "%envreg",        "%pm",        "%gridid",
                                         "%reserved_smem", "%aggr_smem", "%current_graph"};
  for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
    size_t size = strlen(PREFIXES[i]);
    if (name.size >= size && memcmp(name.start, PREFIXES[i], size) == 0) return true;
  }
  return false;
}

Slot ptx_read_special(Statement *statement, const Operand *operand) {
  Parser *parser = statement->parser;
  Text name = operand->token.text;
  for (size_t i = 0; i < COUNT_OF(SPECIALS); i++) {
    if (!text_is(name, SPECIALS[i].name)) continue;
    Special special = SPECIALS[i].special;
    uint32_t argument = special <= GRID_SHAPE ? axis_of(statement, operand) : SPECIALS[i].argument;
    parser->module->uses_reserved_shared |= special == RESERVED_SHARED_OFFSET;
    Slot result = ptx_temporary(parser);
    ptx_append(parser,
               (Instruction){
                   .run = run_special, .results = {result}, .detail = special, .offset = argument});
    return result;
  }
  if (is_lacking(name)) {
    UNSUPPORTED(parser, "the simulator does not support the register '%.*s'", SHOWN(name));
  }
  return SLOT_NONE;
}
