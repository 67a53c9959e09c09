#include "rig.h"

static bool find(void *context, uint64_t address, PtxRegion *region) {
  const Rig *rig = context;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < rig->region_count; i++) {
    const PtxRegion *candidate = &rig->regions[i];
    uint64_t last = candidate->start + candidate->size - 1;
    uint64_t distance = address > last ? address - last : 0;
    if (address < candidate->start) distance = candidate->start - address;
    if (distance < least) {
      least = distance;
      *region = *candidate;
    }
  }
  return least == 0;
}

static void print(void *context, bool error, const char *text, size_t size) {
  Rig *rig = context;
  os_mutex_lock(&rig->printing);
  size_t used = strlen(rig->printed);
  (void)snprintf(rig->printed + used, sizeof rig->printed - used, "%s%.*s", error ? "stderr: " : "",
                 (int)size, text);
  os_mutex_unlock(&rig->printing);
}

static uint64_t add_region(Rig *rig, uint64_t size, const char *label) {
  CHECK(rig->region_count < RIG_REGIONS);
  PtxRegion *region = &rig->regions[rig->region_count++];
  region->start = (uintptr_t)calloc(size, 1);
  region->size = size;
  CHECK(region->start != 0);
  (void)snprintf(region->label, sizeof region->label, "%s", label);
  return region->start;
}

void rig_open(Rig *rig, PtxModule *module) {
  memset(rig, 0, sizeof *rig);
  os_mutex_init(&rig->printing);
  rig->module = module;
  rig->words = (uint32_t *)(uintptr_t)add_region(rig, RIG_WORDS * sizeof(uint32_t), "the words");
  uint64_t addresses[RIG_REGIONS];
  for (uint32_t i = 0; i < ptx_variable_count(module); i++) {
    addresses[i] = add_region(rig, ptx_variable(module, i)->size, ptx_variable(module, i)->name);
  }
  ptx_place(module, addresses);
  rig->launch = (PtxLaunch){
      .cancel = &rig->cancel, .heap = ptx_heap_create(1 << 16), .host = {rig, find, print}};
}

void rig_close(Rig *rig) {
  for (uint32_t i = 0; i < rig->region_count; i++) free((void *)(uintptr_t)rig->regions[i].start);
  ptx_heap_free(rig->launch.heap);
  ptx_free(rig->module);
  os_mutex_destroy(&rig->printing);
}

PtxOutcome rig_run(Rig *rig, uint32_t kernel, uint32_t blocks, uint32_t threads) {
  PtxLaunch launch = rig->launch;
  launch.kernel = ptx_kernel(rig->module, kernel);
  uint8_t *parameters = calloc((size_t)launch.kernel->parameter_bytes + 1, 1);
  CHECK(parameters != NULL);
  for (uint32_t i = 0; i < launch.kernel->parameter_count; i++) {
    PtxParameter parameter = launch.kernel->parameters[i];
    if (parameter.size == 8) memcpy(parameters + parameter.offset, &rig->regions[0].start, 8);
  }
  launch.parameters = parameters;
  launch.grid[0] = blocks;
  launch.block[0] = threads;
  launch.grid[1] = launch.grid[2] = launch.block[1] = launch.block[2] = 1;
  PtxOutcome outcome = ptx_launch(&launch, &rig->fault);
  free(parameters);
  return outcome;
}

PtxModule *rig_parse_kernel(const char *declarations, const char *body, PtxLoadProblem *problem) {
  size_t capacity = strlen(declarations) + strlen(body) + 1024;
  char *text = malloc(capacity);
  CHECK(text != NULL);
  int size = snprintf(
      text, capacity, "%s%s %s\n%s\n}", RIG_HEADER, declarations,
      ".entry k(.param .u64 words) { .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<16>, %t, %b;"
      ".reg .b64 %d<8>, %out, %own; ld.param.u64 %out, [words]; mov.u32 %t, %tid.x;"
      "mov.u32 %b, %ctaid.x; mad.wide.u32 %own, %t, 4, %out;",
      body);
  PtxModule *module = ptx_parse(text, (size_t)size, problem);
  free(text);
  return module;
}

void rig_open_kernel(Rig *rig, const char *declarations, const char *body) {
  PtxLoadProblem problem;
  PtxModule *module = rig_parse_kernel(declarations, body, &problem);
  if (!module) (void)fprintf(stderr, "%s\n%s\n", problem.message, body);
  CHECK(module != NULL);
  rig_open(rig, module);
}
